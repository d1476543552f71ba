package transcript

// Setup is the fixed prefix of a thread's model requests. It is stored in the
// thread so that a new build cannot change bytes that a provider has cached or signed.
type Setup struct {
	System string     `json:"system"`
	Tools  []ToolSpec `json:"tools"`
}

// ToolSpec is a tool as a model sees it.
type ToolSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema" jsonschema:"A JSON Schema with an object at its root, as JSON text."`
}
