package bench

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// A host runs an engine on real storage, and watches its ports. Its App has one tool,
// page_read, which answers pageText at once.
type host interface {
	api.Caller
	// start opens the engine, on the storage that the last one left.
	start(ctx context.Context) error
	// stop closes the engine, if it is open.
	stop(ctx context.Context) error
	// serve makes model the one that answers, and returns its base URL.
	serve(model *enginetest.Model) string
	// awaitRest returns once the events say that the thread is not running.
	awaitRest(ctx context.Context, thread string) error
	// trace returns what has been seen since it was last called.
	trace(ctx context.Context) (trace, error)
}

const pageText = "Read the tab.\nheading \"Prices\"\n  text \"Blue mug, 12.50\"\n  button \"Add to cart\" [e1]"

// A trace is taken beside the engine, so it includes nothing of the way to a browser.
type trace struct {
	Spans []span `json:"spans"`
	// Memory is the most bytes that the engine's runtime has held.
	Memory int64 `json:"memory"`
}

type spanKind string

const (
	apiCall      spanKind = "call"
	fileFlush    spanKind = "flush"
	modelRequest spanKind = "request"
	toolCall     spanKind = "tool"
	// Only the browser notes a turn's end.
	turnEnd spanKind = "rest"
)

// A span is a call of the API or of a port. Its times are in milliseconds.
type span struct {
	Kind spanKind `json:"kind"`
	// File is the name of the file that was flushed.
	File  string  `json:"file"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}
