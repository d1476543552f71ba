package simtest

import (
	"slices"
	"sync"
	"time"
)

// clock is the engine's Clock. It fires one timer at a time, so that a seed fixes their order.
type clock struct {
	mu     sync.Mutex
	now    time.Time
	timers []*timer
}

type timer struct {
	due time.Time
	run func()
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *clock) millis() int64 { return c.Now().UnixMilli() }

func (c *clock) AfterFunc(delay time.Duration, run func()) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := &timer{due: c.now.Add(max(delay, 0)), run: run}
	c.timers = append(c.timers, added)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drop(added)
	}
}

func (c *clock) drop(dropped *timer) {
	c.timers = slices.DeleteFunc(c.timers, func(t *timer) bool { return t == dropped })
}

// next goes to the first timer that is due by a time and returns its work, or else goes to that time.
func (c *clock) next(until time.Time) (run func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.timers) > 0 {
		if first := slices.MinFunc(c.timers, func(a, b *timer) int { return a.due.Compare(b.due) }); !first.due.After(until) {
			c.drop(first)
			c.now = first.due
			return first.run
		}
	}
	c.now = until
	return nil
}

func (c *clock) dropAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers = nil
}

// sleep lets time go by that no timer counts, as on a computer whose lid is closed.
func (c *clock) sleep(duration time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(duration)
	for _, t := range c.timers {
		t.due = t.due.Add(duration)
	}
}
