package engine

import (
	"sync"

	"bobbin/shared/api"
)

// events numbers the engine's events and hands them to the host in that order.
type events struct {
	stream   string
	listener func(api.Event)

	mu  sync.Mutex
	seq int64
}

func (e *events) emit(event api.Event) {
	if e.listener == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seq++
	event.Stream, event.Seq = e.stream, e.seq
	e.listener(event)
}
