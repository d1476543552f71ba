// Package reach gives a command the engine of a folder: that of a running host, or else one of its own.
package reach

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"bobbin/companion/internal/auth"
	"bobbin/companion/native"
	"bobbin/shared/api"
)

// Engine is the same to a command wherever it runs.
type Engine interface {
	api.Caller
	// Follow gives a thread's events from now until ctx ends. Only one feed is open at a time.
	Follow(ctx context.Context, thread string) (*Feed, error)
	// Lasts reports whether the engine goes on after Close.
	Lasts() bool
	Close() error
}

// Open reaches the engine. With paused, one that it has to start lets no turn go on.
func Open(dir string, paused bool) (_ Engine, err error) {
	if host, found := Served(dir); found {
		return host, nil
	}
	engine := &own{dir: auth.Dir(dir)}
	if paused {
		engine.Host, err = native.OpenPaused(dir)
	} else {
		engine.Host, err = native.OpenBriefly(dir, engine.publish)
	}
	return engine, err
}

type own struct {
	*native.Host
	dir  auth.Dir
	mu   sync.Mutex
	feed *Feed
}

func (*own) Lasts() bool { return false }

// Call keeps the record of owners as a running host would.
func (o *own) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	var named struct{ ID, Connection string }
	if auth.TakesConnection(method) && json.Unmarshal(params, &named) == nil {
		owners, err := o.dir.OpenOwners()
		if err == nil {
			err = owners.Set(auth.Connection(cmp.Or(named.ID, named.Connection)), "")
		}
		if err != nil {
			return nil, err
		}
	}
	return o.Host.Call(ctx, method, params)
}

func (o *own) publish(event api.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.feed != nil {
		o.feed.add(event)
	}
}

func (o *own) Follow(_ context.Context, thread string) (*Feed, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.feed = newFeed(thread)
	return o.feed, nil
}
