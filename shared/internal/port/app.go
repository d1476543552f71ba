package port

import (
	"context"
	"encoding/json"

	"bobbin/shared/transcript"
)

// App runs the tools that live outside the engine, such as the page tools.
type App interface {
	// Tools names the tools that it can run. The engine offers a model only those.
	Tools() []string
	// Call runs one attempt. The executor notes the attempt's id before it acts, never
	// runs an id twice, and refuses an epoch older than one it has seen for the thread.
	// An error means that the outcome is unknown. Cancelling ctx ends Call promptly,
	// and the executor starts nothing more for it.
	Call(ctx context.Context, call AppCall) (transcript.Report, error)
	// Fence returns once no work of an older epoch of the thread can act any more.
	Fence(ctx context.Context, thread string, epoch int64) error
}

// AppCall is one attempt at a tool, or at one step of a tool.
type AppCall struct {
	Thread  string          `json:"thread"`
	Attempt string          `json:"attempt"`
	Epoch   int64           `json:"epoch"`
	Name    string          `json:"name"`
	Args    json.RawMessage `json:"args"`
	// Shared is the tab that the user last shared in the thread.
	Shared *SharedTab `json:"shared,omitempty"`
	// Sites holds the hosts and origins that the user has named or shared in the thread.
	Sites []string `json:"sites,omitempty"`
	// Hosts holds the origins of the paired host, which no tool may reach.
	Hosts []string `json:"hosts,omitempty"`
	// Approval is the token of the question that the user has just allowed.
	Approval string `json:"approval,omitempty"`
}

// SharedTab is a tab, and the message that it was shared with.
type SharedTab struct {
	Tab     int64 `json:"tab"`
	Message int64 `json:"message"`
}

// Browsers is what a host knows of the browsers that are paired with it. Its methods must not block or call the engine.
type Browsers interface {
	// Owns reports whether the thread is a browser's, although it was made here.
	Owns(thread string) bool
	// Listens reports whether the thread's browser may be following the events now.
	Listens(thread string) bool
}
