// Package transcript defines a thread's messages. Their JSON is both the stored
// form and the form in API v1, so fields are only ever added.
package transcript

import "strings"

// Role says who or what a message comes from.
type Role string

// The roles of a message.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	// RoleTool holds the result of one call. Results follow their calls in order.
	RoleTool Role = "tool"
	// RoleSummary stands in, for the model, for the messages up to its watermark.
	RoleSummary Role = "summary"
	// RoleNote is something that the engine tells the model, in the user's place.
	RoleNote Role = "note"
	// RoleSetup holds the system prompt and tools. It is not listed by the API.
	RoleSetup Role = "setup"
)

// Message is one entry of a transcript.
type Message struct {
	ID       int64   `json:"id" jsonschema:"Unique in the thread, and rising along a line."`
	Revision int64   `json:"revision" jsonschema:"The revision that added the message. Rewind to it to keep the message and drop what follows."`
	Role     Role    `json:"role"`
	Time     int64   `json:"time" jsonschema:"Unix milliseconds."`
	Blocks   []Block `json:"blocks"`

	Tab   *Tab     `json:"tab,omitempty" jsonschema:"The tab that the user shared with the message."`
	Files []string `json:"files,omitempty" jsonschema:"The workspace files that the user attached. A folder ends with a slash."`
	Facts string   `json:"facts,omitempty" jsonschema:"What the model is told after the user's text: the date, the shared tab, the mentions and the attached files."`

	Agent    string    `json:"agent,omitempty" jsonschema:"The name of the other agent that sent it, or whose calls a note introduces."`
	Mentions []Mention `json:"mentions,omitempty"`
	Tasks    []int64   `json:"tasks,omitempty" jsonschema:"The numbers of the tasks that a result is about, or of the one whose report a note is."`

	Source  *Source `json:"source,omitempty" jsonschema:"The model that wrote a reply or a summary."`
	Usage   *Usage  `json:"usage,omitempty" jsonschema:"Absent when the provider did not report it."`
	Partial bool    `json:"partial,omitempty" jsonschema:"The reply was stopped or broke off. It is shown, but never sent to a model."`
	Clipped bool    `json:"clipped,omitempty" jsonschema:"The reply ended at the model's output limit."`

	Run     *Run      `json:"run,omitempty" jsonschema:"For the note that begins a run of a saved script."`
	Pack    *PackNote `json:"pack,omitempty" jsonschema:"The pack that a note is about."`
	Summary *Summary  `json:"summary,omitempty"`
	Setup   *Setup    `json:"setup,omitempty"`
}

// PackNoteKind is what a note says of a pack.
type PackNoteKind string

// The kinds of note about a pack.
const (
	PackLoaded PackNoteKind = "loaded"
	// PackTurn is its request for another turn.
	PackTurn    PackNoteKind = "turn"
	PackProblem PackNoteKind = "problem"
)

// PackNote ties a note to a pack.
type PackNote struct {
	Name string       `json:"name"`
	Kind PackNoteKind `json:"kind"`
}

// Tab is a browser tab as the page tools name it.
type Tab struct {
	ID    int64  `json:"id" jsonschema:"The page tools' number for the tab, valid for one run of the browser."`
	URL   string `json:"url,omitempty"`
	Title string `json:"title,omitempty"`

	Selection string `json:"selection,omitempty" jsonschema:"Text that the user selected in it and chose to send. The model is told that it is the page's."`
}

// Source names a model. Opaque reasoning is replayed only to its own source.
type Source struct {
	Connection string `json:"connection"`
	Kind       string `json:"kind"`
	Model      string `json:"model"`
}

// Usage counts the tokens of one model request.
type Usage struct {
	Input      int64 `json:"input" jsonschema:"All input tokens, cached ones included."`
	Output     int64 `json:"output" jsonschema:"All output tokens, reasoning included."`
	CacheRead  int64 `json:"cacheRead,omitempty"`
	CacheWrite int64 `json:"cacheWrite,omitempty"`
	Reasoning  int64 `json:"reasoning,omitempty"`

	Cost   *float64 `json:"cost,omitempty" jsonschema:"In US dollars: what the provider charged if it says so, or else by the model's price. Absent when unknown."`
	Millis int64    `json:"millis,omitempty" jsonschema:"The time from the reply's first piece to its last."`
}

// Summary says what a summary message replaces, and what it keeps word for word.
type Summary struct {
	Through  int64     `json:"through" jsonschema:"The id of the last message that the summary covers."`
	Requests []Request `json:"requests,omitempty"`
	Pages    []Page    `json:"pages,omitempty"`
	Prompt   string    `json:"prompt" jsonschema:"The whole text that the model is sent in place of those messages."`
}

// Request is a user's message as a summary keeps it.
type Request struct {
	Message int64  `json:"message"`
	Text    string `json:"text"`
}

// Text joins the message's text blocks.
func (m Message) Text() string {
	var parts []string
	for _, block := range m.Blocks {
		if block.Type == BlockText {
			parts = append(parts, block.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Label is the message's text, or else the names of its files.
func (m Message) Label() string {
	if text := m.Text(); text != "" {
		return text
	}
	return strings.Join(m.Files, ", ")
}

// Prompt is the text that a model is sent for a user's message or a summary.
func (m Message) Prompt() string {
	switch {
	case m.Summary != nil:
		return m.Summary.Prompt
	case m.Facts != "":
		return m.Text() + "\n\n" + m.Facts
	}
	return m.Text()
}

// Calls lists the message's tool calls in order.
func (m Message) Calls() []Call {
	var calls []Call
	for _, block := range m.Blocks {
		if block.Call != nil {
			calls = append(calls, *block.Call)
		}
	}
	return calls
}

// Images lists the message's images in order.
func (m Message) Images() []Image {
	var images []Image
	for _, block := range m.Blocks {
		if block.Image != nil {
			images = append(images, *block.Image)
		}
	}
	return images
}

// Bytes is the size of the message's text and calls.
func (m Message) Bytes() int {
	size := len(m.Facts)
	for _, block := range m.Blocks {
		size += len(block.Text)
		if call := block.Call; call != nil {
			size += len(call.Name) + len(call.Arguments)
		}
	}
	return size
}

// ImageBytes is the size of the message's images.
func (m Message) ImageBytes() int {
	size := 0
	for _, image := range m.Images() {
		size += len(image.Data)
	}
	return size
}
