package enginetest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Script decides a Model's reply. It runs concurrently when requests overlap.
type Script func(Request) Reply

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

// FirstWord is that of the request's first message.
func (r Request) FirstWord() string {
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

// Reply is what a script answers: a stream, unless Status or Body is set.
type Reply struct {
	// Reasoning, then each piece of Text, then the Calls are streamed in that order.
	Reasoning string
	Text      []string
	// Calls without an id are given one.
	Calls []transcript.Call
	// Clipped ends the reply as the output limit would.
	Clipped bool
	// Break cuts the connection where the completion marker would be.
	Break bool
	// Usage is reported in place of the Model's own count, as far as the format
	// has fields for it. Only chat has one for the cost, and Ollama has only two counts.
	Usage *transcript.Usage
	// NoUsage reports none.
	NoUsage bool

	// Status is an HTTP error's status, and Error its message. With no Status,
	// Error is sent in the stream in place of the completion marker.
	Status int
	Error  string
	// Body is sent as it is, in place of a stream or an error in the wire's format.
	Body string
	// Header goes with Status or Body.
	Header map[string]string

	// Hold delays the whole response; Pause stops the stream after the text.
	Hold, Pause *Gate
}

// Say is a reply of text, streamed in the given pieces.
func Say(pieces ...string) Reply { return Reply{Text: pieces} }

// Call is a reply that calls one tool. A string is sent as the arguments as it is; any other value as JSON.
func Call(tool string, arguments any) Reply { return Reply{}.And(tool, arguments) }

// And adds a call to the reply, as Call describes.
func (r Reply) And(tool string, arguments any) Reply {
	text, isText := arguments.(string)
	if !isText {
		text = toJSON(arguments)
	}
	r.Calls = append(slices.Clip(r.Calls), transcript.Call{Name: tool, Arguments: text})
	return r
}

// Sequence gives each reply once, in order, and then an error that no engine waits out.
func Sequence(replies ...Reply) Script {
	var given atomic.Int64
	return func(Request) Reply {
		if at := int(given.Add(1)) - 1; at < len(replies) {
			return replies[at]
		}
		return Reply{Status: 400, Error: "the script has no reply left"}
	}
}

// ByThread gives each thread its own Sequence, by the first word of the thread's first message.
func ByThread(replies map[string][]Reply) Script {
	scripts := map[string]Script{}
	for word, each := range replies {
		scripts[word] = Sequence(each...)
	}
	return func(request Request) Reply {
		if script := scripts[request.FirstWord()]; script != nil {
			return script(request)
		}
		return Reply{Status: 400, Error: "the script knows no such thread"}
	}
}

// Gate holds replies until it is opened, or their requests are cancelled.
type Gate struct {
	reached, opened, cancelled chan struct{}
	reach, open, cancel        func()
}

// NewGate returns a closed gate.
func NewGate() *Gate {
	signal := func() (chan struct{}, func()) {
		done := make(chan struct{})
		return done, sync.OnceFunc(func() { close(done) })
	}
	var gate Gate
	gate.reached, gate.reach = signal()
	gate.opened, gate.open = signal()
	gate.cancelled, gate.cancel = signal()
	return &gate
}

// Open lets every reply pass, now and later.
func (g *Gate) Open() { g.open() }

// Reached is closed once a reply has come to the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Cancelled is closed once a client has given up on a reply that was held.
func (g *Gate) Cancelled() <-chan struct{} { return g.cancelled }

func (g *Gate) wait(ctx context.Context) error {
	if g == nil {
		return nil
	}
	g.reach()
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		g.cancel()
		return ctx.Err()
	}
}
