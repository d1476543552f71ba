// Package provider turns transcripts into model requests, and responses into
// replies. It has one subpackage for each wire format, and reaches no port itself.
package provider

import (
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Wire is one wire format.
type Wire interface {
	// BaseURL tidies a URL as a person typed or pasted it, or says what is wrong with it.
	BaseURL(typed string) (string, error)
	// DefaultWindow is the context size, in tokens, of a thread that names none.
	DefaultWindow() int64
	// Encode builds a request. The same messages always give the same bytes.
	Encode(request Request) (port.HTTPRequest, error)
	// Decode reads a response to its end, of any status, and calls stream for each
	// piece of text or reasoning. It does not close the body.
	Decode(request Request, response port.HTTPResponse, now time.Time, stream func(Piece)) transcript.Reply
	// Models lists the server's models that can chat, from all its pages and in any order.
	Models(server Server) ([]api.Model, error)
	// Describe gives what the server knows of one model beyond its list, which may be nothing.
	Describe(server Server, model string) (api.Traits, error)
}

// Request is what to ask a model.
type Request struct {
	Connection api.Connection
	Model      string
	// Traits is what is known of the model. What it lacks is left out of the request.
	Traits api.Traits
	// Effort is empty for the model's own default.
	Effort api.Effort
	// Thread keys the provider's prompt cache. It is empty for a request that is not worth caching.
	Thread string
	// Setup has no tools for a model that lacks them, and then old calls and results are sent as text.
	Setup transcript.Setup
	// Messages are user, summary, assistant and tool messages. None is partial, and
	// each call is followed, in order, by its result. Send a user's message or a
	// summary as its Prompt.
	Messages []transcript.Message
	// Window is the context size in tokens.
	Window int64
	// MaxOutput caps the reply, in tokens. Zero leaves that to the server.
	MaxOutput int64
	// Cache, if not nil, keeps the messages' encodings by their ids, so that a step encodes
	// only what is new. The caller drops it when anything else in the request changes.
	// The keys below zero hold what comes before the messages.
	Cache map[int64][]byte
}

// Streams reports whether the reply is asked for as a stream.
func (r Request) Streams() bool { return !r.Traits.Cannot(transcript.FeatureStreaming) }

// Piece is the next bit of a streaming reply.
type Piece struct {
	Text, Reasoning string
	// Arguments is a part of a tool call. It is counted, never shown.
	Arguments string
}
