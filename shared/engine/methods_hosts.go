package engine

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.HostsFind, (*Engine).findHost)
	handle(api.HostsAttach, (*Engine).attachHost)
	handle(api.HostsGet, (*Engine).getHost)
	handle(api.HostsRefresh, (*Engine).refreshHost)
	handle(api.HostsDisconnect, (*Engine).disconnectHost)
	handle(api.HostsCopyConnection, (*Engine).copyConnection)
}

var errNoHost = api.Errorf(api.Unavailable, "No host is connected. Start `bobbin serve` on your computer, and connect to it.")

// pairedHost is the paired host, whether or not it answers now.
func (e *Engine) pairedHost() (*link, error) {
	if l := e.link.Load(); l != nil {
		return l, nil
	}
	return nil, errNoHost
}

// openLink takes up the pairing that is stored, and asks the host nothing yet.
func (e *Engine) openLink() (err error) {
	if e.storeID, err = e.host.ID(); err != nil {
		return err
	}
	pairing, threads, err := e.host.Pairing()
	e.remote.reset(threads)
	if err == nil && pairing.URL != "" {
		e.link.Store(e.newLink(pairing))
	}
	return err
}

func (e *Engine) watchLink() {
	if l := e.link.Load(); l != nil && e.ports.Paused {
		close(l.ended)
	} else if l != nil {
		e.busy.Go(l.watch)
	}
}

func (e *Engine) findHost(ctx context.Context, address api.HostAddress) (api.HostAddress, error) {
	origin, err := remote.Origin(address.URL)
	if err != nil {
		return address, err
	}
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, slowProbe)
	defer cancel()
	return api.HostAddress{URL: origin}, e.clientOf(origin).Find(ctx)
}

func (e *Engine) attachHost(ctx context.Context, address api.HostAddress) (api.Host, error) {
	origin, err := remote.Origin(address.URL)
	if err != nil {
		return api.Host{}, err
	}
	meta, err := e.askMeta(ctx, e.clientOf(origin), slowProbe)
	if err != nil {
		return api.Host{}, err
	}
	if meta.Store == e.storeID {
		return api.Host{}, api.Errorf(api.Invalid, "%s is this engine itself. Give another host's address.", origin)
	}
	if err := e.replaceLink(store.Pairing{URL: origin, Store: meta.Store, Scope: meta.Scope, Version: meta.Version, Capabilities: meta.Capabilities}); err != nil {
		return api.Host{}, err
	}
	return e.refreshHost(ctx, api.Empty{})
}

// replaceLink pairs with a host, or with the zero value with none.
func (e *Engine) replaceLink(next store.Pairing) error {
	e.linking.Lock()
	defer e.linking.Unlock()
	var old store.Pairing
	l := e.link.Load()
	if l == nil || l.paired().Store != next.Store {
		if err := e.shutOutAgents(); err != nil {
			return err
		}
	}
	if l != nil {
		l.close()
		old = l.paired()
	}
	next.Started = old.Started
	err := e.remote.pairWith(next, next.Store != old.Store)
	if err != nil {
		next = old
	}
	if e.link.Store(nil); next.URL != "" {
		e.link.Store(e.newLink(next))
	}
	e.moves.forgetPending()
	e.announceHost()
	e.watchLink()
	return err
}

func (e *Engine) getHost(context.Context, api.Empty) (api.Host, error) { return e.describeHost(), nil }

func (e *Engine) describeHost() api.Host {
	host := api.Host{State: api.HostNone}
	if l := e.link.Load(); l != nil {
		host = l.describe()
	}
	host.Threads, host.Moves = len(e.remote.all()), e.moves.underway()
	return host
}

func (e *Engine) announceHost() {
	e.hostOrder.Lock()
	defer e.hostOrder.Unlock()
	e.events.emit(api.Event{Type: api.EventHost, Host: new(e.describeHost())})
}

func (e *Engine) refreshHost(ctx context.Context, _ api.Empty) (api.Host, error) {
	if l := e.link.Load(); l != nil && l.probe(ctx) == nil {
		_, _ = e.syncRemote(ctx, l) // The state tells of a failure.
	}
	return e.describeHost(), nil
}

func (e *Engine) disconnectHost(context.Context, api.Empty) (api.Host, error) {
	err := e.replaceLink(store.Pairing{})
	return e.describeHost(), err
}

// copyConnection leaves the key to the host's adapter, which sends it next.
func (e *Engine) copyConnection(ctx context.Context, ref api.ConnectionRef) (api.Empty, error) {
	connection, err := e.host.Connection(ref.Connection)
	if err != nil {
		return api.Empty{}, err
	}
	l, err := e.pairedHost()
	if err == nil {
		_, err = api.ConnectionsPut.Call(ctx, onceOn{l}, connection)
	}
	return api.Empty{}, err
}
