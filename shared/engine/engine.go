// Package engine runs Bobbin's threads and answers API v1. A host gives it ports,
// and passes it calls; the same engine runs in a browser's worker and natively.
package engine

import (
	"context"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/hostrunner"
	"bobbin/shared/internal/mcp"
	"bobbin/shared/internal/pack"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// Engine is safe for concurrent use. Threads run at once; operations on one are serial.
//
// Locks are taken in this order: a task's, its parent's, then any other.
type Engine struct {
	ports     Ports
	broker    broker.Broker
	host      *store.Host
	catalog   *catalog
	packs     *pack.Library
	events    *events
	transfers *transfers
	scratch   scratch
	prunes    prunes
	pulls     pulls
	saved     savedScripts
	pages     pages
	agents    agents
	moves     *moves
	remote    *remoteThreads
	// mcp is nil without that port.
	mcp *mcp.Servers
	// link is the paired host, or nil. linking orders its changes, and hostOrder the events that tell of it.
	link               atomic.Pointer[link]
	linking, hostOrder sync.Mutex
	// stamps holds the calls of the engines that are paired with this one to their order.
	stamps  remote.Gate
	storeID string
	// hostRunner takes the commands that go to the paired host.
	hostRunner *hostrunner.Client
	// tools is every tool of Bobbin's that this host offers, and appTools those of the app.
	tools, appTools []transcript.ToolSpec

	// ctx ends when the engine closes.
	ctx    context.Context
	cancel context.CancelFunc
	// busy counts the calls and background work that Close waits for.
	busy sync.WaitGroup
	// recovered is closed once start-up has looked at every active thread.
	recovered chan struct{}

	// launching holds the ids of the tasks whose threads are being built, and visited whether each running task was wanted at its last visit.
	launching, visited sync.Map

	// settingsOrder keeps the settings events in the order of their commits.
	settingsOrder sync.Mutex

	mu      sync.Mutex
	threads map[string]*thread
	folders map[string]*linkedFolder
	// building holds the ids of threads whose files are not yet whole.
	building map[string]bool
	// uses counts the look-ups of threads.
	uses   int64
	closed bool
}

// Open starts an engine and resumes the threads that were at work. The listener,
// which may be nil, gets every event in order; it must neither block nor call the engine.
func Open(ports Ports, listener func(api.Event)) (*Engine, error) {
	if ports.Disk == nil || ports.HTTP == nil {
		return nil, api.Errorf(api.Invalid, "An engine needs the Disk and HTTP ports.")
	}
	if ports.Clock == nil {
		ports.Clock = port.SystemClock{}
	}
	if ports.Random == nil {
		ports.Random = rand.Reader
	}
	appTools, err := declare(ports.Tools)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		ports:     ports,
		scratch:   scratch{disk: ports.Disk},
		prunes:    prunes{counts: map[string]int{}},
		appTools:  appTools,
		recovered: make(chan struct{}),
		threads:   map[string]*thread{},
		building:  map[string]bool{},
	}
	if ports.App == nil && ports.Browsers != nil {
		e.relayPages()
		e.relayAgents()
	}
	e.broker, e.tools = broker.Broker{HTTP: ports.HTTP, App: e.ports.App, Clock: ports.Clock}, offeredTools(e.ports)
	e.catalog, e.transfers, e.remote = newCatalog(e), newTransfers(e), &remoteThreads{engine: e}
	e.saved.Engine, e.saved.held = e, map[string]string{}
	stream, err := e.newID()
	if err != nil {
		return nil, err
	}
	if e.packs, err = pack.OpenLibrary(ports.Disk); err != nil {
		return nil, err
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	work, moving, err := e.openHost()
	if errors.Is(err, store.ErrHostDamaged) {
		work, moving, err = e.openHost()
	}
	if err != nil {
		e.cancel()
		return nil, errors.Join(err, e.packs.Close())
	}
	e.hostRunner = newHostRunner(e)
	e.events = &events{stream: stream, listener: listener}
	e.events.emit(api.Event{Type: api.EventReady})
	e.openListed(work)
	e.busy.Go(func() {
		if e.resume(work); moving {
			e.moves.tendSoon()
		}
		e.moves.tend()
	})
	e.busy.Go(func() {
		<-e.recovered
		e.saved.onTimer()
	})
	e.watchLink()
	return e, nil
}

// Close cuts off the effects under way, whose outcome is then unknown, and closes every store.
func (e *Engine) Close() error {
	e.mu.Lock()
	already := e.closed
	e.closed = true
	e.mu.Unlock()
	if already {
		return nil
	}
	e.cancel()
	e.transfers.closeAll()
	e.busy.Wait()
	if e.mcp != nil {
		e.mcp.Close()
	}
	var errs []error
	for _, t := range e.openThreads() {
		t.mu.Lock()
		errs = append(errs, t.release())
		t.mu.Unlock()
	}
	return errors.Join(append(errs, e.catalog.close(), e.packs.Close(), e.host.Close())...)
}

// enter registers work that Close must wait for. If it reports true, call e.busy.Done.
func (e *Engine) enter() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.busy.Add(1)
	}
	return !e.closed
}

func (e *Engine) now() int64 { return e.ports.Clock.Now().UnixMilli() }

func (e *Engine) newID() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var random [10]byte
	if _, err := io.ReadFull(e.ports.Random, random[:]); err != nil {
		return "", api.Errorf(api.Unavailable, "The host gave no random bytes: %w.", err)
	}
	return strings.ToLower(base32.StdEncoding.EncodeToString(random[:])), nil
}
