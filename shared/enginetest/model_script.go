package enginetest

import (
	"slices"
	"sync/atomic"

	"bobbin/shared/transcript"
)

// Script decides a Model's reply. It runs concurrently when requests overlap.
type Script func(Request) Reply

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
