package engine

import (
	"maps"
	"slices"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

// remoteThreads knows which threads live on the paired host, and how each was last seen.
// It is only a guide for calls: the seals decide where a thread is live, and syncRemote mends it.
//
// A change that comes with a link is dropped once that link is closed.
type remoteThreads struct {
	engine *Engine

	mu      sync.Mutex
	threads map[string]*remoteThread
	// changes counts arrivals and departures, so that a list which one has overtaken can be told.
	changes int64
}

type remoteThread struct {
	summary api.ThreadSummary
	// shown counts the states that were published.
	shown     int64
	questions []shownQuestion
}

// reset needs the lock, unless nothing runs yet.
func (r *remoteThreads) reset(stored []api.ThreadSummary) {
	r.threads = map[string]*remoteThread{}
	r.changes++
	for _, summary := range stored {
		r.threads[summary.ID] = &remoteThread{summary: summary}
	}
}

// pairWith stores a new pairing. With afresh, it is another host's.
func (r *remoteThreads) pairWith(pairing store.Pairing, afresh bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.engine.host.SetPairing(pairing, afresh)
	if err == nil && afresh {
		r.reset(nil)
	}
	return err
}

func (r *remoteThreads) has(id string) bool {
	_, found := r.get(id)
	return found
}

func (r *remoteThreads) get(id string) (remoteThread, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found := r.threads[id]; found != nil {
		return *found, true
	}
	return remoteThread{}, false
}

func (r *remoteThreads) isEmpty() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.threads) == 0
}

func (r *remoteThreads) version() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changes
}

func (r *remoteThreads) all() []api.ThreadSummary {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []api.ThreadSummary
	for _, id := range slices.Sorted(maps.Keys(r.threads)) {
		all = append(all, r.threads[id].summary)
	}
	return all
}

// add has a thread's calls forwarded from now on. If the disk does not take that, the next start learns it from the host.
func (r *remoteThreads) add(l *link, summary api.ThreadSummary) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.threads[summary.ID] == nil && l.ctx.Err() == nil {
		summary.Place = api.PlaceHost
		r.threads[summary.ID] = &remoteThread{summary: summary}
		r.changes++
		_ = r.engine.host.PutRemote(summary)
	}
}

// remove reports whether the thread was there. It is forgotten even if the disk fails.
func (r *remoteThreads) remove(id string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	was := r.threads[id] != nil
	delete(r.threads, id)
	r.changes++
	return was, r.engine.host.DeleteRemote(id)
}

// removeUnlisted is remove on the word of a list that was asked for at a version, which it keeps current.
func (r *remoteThreads) removeUnlisted(id string, version *int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changes != *version {
		return false
	}
	delete(r.threads, id)
	r.changes++
	*version++
	_ = r.engine.host.DeleteRemote(id) // The next start learns it from the host again.
	return true
}

// show publishes a state that the host has announced.
func (r *remoteThreads) show(l *link, state api.Thread) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.threads[state.ID]; known != nil && l.ctx.Err() == nil {
		r.publish(known, state)
	}
}

// showAnew publishes a thread whose events were missed, unless its state has been announced since it was asked for.
func (r *remoteThreads) showAnew(state api.Thread, before remoteThread) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.threads[state.ID]
	if known == nil {
		return
	}
	for _, changed := range []api.EventType{api.EventRewound, api.EventFiles, api.EventJobs} {
		r.engine.events.emit(api.Event{Thread: state.ID, Type: changed})
	}
	if known.shown == before.shown {
		r.publish(known, state)
	}
	if status := known.summary.Status; status != before.summary.Status {
		r.engine.events.emit(api.Event{Thread: state.ID, Type: api.EventStatus, Status: status})
	}
}

func (r *remoteThreads) publish(known *remoteThread, state api.Thread) {
	old := known.summary
	state.Place = api.PlaceHost
	known.summary = state.ThreadSummary
	known.shown++
	known.noteShown(state.Question)
	// What each step changes is not worth a flush.
	if old.Head, old.Updated = state.Head, state.Updated; old != known.summary {
		_ = r.engine.host.PutRemote(known.summary)
	}
	r.engine.events.emit(api.Event{Thread: state.ID, Type: api.EventThread, State: &state})
}

func (r *remoteThreads) relay(event api.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.threads[event.Thread] != nil {
		r.engine.events.emit(event)
	}
}
