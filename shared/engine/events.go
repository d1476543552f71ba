package engine

import (
	"sync"

	"bobbin/shared/api"
)

// events numbers the engine's events and hands them to the host in that order.
type events struct {
	stream   string
	listener func(api.Event)

	mu      sync.Mutex
	seq     int64
	endings endings
}

func (e *events) emit(event api.Event) {
	if e.listener == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seq++
	event.Stream, event.Seq, event.Ending = e.stream, e.seq, e.endings.follow(event)
	e.listener(event)
}

// noteRunning counts a thread as running without an event that says so.
func (e *events) noteRunning(thread string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.endings.follow(api.Event{Thread: thread, State: &api.Thread{ThreadSummary: api.ThreadSummary{Status: api.StatusRunning}}})
}
