package lease

import (
	"context"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// lease is a copy of a workspace, and the one command that may run on it.
type lease struct {
	service   *Service
	workspace *workspace
	device    string
	params    api.LeaseParams
	opened    api.Lease
	// life ends with the lease, and running also at a stop.
	life, running context.Context
	expire, stop  context.CancelFunc
	output        output
	input         chan engine.TerminalInput
	ending        sync.Once

	// mu guards the copy, which is nil once it is given back, and what follows.
	mu    sync.Mutex
	files engine.Copy
	// exited is nil until the start.
	exited   chan struct{}
	terminal bool
	// spoilt means that a call failed halfway, and scanned that all which the command changed has been found.
	spoilt, scanned bool
	// unread is the changes that the device has yet to get.
	unread   []api.LeaseEntry
	updates  steps[api.Lacking]
	listings steps[api.LeaseChanges]

	// typing guards inputs apart from the rest, as keys must not wait for files.
	typing sync.Mutex
	inputs steps[api.Empty]

	// The service's lock guards these.
	calls  int
	expiry *time.Timer
}

func newLease(s *Service, w *workspace, device string, params api.LeaseParams, files engine.Copy) *lease {
	const mostUnread = 64
	l := &lease{service: s, workspace: w, device: device, params: params, files: files, input: make(chan engine.TerminalInput, mostUnread)}
	l.life, l.expire = context.WithCancel(context.Background())
	l.running, l.stop = context.WithCancel(l.life)
	l.output = output{life: l.life, announce: s.announce, room: make(chan struct{}, 1)}
	return l
}

// end returns once nothing of the command runs.
func (l *lease) end(sound bool) {
	l.ending.Do(func() {
		stopped := l.running.Err() != nil
		l.expire()
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.exited != nil {
			<-l.exited
		}
		l.files.Close(sound && !stopped && !l.spoilt && l.scanned && len(l.unread) == 0)
		l.files = nil
		s := l.service
		s.mu.Lock()
		delete(s.leases, l.opened.Lease)
		l.expiry.Stop()
		s.mu.Unlock()
		s.release(l.workspace)
		s.announce()
	})
}

// withFiles holds the lease's copy for a call.
func (s *Service) withFiles(ctx context.Context, ref api.LeaseRef, work func(*lease) error) error {
	return s.with(ctx, ref, func(l *lease) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.life.Err() != nil {
			return errNoLease
		}
		return work(l)
	})
}

// steps holds the calls of one method to their order, and the last one's answer.
type steps[R any] struct {
	last   int64
	result R
	err    error
}

func (s *steps[R]) take(step int64, work func() (R, error)) (none R, _ error) {
	switch {
	case step < 1:
		return none, api.Errorf(api.Invalid, "Steps count from 1.")
	case step < s.last:
		return none, api.Errorf(api.Conflict, "A later step has been taken, so this one is not.")
	case step > s.last:
		s.last = step
		s.result, s.err = work()
	}
	return s.result, s.err
}
