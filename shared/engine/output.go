package engine

import (
	"sync"
	"time"

	"bobbin/shared/api"
)

const (
	// windowBytes is how far back a reader can start, and so all that a terminal keeps.
	windowBytes = 256 << 10
	// outputPause spaces the events of one output. They carry no data, so a slow reader costs nothing.
	outputPause = 30 * time.Millisecond
)

// output holds what a command has written, and announces it.
type output struct {
	engine         *Engine
	thread, source string
	// overflow is called when the limit is passed. Without it, the oldest bytes are dropped.
	overflow func()

	mu      sync.Mutex
	data    []byte
	dropped int64
	ended   bool
	// quiet means that an event was just sent, and owed that another is due after the pause.
	quiet, owed bool
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, data...)
	switch {
	case o.overflow != nil && len(o.data) > api.MaxOutputBytes:
		o.data = o.data[:api.MaxOutputBytes]
		o.overflow()
	case o.overflow == nil && len(o.data) > 2*windowBytes:
		o.dropped += int64(len(o.data) - windowBytes)
		o.data = append([]byte(nil), o.data[len(o.data)-windowBytes:]...)
	}
	o.announce()
	return len(data), nil
}

func (o *output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.announce()
}

func (o *output) announce() {
	if o.owed = o.quiet; o.quiet {
		return
	}
	o.quiet = true
	o.engine.events.emit(api.Event{Thread: o.thread, Type: api.EventOutput, Source: o.source})
	o.engine.ports.Clock.AfterFunc(outputPause, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.quiet = false; o.owed {
			o.announce()
		}
	})
}

// all is what has been written so far. Later writes do not change it.
func (o *output) all() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data
}

func (o *output) read(offset int64) api.Output {
	o.mu.Lock()
	defer o.mu.Unlock()
	return window(o.data, o.dropped, offset, !o.ended)
}

func window(data []byte, dropped, offset int64, running bool) api.Output {
	size := int64(len(data))
	start := min(max(offset-dropped, size-windowBytes, 0), size)
	return api.Output{Data: append([]byte{}, data[start:]...), End: dropped + size, Running: running}
}
