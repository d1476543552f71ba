// Package lease answers the runner's methods: it runs the commands of threads that live on a paired device.
package lease

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bobbin/companion/internal/sandbox"
	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Service has a method for each of the API's. Its lock comes after any other.
type Service struct {
	runner *sandbox.Runner
	// dir holds each workspace's note, and its content while that is kept.
	dir string

	mu         sync.Mutex
	leases     map[string]*lease
	workspaces map[string]*workspace
	// news is closed and replaced whenever a command has any.
	news   chan struct{}
	closed bool
}

const mostLeases = 512

// Open needs Bobbin's folder to be its caller's own.
func Open(dir string, runner *sandbox.Runner) *Service {
	s := &Service{runner: runner, dir: filepath.Join(dir, "runner"), leases: map[string]*lease{}, workspaces: map[string]*workspace{}, news: make(chan struct{})}
	const noteLife = 30 * 24 * time.Hour
	left, _ := os.ReadDir(s.dir) // There may be no such folder yet.
	for _, entry := range left {
		if info, err := entry.Info(); err == nil && (filepath.Ext(entry.Name()) != noteSuffix || time.Since(info.ModTime()) > noteLife) {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
	return s
}

// Shut ends every command, and refuses any other.
func (s *Service) Shut() {
	s.mu.Lock()
	s.closed = true
	leases := slices.Collect(maps.Values(s.leases))
	s.mu.Unlock()
	for _, l := range leases {
		l.end(false)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropIdleBeyond(0)
}

type deviceKey struct{}

// ForDevice marks a call as a device's. One device knows nothing of another's leases, files or content.
func ForDevice(ctx context.Context, device string) context.Context {
	return context.WithValue(ctx, deviceKey{}, device)
}

func deviceOf(ctx context.Context) string {
	device, _ := ctx.Value(deviceKey{}).(string)
	return device
}

// Get answers runner.get.
func (s *Service) Get(context.Context, api.Empty) (api.RunnerInfo, error) { return s.info(), nil }

func (s *Service) info() api.RunnerInfo {
	return api.RunnerInfo{Description: s.runner.Describe(), NoSandbox: s.runner.NoSandbox()}
}

// Open answers runner.open.
func (s *Service) Open(ctx context.Context, params api.LeaseParams) (api.Lease, error) {
	if min(len(params.Workspace), len(params.Attempt)) == 0 || max(len(params.Workspace), len(params.Attempt)) > api.MaxNameBytes {
		return api.Lease{}, api.Errorf(api.Invalid, "A lease needs a workspace and an attempt, of up to %d bytes each.", api.MaxNameBytes)
	}
	w := s.use(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q", deviceOf(ctx), params.Workspace))))
	defer s.release(w)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.admit(params); err != nil {
		return api.Lease{}, err
	}
	for _, other := range s.leasesOf(w) {
		if other.params.Epoch < params.Epoch {
			other.end(false)
		} else if other.params.Attempt == params.Attempt {
			return other.opened, nil
		}
	}
	files, err := s.runner.Copy(ctx, engine.Command{Thread: w.key})
	if err != nil {
		return api.Lease{}, api.Errorf(api.Unavailable, "The host has no room for the files: %w.", err)
	}
	l := newLease(s, w, deviceOf(ctx), params, files)
	l.opened = api.Lease{Lease: rand.Text(), Runner: s.info()}
	version, changed := files.State()
	l.opened.Version = version
	for _, path := range changed {
		l.opened.Changed = append(l.opened.Changed, []byte(path))
	}
	if err := s.add(l); err != nil {
		files.Close(true)
		return api.Lease{}, err
	}
	return l.opened, nil
}

func (s *Service) add(l *lease) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return api.Errorf(api.Unavailable, "The host is shutting down.")
	case len(s.leases) >= mostLeases:
		return api.Errorf(api.Limit, "The host is running %d commands for its devices, which is its limit. Wait for one to end.", mostLeases)
	}
	s.leases[l.opened.Lease] = l
	l.workspace.users++
	l.expiry = time.AfterFunc(leaseTime, func() { l.end(false) })
	return nil
}

func (s *Service) leasesOf(w *workspace) []*lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(s.leases)), func(l *lease) bool { return l.workspace != w })
}

const leaseTime = api.LeaseSeconds * time.Second

var errNoLease = api.Errorf(api.NotFound, "There is no such lease. It was closed or ran out, or the host has restarted.")

// with keeps a lease from running out during a call, and renews it after.
func (s *Service) with(ctx context.Context, ref api.LeaseRef, work func(*lease) error) error {
	s.mu.Lock()
	l := s.leases[ref.Lease]
	if l == nil || l.device != deviceOf(ctx) {
		s.mu.Unlock()
		return errNoLease
	}
	l.calls++
	l.expiry.Stop()
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.calls--; l.calls == 0 && s.leases[ref.Lease] == l {
			l.expiry.Reset(leaseTime)
		}
	}()
	return work(l)
}

// Close answers runner.close.
func (s *Service) Close(ctx context.Context, params api.LeaseClose) (api.Empty, error) {
	_ = s.with(ctx, params.LeaseRef, func(l *lease) error { // One that is gone is closed.
		l.end(params.Sound)
		return nil
	})
	return api.Empty{}, nil
}

func (s *Service) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.news)
	s.news = make(chan struct{})
}
