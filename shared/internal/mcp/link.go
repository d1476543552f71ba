package mcp

import (
	"context"
	"errors"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

const (
	// connectLimit leaves time for npx or uvx to fetch a server.
	connectLimit = 60 * time.Second
	// relistLimit bounds how long a result waits for the list that follows it.
	relistLimit = 2 * time.Second
)

// link is a session, which is closed once it is retired and has no user left.
type link struct {
	port.MCPSession
	users   int
	retired bool
}

func (s *Servers) retire(of *server) {
	if old := of.link; old != nil {
		of.link, old.retired = nil, true
		if old.users == 0 {
			s.closing.Go(old.Close)
		}
	}
}

func (s *Servers) release(used *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if used.users--; used.users == 0 && used.retired {
		s.closing.Go(used.Close)
	}
}

// slowError is the cause of a context that within has ended.
type slowError time.Duration

func (slowError) Error() string { return "too slow" }

func (s *Servers) within(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := s.clock.AfterFunc(limit, func() { cancel(slowError(limit)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// causeOf prefers the reason for which ctx ended.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *Servers) setState(of *server, state api.MCPState, problem string) {
	if of.state != state || of.problem != problem {
		of.state, of.problem = state, problem
		s.announce()
	}
}

// noteFailure shows what became of a request, unless Bobbin itself ended it.
func (s *Servers) noteFailure(of *server, err error) {
	switch {
	case errors.Is(err, context.Canceled):
		if of.state == api.MCPConnecting {
			s.setState(of, api.MCPIdle, "")
		}
	case faultOf(err) == port.MCPUnauthorized:
		s.setState(of, api.MCPUnauthorized, "It "+trouble(err, false)+".")
	default:
		s.setState(of, api.MCPFailed, "It "+trouble(err, false)+".")
	}
}

// ready gives a session that has listed its tools within maxAge, which the caller must release.
// Listing is harmless to repeat, so it is what finds a server that is down, has restarted or has changed.
func (s *Servers) ready(ctx context.Context, target *server, maxAge time.Duration) (*link, error) {
	ctx, cancel := s.within(ctx, connectLimit)
	defer cancel()
	select {
	case target.gate <- struct{}{}:
		defer func() { <-target.gate }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	used, err := s.reuse(ctx, target, maxAge)
	if used == nil && ctx.Err() == nil {
		used, err = s.connect(ctx, target)
	} else if used == nil {
		err = ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = causeOf(ctx, err); err != nil {
		s.noteFailure(target, err)
		return nil, err
	}
	s.setState(target, api.MCPReady, "")
	return used, nil
}

// reuse gives the session that is open, if that still answers.
func (s *Servers) reuse(ctx context.Context, target *server, maxAge time.Duration) (*link, error) {
	s.mu.Lock()
	used, fresh := target.link, s.clock.Now().UnixMilli()-target.listed < maxAge.Milliseconds()
	if used != nil {
		used.users++
	}
	s.mu.Unlock()
	if used == nil || (fresh && maxAge > 0) {
		return used, nil
	}
	return s.listOrRetire(ctx, target, used)
}

func (s *Servers) connect(ctx context.Context, target *server) (*link, error) {
	s.mu.Lock()
	key, unwanted := target.Key, target.gone || target.Off
	if !unwanted {
		s.setState(target, api.MCPConnecting, "")
	}
	s.mu.Unlock()
	if unwanted {
		return nil, context.Canceled
	}
	session, err := s.port.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	opened := &link{MCPSession: session, users: 1}
	s.mu.Lock()
	if target.link = opened; target.gone || target.Off {
		s.retire(target)
	}
	s.mu.Unlock()
	return s.listOrRetire(ctx, target, opened)
}

func (s *Servers) listOrRetire(ctx context.Context, target *server, used *link) (*link, error) {
	err := causeOf(ctx, s.list(ctx, target, used))
	if err == nil {
		return used, nil
	}
	if !errors.Is(err, context.Canceled) {
		s.mu.Lock()
		s.retire(target)
		s.mu.Unlock()
	}
	s.release(used)
	return nil, err
}

func (s *Servers) list(ctx context.Context, target *server, used *link) error {
	tools, err := listTools(ctx, used)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = s.takeTools(target, tools); err == nil {
		target.listed = s.clock.Now().UnixMilli()
	}
	return err
}

// relist takes in what a call has done to the list. A failure is left for the next call to find.
func (s *Servers) relist(ctx context.Context, target *server, used *link) {
	select {
	case target.gate <- struct{}{}:
		defer func() { <-target.gate }()
	default:
		return
	}
	ctx, cancel := s.within(ctx, relistLimit)
	defer cancel()
	_ = s.list(ctx, target, used)
}

// Refresh connects to a server if need be, and lists its tools. Its state tells of a failure.
func (s *Servers) Refresh(ctx context.Context, name string) (api.MCPServer, error) {
	s.mu.Lock()
	target, err := s.find(name)
	s.mu.Unlock()
	if err != nil {
		return api.MCPServer{}, err
	}
	if used, err := s.ready(ctx, target, 0); err == nil {
		s.release(used)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view(target), nil
}
