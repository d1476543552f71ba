package enginetest

import (
	"context"
	"sync"
)

// Gate holds replies until it is opened, or their requests are cancelled.
type Gate struct {
	reached, opened, cancelled chan struct{}
	reach, open, cancel        func()
}

// NewGate returns a closed gate.
func NewGate() *Gate {
	signal := func() (chan struct{}, func()) {
		done := make(chan struct{})
		return done, sync.OnceFunc(func() { close(done) })
	}
	var gate Gate
	gate.reached, gate.reach = signal()
	gate.opened, gate.open = signal()
	gate.cancelled, gate.cancel = signal()
	return &gate
}

// Open lets every reply pass, now and later.
func (g *Gate) Open() { g.open() }

// Reached is closed once a reply has come to the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Cancelled is closed once a client has given up on a reply that was held.
func (g *Gate) Cancelled() <-chan struct{} { return g.cancelled }

func (g *Gate) wait(ctx context.Context) error {
	if g == nil {
		return nil
	}
	g.reach()
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		g.cancel()
		return ctx.Err()
	}
}
