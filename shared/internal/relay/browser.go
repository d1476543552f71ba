package relay

import (
	"context"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Errand is a browser's work on one call that its host has announced.
type Errand struct {
	Host  api.Caller
	Clock port.Clock
	Take  api.PageTake
	// Perform runs the call. Its context ends when the host no longer wants it, or has been silent for too long.
	Perform func(context.Context, api.PageCall) transcript.Report
}

// Run performs the call at most once. Every request that it makes can be repeated.
func (e Errand) Run(ctx context.Context) {
	var holding sync.WaitGroup
	defer holding.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// It starts first, as a call with a large upload takes long to arrive.
	holding.Go(func() { e.hold(ctx, cancel) })

	call, err := persist(ctx, e, api.PagesTake, e.Take)
	if kind := api.KindOf(err); kind == api.Conflict || ctx.Err() != nil {
		return
	}
	report := transcript.Reportf(transcript.OutcomeError, "Nothing was done, as the user's browser could not fetch the call (%v).", err)
	if err == nil {
		report = e.Perform(ctx, call)
	}
	_, _ = persist(ctx, e, api.PagesReport, api.PageReport{PageTake: e.Take, Report: report}) // A host that gets none says so itself.
}

func (e Errand) hold(ctx context.Context, end func()) {
	defer end()
	for wanted := true; wanted; {
		stop := e.Clock.AfterFunc(lease, end)
		held, err := persist(ctx, e, api.PagesHold, e.Take)
		stop()
		wanted = err == nil && held.Wanted
	}
}

// persist repeats a request for as long as the host cannot be reached.
func persist[P, R any](ctx context.Context, e Errand, method api.Method[P, R], params P) (R, error) {
	for {
		result, err := method.Call(ctx, e.Host, params)
		if api.KindOf(err) != api.Unavailable || !port.Pause(ctx, e.Clock, beat/4, nil) {
			return result, err
		}
	}
}
