package stdio

import (
	"io"
	"sync"
)

// backlogBytes is how much of each kind of line may wait for a slow reader.
const backlogBytes = 16 << 20

// outbox writes lines in the order that they were added. With a full backlog, responses
// wait and the oldest events are dropped, so the newest event always shows the gap.
type outbox struct {
	mu                sync.Mutex
	changed           *sync.Cond
	events, responses queue
	added             int64
	writing, closed   bool
	err               error
}

type line struct {
	order int64
	data  []byte
}

type queue struct {
	lines []line
	bytes int
}

func (q *queue) pop() []byte {
	data := q.lines[0].data
	q.lines[0] = line{}
	q.lines = q.lines[1:]
	q.bytes -= len(data)
	return data
}

func newOutbox() *outbox {
	o := &outbox{}
	o.changed = sync.NewCond(&o.mu)
	return o
}

func (o *outbox) addEvent(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.events.bytes > backlogBytes {
		o.events.pop()
	}
	o.push(&o.events, data)
}

func (o *outbox) addResponse(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.responses.bytes > backlogBytes && o.err == nil {
		o.changed.Wait()
	}
	o.push(&o.responses, data)
}

func (o *outbox) push(q *queue, data []byte) {
	if o.err != nil {
		return
	}
	o.added++
	q.lines = append(q.lines, line{order: o.added, data: data})
	q.bytes += len(data)
	o.changed.Broadcast()
}

// writeTo writes lines until the outbox is closed and empty, or has failed.
func (o *outbox) writeTo(out io.Writer) error {
	for data := o.next(); data != nil; data = o.next() {
		if _, err := out.Write(append(data, '\n')); err != nil {
			o.fail(err)
			return err
		}
	}
	return nil
}

func (o *outbox) next() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writing = false
	o.changed.Broadcast()
	for o.empty() && !o.closed && o.err == nil {
		o.changed.Wait()
	}
	if o.empty() || o.err != nil {
		return nil
	}
	o.writing = true
	events, responses := o.events.lines, o.responses.lines
	if len(responses) == 0 || len(events) > 0 && events[0].order < responses[0].order {
		return o.events.pop()
	}
	return o.responses.pop()
}

func (o *outbox) empty() bool { return len(o.events.lines)+len(o.responses.lines) == 0 }

// fail gives up on the reader, and frees whoever waits for it.
func (o *outbox) fail(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = err
	o.changed.Broadcast()
}

// close waits until every line is written, or the outbox has failed.
func (o *outbox) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.changed.Broadcast()
	for (o.writing || !o.empty()) && o.err == nil {
		o.changed.Wait()
	}
	return o.err
}
