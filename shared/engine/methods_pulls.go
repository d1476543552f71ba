package engine

import (
	"context"
	"slices"
	"sync"

	"bobbin/shared/api"
)

func init() {
	handle(api.PullsStart, (*Engine).startPull)
	handle(api.PullsCancel, (*Engine).cancelPull)
	handle(api.PullsList, (*Engine).listPulls)
}

const (
	mostPulls = 16
	// pullMillis is how often a download's progress is published.
	pullMillis = 250
)

// pulls holds the downloads of this run, oldest first. Ollama keeps the parts, so none needs storing.
type pulls struct {
	mu  sync.Mutex
	all []*pull
}

type pull struct {
	api.Pull
	cancel    context.CancelFunc
	published int64
}

func (p *pulls) indexOf(ref api.ModelRef) int {
	return slices.IndexFunc(p.all, func(each *pull) bool { return each.ModelRef == ref })
}

func (e *Engine) startPull(_ context.Context, ref api.ModelRef) (api.Pull, error) {
	connection, err := e.checkModel(&ref)
	if err != nil {
		return api.Pull{}, err
	}
	if connection.Kind != api.KindOllama {
		return api.Pull{}, api.Errorf(api.Invalid, "Only a connection of the kind ollama can download a model, and %q is of the kind %s.", connection.ID, connection.Kind)
	}
	p := &e.pulls
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := p.indexOf(ref); at >= 0 && !p.all[at].Done {
		return p.all[at].Pull, nil
	}
	crowded := len(p.all) >= mostPulls
	p.all = slices.DeleteFunc(p.all, func(each *pull) bool { return each.Done && (crowded || each.ModelRef == ref) })
	if len(p.all) >= mostPulls {
		return api.Pull{}, api.Errorf(api.Limit, "%d models are already downloading. Wait for one, or cancel it.", mostPulls)
	}
	ctx, cancel := context.WithCancel(e.ctx)
	started := &pull{Pull: api.Pull{ModelRef: ref, Status: "starting"}, cancel: cancel}
	p.all = append(p.all, started)
	e.showPull(started)
	e.busy.Go(func() {
		defer cancel()
		e.runPull(ctx, connection, started)
	})
	return started.Pull, nil
}

func (e *Engine) runPull(ctx context.Context, connection api.Connection, p *pull) {
	update := func(change func() (show bool)) {
		e.pulls.mu.Lock()
		defer e.pulls.mu.Unlock()
		if !p.Done && change() {
			e.showPull(p)
		}
	}
	name := p.Model
	err := survive(func() error {
		return e.broker.Pull(ctx, connection, name, func(progress api.Pull) {
			update(func() bool {
				due := progress.Status != p.Status || e.now() >= p.published+pullMillis
				p.Pull = progress
				return due
			})
		})
	})
	if err == nil {
		_, _ = e.listed(ctx, connection, false) // So that a cached list has the model.
	}
	update(func() bool {
		if p.Done = true; err != nil {
			p.Error = api.AsError(err)
		}
		return true
	})
}

func (e *Engine) showPull(p *pull) {
	p.published = e.now()
	e.events.emit(api.Event{Type: api.EventPull, Pull: new(p.Pull)})
}

func (e *Engine) cancelPull(_ context.Context, ref api.ModelRef) (api.Empty, error) {
	p := &e.pulls
	p.mu.Lock()
	defer p.mu.Unlock()
	at := p.indexOf(ref)
	if at < 0 {
		return api.Empty{}, api.Errorf(api.NotFound, "The model %.80q is not being downloaded.", ref.Model)
	}
	if cancelled := p.all[at]; !cancelled.Done {
		cancelled.cancel()
		cancelled.Done, cancelled.Error = true, api.Errorf(api.Conflict, "The download was cancelled. Start it again to go on from there.")
		e.showPull(cancelled)
	}
	p.all = slices.Delete(p.all, at, at+1)
	return api.Empty{}, nil
}

func (e *Engine) listPulls(context.Context, api.Empty) (api.PullList, error) {
	e.pulls.mu.Lock()
	defer e.pulls.mu.Unlock()
	list := api.PullList{Pulls: []api.Pull{}}
	for _, each := range e.pulls.all {
		list.Pulls = append(list.Pulls, each.Pull)
	}
	return list, nil
}
