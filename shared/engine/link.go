package engine

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
)

const (
	// A host that is thought to be away gets quickProbe to answer, and any other slowProbe.
	quickProbe, slowProbe = 2 * time.Second, 6 * time.Second
	// While a call waits, the host is probed this often.
	probeInterval = 4 * time.Second
	// A host that is away is tried again after leastRedial, which doubles up to mostRedial.
	leastRedial, mostRedial = 250 * time.Millisecond, 8 * time.Second
	// A token that is refused, or has no events, is tried this seldom.
	pollInterval = 30 * time.Second
)

// link is the engine's tie to its paired host. As an api.Caller it sends each call once. An
// error of its own is a *remote.OutageError, which wraps ErrNotSent if the call had no effect.
type link struct {
	engine  *Engine
	client  remote.Client
	stamper *remote.Stamper
	// ctx ends with the pairing, and ended is closed once nothing more is heard of it.
	ctx    context.Context
	cancel context.CancelFunc
	ended  chan struct{}
	redial chan struct{}

	// saving orders the writes of the pairing.
	saving sync.Mutex

	mu             sync.Mutex
	pairing, saved store.Pairing
	state          api.HostState
	reason         string
	// stream names the host's latest start. While that is in doubt, a call first asks for it.
	inDoubt  bool
	doubts   int64
	stream   string
	probedAt int64
	// session ends, and every call with it, when the host does not answer a probe.
	session    context.Context
	endSession context.CancelFunc
}

func (e *Engine) newLink(pairing store.Pairing) *link {
	// Each start has room for 2^26 calls, even if the clock has gone back.
	pairing.Started = max(pairing.Started+1<<10, e.now())
	l := &link{
		engine: e, client: e.clientOf(pairing.URL), stamper: remote.NewStamper(e.storeID, pairing.Started<<16),
		pairing: pairing, state: api.HostConnecting, ended: make(chan struct{}), redial: make(chan struct{}, 1),
	}
	l.ctx, l.cancel = context.WithCancel(e.ctx)
	l.session, l.endSession = context.WithCancel(l.ctx)
	return l
}

func (e *Engine) clientOf(origin string) remote.Client {
	return remote.Client{HTTP: e.ports.HTTP, Clock: e.ports.Clock, Origin: origin}
}

// Call implements api.Caller, for methods that do no harm if the network delivers them twice.
func (l *link) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return l.send(ctx, false, method, params)
}

// send with once has the host take the call at most once, and never after a later one.
func (l *link) send(ctx context.Context, once bool, method string, params json.RawMessage) (json.RawMessage, error) {
	l.mu.Lock()
	inDoubt := l.state != api.HostReachable || l.inDoubt
	l.mu.Unlock()
	if inDoubt {
		if err := l.probe(ctx); err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	stamp, done := l.stamper.Stamp(l.stream, once)
	session := l.session
	l.mu.Unlock()
	defer done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(session, cancel)()
	go func() {
		for l.engine.sleep(ctx, probeInterval, nil) {
			if l.isProbeDue() {
				_ = l.probe(ctx) // A failure ends the session.
			}
		}
	}()
	result, err := l.client.Call(ctx, stamp, method, params)
	if outage, is := errors.AsType[*remote.OutageError](err); is && ctx.Err() == nil && errors.Is(err, ErrNotSent) {
		l.setState(outage.State, outage.Error())
	} else if api.KindOf(err) == api.Unavailable && ctx.Err() == nil {
		l.doubt()
	}
	return result, err
}

// isProbeDue lets the calls that wait share one probe.
func (l *link) isProbeDue() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.engine.now()
	due := now-l.probedAt >= probeInterval.Milliseconds() || now < l.probedAt
	if due {
		l.probedAt = now
	}
	return due
}

// doubt has the next call first find out whether the host is there, and has restarted.
func (l *link) doubt() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inDoubt = true
	l.doubts++
}

// probe asks the host who it is, and notes whether it answers.
func (l *link) probe(ctx context.Context) error {
	l.mu.Lock()
	patience, doubts := slowProbe, l.doubts
	if l.state == api.HostAway {
		patience = quickProbe
	}
	l.mu.Unlock()
	meta, err := l.engine.askMeta(ctx, l.client, patience)
	if outage, failed := errors.AsType[*remote.OutageError](err); failed || err != nil {
		if !failed {
			outage = l.client.Outage(ErrNotSent)
		}
		if ctx.Err() == nil {
			l.setState(outage.State, err.Error())
			l.cutCalls(outage.State)
		}
		return outage
	}
	l.learn(meta, doubts)
	_ = l.save() // The next probe tries again.
	l.setState(api.HostReachable, "")
	return nil
}

func (e *Engine) askMeta(ctx context.Context, client remote.Client, patience time.Duration) (meta api.Meta, err error) {
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, patience)
	defer cancel()
	encoded, err := client.Call(ctx, "", api.MetaGet.Name, json.RawMessage("{}"))
	if outage, is := errors.AsType[*remote.OutageError](err); is && outage.State == api.HostAway {
		return meta, client.Outage(ErrNotSent)
	} else if err != nil {
		return meta, err
	}
	if json.Unmarshal(encoded, &meta) != nil || meta.API != 1 || meta.Store == "" || !store.ValidID(meta.Stream) {
		return meta, api.Errorf(api.Invalid, "What answers at %s is not a Bobbin host that this version can use. Update both.", client.Origin)
	}
	return meta, nil
}

// learn takes in the answer to a probe. One that was sent before the latest doubt may be from an earlier start.
func (l *link) learn(meta api.Meta, doubts int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := doubts == l.doubts
	if !fresh && !l.inDoubt {
		return
	}
	l.stream, l.inDoubt = meta.Stream, !fresh
	p := &l.pairing
	p.Store, p.Scope, p.Version, p.Capabilities = meta.Store, meta.Scope, meta.Version, meta.Capabilities
	p.Origins = meta.Origins
}

func (l *link) save() error {
	l.saving.Lock()
	defer l.saving.Unlock()
	pairing := l.paired()
	if l.ctx.Err() != nil || reflect.DeepEqual(pairing, l.saved) {
		return nil
	}
	err := l.engine.host.SetPairing(pairing, false)
	if err == nil {
		l.saved = pairing
	}
	return err
}

func (l *link) paired() store.Pairing {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairing
}

// cutCalls ends the calls to a host that has fallen silent. One that refuses the token still answers those that it has taken.
func (l *link) cutCalls(state api.HostState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if state == api.HostAway {
		l.endSession()
		l.session, l.endSession = context.WithCancel(l.ctx)
	}
}

func (l *link) setState(state api.HostState, reason string) {
	l.mu.Lock()
	changed := l.state != state
	l.state, l.reason = state, reason
	l.mu.Unlock()
	if !changed || l.ctx.Err() != nil {
		return
	}
	l.engine.announceHost()
	if state == api.HostReachable {
		poke(l.redial)
		l.engine.moves.tendSoon()
	}
}

func (l *link) describe() api.Host {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.pairing
	return api.Host{State: l.state, Reason: l.reason, URL: p.URL, Scope: p.Scope, Version: p.Version, Capabilities: p.Capabilities}
}

// watch follows the host's events for as long as it is paired.
func (l *link) watch() {
	defer close(l.ended)
	e := l.engine
	for delay := leastRedial; l.ctx.Err() == nil; delay = min(2*delay, mostRedial) {
		wait := delay
		switch err := l.probe(l.ctx); {
		case err == nil && l.paired().Scope.Covers(api.ScopeBrowser):
			began := e.now()
			l.follow()
			if l.doubt(); e.now()-began > mostRedial.Milliseconds() {
				wait, delay = 0, leastRedial
			}
		case err == nil, api.KindOf(err) != api.Unavailable:
			wait = pollInterval
		}
		e.sleep(l.ctx, wait, l.redial)
	}
}

func (l *link) follow() {
	l.mu.Lock()
	session := l.session
	l.mu.Unlock()
	l.client.Follow(session, func(event api.Event) { l.engine.hear(l, event) }, func() {
		l.doubt() // The stream may be from a later start than the probe.
		l.engine.moves.catchUpSoon()
	})
}

// close returns once the link can change nothing more.
func (l *link) close() {
	l.cancel()
	<-l.ended
	l.saving.Lock()
	defer l.saving.Unlock()
	l.saved = store.Pairing{}
}
