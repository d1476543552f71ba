package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
)

// syncRemote learns from the host which threads live there, and returns its list.
func (e *Engine) syncRemote(ctx context.Context, l *link) ([]api.ThreadSummary, error) {
	if !l.paired().Scope.Covers(api.ScopeBrowser) {
		return nil, nil
	}
	version := e.remote.version()
	list, err := api.ThreadsList.Call(ctx, l, api.Empty{})
	if err != nil {
		return nil, err
	}
	live := map[string]bool{}
	for _, summary := range list.Threads {
		live[summary.ID] = isLiveThere(summary)
	}
	changed, overtaken := false, false
	for _, known := range e.remote.all() {
		if !live[known.ID] && !e.moves.involves(known.ID) {
			removed := e.remote.removeUnlisted(known.ID, &version)
			changed, overtaken = changed || removed, overtaken || !removed
		}
	}
	if overtaken = overtaken || e.remote.version() != version; overtaken {
		e.moves.tendSoon()
	}
	for _, summary := range list.Threads {
		if !overtaken && !e.remote.has(summary.ID) {
			changed = e.adopt(l, summary) || changed
		}
	}
	if changed {
		e.announceHost()
	}
	return list.Threads, nil
}

func isLiveThere(summary api.ThreadSummary) bool {
	return summary.Status != api.StatusMoved && summary.Place == "" && store.ValidID(summary.ID)
}

// adopt takes a host's word that a thread lives there, unless this engine's own copy may be the live one.
func (e *Engine) adopt(l *link, summary api.ThreadSummary) (adopted bool) {
	if !isLiveThere(summary) || e.moves.involves(summary.ID) {
		return false
	}
	_ = e.withLock(summary.ID, func(t *thread) error {
		if adopted = !t.mayBeLive() && (summary.Problem == nil || !e.exists(t.id)); adopted {
			e.remote.add(l, summary)
		}
		return nil
	})
	return adopted
}

// noteDeleted forgets a thread that was deleted on the host, with its sealed copy.
func (e *Engine) noteDeleted(l *link, id string) {
	if !e.remote.has(id) || l.ctx.Err() != nil {
		return
	}
	defer e.deleteTasks(id)
	_ = e.withLock(id, func(t *thread) error { // A copy that stays is listed, and can be deleted.
		if was, _ := e.remote.remove(id); !was {
			return nil
		}
		if !e.exists(id) {
			e.events.emit(api.Event{Thread: id, Type: api.EventDeleted})
		} else if !t.mayBeLive() {
			return t.delete()
		}
		return nil
	})
}

// tidyHost brings the list up to date. With missed, it also publishes each thread that has changed unheard.
func (e *Engine) tidyHost(ctx context.Context, l *link, missed bool) error {
	listed, err := e.syncRemote(ctx, l)
	for _, summary := range listed {
		known, lives := e.remote.get(summary.ID)
		switch summary.Place = api.PlaceHost; {
		case err != nil:
			return err
		case summary.Status == api.StatusMoved:
			err = e.deleteOrphan(ctx, l, summary.ID)
		case lives && missed && (known.summary != summary || summary.Status == api.StatusRunning):
			if err = e.showRemote(ctx, l, summary.ID); api.KindOf(err) == api.NotFound || api.KindOf(err) == api.Corrupt {
				err = nil
			}
		}
	}
	if missed && err == nil {
		e.announceHost()
	}
	return err
}

// deleteOrphan deletes the host's sealed copy of a thread that came here, and has been deleted here.
func (e *Engine) deleteOrphan(ctx context.Context, l *link, id string) error {
	if !store.ValidID(id) || e.exists(id) || e.moves.involves(id) {
		return nil
	}
	last, err := e.host.LastMove(id)
	if err != nil || last.Leaving || last.Open() || last.Peer != l.paired().Store || e.exists(id) {
		return err
	}
	if _, err = api.ThreadsDelete.Call(ctx, onceOn{l}, api.ThreadRef{Thread: id}); api.KindOf(err) != api.Unavailable {
		return nil
	}
	return err
}

func (e *Engine) showRemote(ctx context.Context, l *link, id string) error {
	before, _ := e.remote.get(id)
	state, err := api.ThreadsGet.Call(ctx, l, api.ThreadRef{Thread: id})
	if state.Place = api.PlaceHost; err == nil && state.ID == id && state.Status != api.StatusMoved {
		e.remote.showAnew(state, before)
	}
	return err
}

// withRemote puts the threads that live on the host in the place of their sealed copies. It never waits long for that host.
func (e *Engine) withRemote(ctx context.Context, own func() ([]api.ThreadSummary, error)) ([]api.ThreadSummary, error) {
	l := e.link.Load()
	if l == nil {
		return own()
	}
	fresh := map[string]api.ThreadSummary{}
	if l.describe().State == api.HostReachable {
		ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, quickProbe)
		defer cancel()
		listed, _ := e.syncRemote(ctx, l) // What was last seen stands in.
		for _, summary := range listed {
			summary.Place = api.PlaceHost
			fresh[summary.ID] = summary
		}
	}
	// A thread that comes back between the two reads is in both, and one that leaves is listed as sealed.
	there := e.remote.all()
	threads, err := own()
	host, elsewhere := l.describe(), map[string]bool{}
	for i, known := range there {
		if summary, seen := fresh[known.ID]; seen && summary.Status != api.StatusMoved {
			there[i] = summary
		}
		if elsewhere[known.ID] = true; host.Reason != "" {
			there[i].Problem = api.Errorf(api.Unavailable, "%s", host.Reason)
		}
	}
	return append(slices.DeleteFunc(threads, func(summary api.ThreadSummary) bool { return elsewhere[summary.ID] }), there...), err
}

// withRemoteHits takes the host's hits and this engine's in turn. While the host is away, the sealed copies are searched in its place.
func (e *Engine) withRemoteHits(ctx context.Context, params api.SearchParams, own []api.SearchHit, limit int) (hits []api.SearchHit) {
	l := e.link.Load()
	if l == nil || e.remote.isEmpty() || l.describe().State != api.HostReachable {
		return own
	}
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, quickProbe)
	defer cancel()
	found, err := api.ThreadsSearch.Call(ctx, l, params)
	if err != nil {
		return own
	}
	own = slices.DeleteFunc(own, func(hit api.SearchHit) bool { return e.remote.has(hit.Thread) })
	theirs := slices.DeleteFunc(found.Hits, func(hit api.SearchHit) bool { return !e.remote.has(hit.Thread) })
	for at := range max(len(own), len(theirs)) {
		for _, from := range [][]api.SearchHit{own, theirs} {
			if at < len(from) && len(hits) < limit {
				hits = append(hits, from[at])
			}
		}
	}
	return hits
}
