package port

import (
	"context"
	"time"
)

// Clock tells the time and runs timers.
type Clock interface {
	// Now is in the user's time zone.
	Now() time.Time
	// AfterFunc runs f on a goroutine of its own after d, unless stop is called first.
	AfterFunc(d time.Duration, f func()) (stop func())
}

// Zoned is a Clock whose Now has only the present offset of its time zone, and not that zone's rules.
type Zoned interface {
	// Local gives a time with the offset that the user's zone has then.
	Local(time.Time) time.Time
}

// SystemClock is the Go runtime's clock.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// AfterFunc implements Clock.
func (SystemClock) AfterFunc(d time.Duration, f func()) (stop func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}

// Pause reports whether the time passed before ctx ended or cut, which may be nil, gave a value.
func Pause(ctx context.Context, clock Clock, length time.Duration, cut <-chan struct{}) bool {
	due := make(chan struct{})
	defer clock.AfterFunc(length, func() { close(due) })()
	select {
	case <-due:
		return true
	case <-cut:
	case <-ctx.Done():
	}
	return false
}

// WithTimeout is context.WithTimeout by a Clock. The context ends as one that was cancelled.
func WithTimeout(ctx context.Context, clock Clock, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := clock.AfterFunc(limit, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
