package engine

import (
	"context"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

var errContextEnded = api.Errorf(api.Unavailable, "The call was cancelled, or the engine is closing.")

// sleep waits for a time or a poke, and reports whether ctx still lives.
func (e *Engine) sleep(ctx context.Context, span time.Duration, poked <-chan struct{}) bool {
	port.Pause(ctx, e.ports.Clock, span, poked)
	return ctx.Err() == nil
}

// poke wakes whoever waits on a channel that has room for one.
func poke(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return errContextEnded
	}
}
