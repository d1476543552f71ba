package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/strictjson"
)

// A reasoning block's Opaque is OpenRouter's reasoning_details as JSON, or else the
// name of the field that its text came in. A server takes back only its own spelling.
const (
	fieldReasoningContent = "reasoning_content"
	fieldReasoning        = "reasoning"
	fieldContent          = "content"
)

// detail is an entry of reasoning_details, or a fragment of one.
type detail struct {
	Type      string  `json:"type"`
	Index     *int    `json:"index,omitempty"`
	ID        string  `json:"id,omitempty"`
	Format    string  `json:"format,omitempty"`
	Text      growing `json:"text,omitempty"`
	Summary   growing `json:"summary,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`
}

// growing is a JSON string that can be appended to in linear time.
type growing []byte

func (g growing) MarshalJSON() ([]byte, error) { return strictjson.Marshal(string(g)) }

// UnmarshalJSON takes any other value as its JSON text: some servers send arguments as an object.
func (g *growing) UnmarshalJSON(data []byte) error {
	if data[0] != '"' && provider.Present(data) {
		*g = slices.Clone(data)
		return nil
	}
	var text string
	err := json.Unmarshal(data, &text)
	*g = growing(text)
	return err
}

// content is a string or, from Mistral's reasoning models, a list of text and thinking.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []part
	err := json.Unmarshal(data, &parts)
	var text, thinking strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
		for _, thought := range part.Thinking {
			thinking.WriteString(thought.Text)
		}
	}
	c.text, c.thinking = text.String(), thinking.String()
	return err
}

// reasoning gathers what must go back to the server with a reply.
type reasoning struct {
	field   string
	details []detail
}

// take returns the delta's readable reasoning, which servers may send in several fields at once.
func (r *reasoning) take(delta delta, draft *provider.Draft) string {
	var readable []byte
	for _, fragment := range delta.ReasoningDetails {
		r.merge(fragment, draft)
		readable = append(append(readable, fragment.Text...), fragment.Summary...)
	}
	switch {
	case delta.ReasoningContent != "":
		r.field = fieldReasoningContent
	case delta.Reasoning != "":
		r.field = cmp.Or(r.field, fieldReasoning)
	case delta.Content.thinking != "":
		r.field = fieldContent
	}
	return cmp.Or(delta.ReasoningContent, delta.Reasoning, delta.Content.thinking, string(readable))
}

func (r *reasoning) merge(fragment detail, draft *provider.Draft) {
	const entryBytes = 128
	if fragment.Type == "reasoning.encrypted" && fragment.Data == "" {
		return
	}
	draft.Count(len(fragment.Text) + len(fragment.Summary) + len(fragment.Signature) + len(fragment.Data))
	if len(r.details) == 0 || !r.details[len(r.details)-1].goesOnWith(fragment) {
		draft.Count(entryBytes + len(fragment.Type) + len(fragment.ID) + len(fragment.Format))
		r.details = append(r.details, fragment)
		return
	}
	last := &r.details[len(r.details)-1]
	last.Text = append(last.Text, fragment.Text...)
	last.Summary = append(last.Summary, fragment.Summary...)
	last.Signature = fragment.Signature
	last.ID, last.Format = cmp.Or(last.ID, fragment.ID), cmp.Or(last.Format, fragment.Format)
}

// goesOnWith reports whether next is more of the same entry. A signature ends one.
func (d detail) goesOnWith(next detail) bool {
	sameIndex := d.Index == nil || next.Index == nil || *d.Index == *next.Index
	return d.Type == next.Type && sameIndex && d.Signature == "" && d.Data == "" && next.Data == ""
}

func (r *reasoning) opaque() (string, error) {
	if len(r.details) == 0 {
		return r.field, nil
	}
	data, err := strictjson.Marshal(r.details)
	return string(data), err
}
