package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Request is a request that a Model received, in terms common to the wire formats.
type Request struct {
	Kind  api.ConnectionKind
	Model string
	// System is the system prompt, which Messages leaves out.
	System   string
	Messages []Message
	Tools    []transcript.ToolSpec
	// Effort is as the wire gave it: a name, a budget of tokens, or Ollama's "true".
	Effort string
	// MaxOutput and Window are the request's limits, where it has any. Only Ollama takes a window.
	MaxOutput, Window int
	// Streamed is false when the reply was asked for in one piece.
	Streamed bool
	// Tokens is the request's size as the Model counts it: a token for every four bytes of content, and 500 for an image.
	Tokens int
	// Header has lower-case names.
	Header map[string]string
	Body   []byte
	// Refused is why the Model turned the request down without asking its script.
	Refused string
}

// Message is one message of a Request.
type Message struct {
	// Role is user, assistant or tool.
	Role  transcript.Role
	Text  string
	Calls []transcript.Call
	// Reasoning is what a reply was sent back with.
	Reasoning string
	// Images have only a media type and data. Where a result cannot hold them,
	// they come in a message of the user's after the last result.
	Images []transcript.Image
}

// Images lists the images of all the request's messages.
func (r Request) Images() []transcript.Image {
	var images []transcript.Image
	for _, message := range r.Messages {
		images = append(images, message.Images...)
	}
	return images
}

// Last is the request's newest message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Prompt is the text of the user's newest message, with what the engine added to it.
func (r Request) Prompt() string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == transcript.RoleUser {
			return message.Text
		}
	}
	return ""
}

// FirstWord is that of the request's first message, if it has one.
func (r Request) FirstWord() string {
	if len(r.Messages) == 0 {
		return ""
	}
	for word := range strings.FieldsSeq(r.Messages[0].Text) {
		return word
	}
	return ""
}

// Results lists the text of the tool results since the user's newest message, oldest first.
func (r Request) Results() []string {
	var results []string
	for _, message := range r.Messages {
		if message.Role == transcript.RoleUser {
			results = nil
		}
		if message.Role == transcript.RoleTool {
			results = append(results, message.Text)
		}
	}
	return results
}

// allText is the text of every message, each ending in a line break.
func (r Request) allText() string {
	var all strings.Builder
	for _, message := range r.Messages {
		all.WriteString(message.Text + "\n")
	}
	return all.String()
}
