package transcript

// Mention is something that the user points at in a message. It has one of its fields.
type Mention struct {
	Tab     *Tab     `json:"tab,omitempty" jsonschema:"An open tab. Its site counts as named, but it does not become the thread's tab."`
	Excerpt *Excerpt `json:"excerpt,omitempty"`
}

// Excerpt is a part of a workspace file, as the user saw it.
type Excerpt struct {
	Path string `json:"path"`
	From int    `json:"from" jsonschema:"Its first line, counted from 1."`
	To   int    `json:"to" jsonschema:"Its last line."`
	Text string `json:"text" jsonschema:"The model is told that it is the file's."`
}
