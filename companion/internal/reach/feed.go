package reach

import (
	"context"
	"sync"

	"bobbin/shared/api"
)

// Missed is the type of an event which says that some were dropped, so the state must be read again.
const Missed api.EventType = "reset"

const mostWaiting = 10_000

// Feed holds the events of one thread and its tasks until they are read. A slow reader holds up nothing.
type Feed struct {
	thread string
	grown  chan struct{}

	mu      sync.Mutex
	waiting []api.Event
	ended   error
}

func newFeed(thread string) *Feed { return &Feed{thread: thread, grown: make(chan struct{}, 1)} }

func (f *Feed) add(event api.Event) {
	if event.Thread != f.thread && !api.IsBelow(event.Thread, f.thread) && event.Type != Missed {
		return
	}
	f.change(func() {
		if f.waiting = append(f.waiting, event); len(f.waiting) > mostWaiting {
			f.waiting = []api.Event{{Type: Missed}}
		}
	})
}

func (f *Feed) change(edit func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit()
	select {
	case f.grown <- struct{}{}:
	default:
	}
}

// Next waits for more events.
func (f *Feed) Next(ctx context.Context) ([]api.Event, error) {
	for ctx.Err() == nil {
		f.mu.Lock()
		events, ended := f.waiting, f.ended
		f.waiting = nil
		f.mu.Unlock()
		if len(events) > 0 {
			return events, nil
		} else if ended != nil {
			return nil, ended
		}
		select {
		case <-f.grown:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
