// Package pace keeps long work from starving a browser worker. Go computation there
// blocks every message, Stop included, until all goroutines sleep.
package pace

import (
	"runtime"
	"sync"
	"time"
)

const (
	stretch = 10 * time.Millisecond
	rest    = time.Millisecond
)

// Pacer paces one piece of work. Its zero value is ready to use.
type Pacer struct {
	since time.Time
}

// Step sleeps for a moment if the work has run for a while. Natively it does nothing.
// It reads the clock, so call it for each chunk or row, not for each byte.
func (p *Pacer) Step() {
	switch {
	case runtime.GOOS != "js":
	case p.since.IsZero():
		p.since = time.Now()
	case time.Since(p.since) >= stretch:
		time.Sleep(rest)
		p.since = time.Now()
	}
}

var shared struct {
	sync.Mutex
	Pacer
}

// Yield is Step for work that has nowhere to keep a Pacer. It cannot tell idle time from
// work, so its first call after a pause also sleeps.
func Yield() {
	if runtime.GOOS == "js" && shared.TryLock() {
		defer shared.Unlock()
		shared.Step()
	}
}
