package api

// Prompt is a saved system prompt. A thread that names it adds its text to Bobbin's own.
type Prompt struct {
	ID   string `json:"id,omitempty" jsonschema:"Left out, a new prompt is made."`
	Name string `json:"name"`
	Text string `json:"text"`
}

// PromptRef names a prompt.
type PromptRef struct {
	Prompt string `json:"prompt"`
}

// PromptList is the result of prompts.list.
type PromptList struct {
	Prompts []Prompt `json:"prompts"`
}
