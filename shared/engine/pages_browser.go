package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/relay"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// hearPageCall sets about a call that the host has announced, unless that is under way.
func (e *Engine) hearPageCall(l *link, ref api.PageCallRef) {
	if !e.remote.has(ref.Thread) || len(ref.Attempt) > api.MaxNameBytes {
		return
	}
	if _, underway := e.pages.errands.LoadOrStore(ref, true); underway {
		return
	}
	e.busy.Go(func() {
		defer e.pages.errands.Delete(ref)
		taker, err := e.newID()
		if err != nil || !e.lendsPagesTo(l, ref.Thread) {
			return
		}
		errand := relay.Errand{
			Host: l, Clock: e.ports.Clock, Take: api.PageTake{PageCallRef: ref, Taker: taker},
			Perform: func(ctx context.Context, call api.PageCall) transcript.Report { return e.performFor(ctx, ref, call) },
		}
		// After a panic, the host finds the outcome unknown.
		_ = survive(func() error {
			errand.Run(l.ctx)
			return nil
		})
	})
}

// lendsPagesTo leaves out the threads of other browsers, which a full token is shown too.
func (e *Engine) lendsPagesTo(l *link, thread string) bool {
	if l.paired().Scope != api.ScopeFull {
		return true
	}
	last, _ := e.host.LastMove(api.RootOf(thread)) // The host announces the call again.
	return last.Leaving
}

// performFor runs a host's call as one of this browser's own, and keeps the question that it may put.
func (e *Engine) performFor(ctx context.Context, ref api.PageCallRef, given api.PageCall) transcript.Report {
	notDone := func(err error) transcript.Report {
		return transcript.Reportf(transcript.OutcomeError, "Nothing was done in the user's browser: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	call, err := e.ownCall(ref, given)
	if err == nil {
		err = e.ports.App.Fence(ctx, call.Thread, call.Epoch)
	}
	if err != nil {
		return notDone(err)
	}
	report, err := e.ports.App.Call(ctx, call)
	if err != nil {
		return transcript.Reportf(transcript.OutcomeUnknown, "The call was cut off in the user's browser, so it may or may not have taken effect.")
	}
	if asked := report.Question; asked != nil {
		token := asked.Token
		asked.ID, asked.Token, asked.Paired = "", ref.Attempt, true
		if err := e.host.ChangeLeave(ref.Thread, func(leave *store.Leave) { leave.Asked, leave.Token, leave.Allowed = asked, token, false }); err != nil {
			return notDone(err)
		}
	}
	return report
}

// ownCall takes from the host only what a model may choose. All that is authority comes from this browser's records.
func (e *Engine) ownCall(ref api.PageCallRef, given api.PageCall) (call AppCall, err error) {
	if e.ports.App == nil || !slices.Contains(e.ports.App.Tools(), given.Tool) {
		return call, api.Errorf(api.Invalid, "it has no tool %.64q", given.Tool)
	}
	call = AppCall{Thread: ref.Thread, Attempt: ref.Attempt, Epoch: given.Epoch, Name: given.Tool, Hosts: e.hostOrigins()}
	if call.Args, err = tools.Recheck(given.Tool, json.RawMessage(given.Args)); err != nil {
		return call, err
	}
	if given.Message != 0 {
		call.Shared = &SharedTab{Tab: given.Tab, Message: given.Message}
	}
	leave, err := e.spendLeave(ref.Thread)
	if given.Allowed && leave.Allowed {
		call.Approval = leave.Token
	}
	call.Sites = withSites(e.sealedSites(api.RootOf(ref.Thread)), leave.Sites)
	for above, _ := api.ParentOf(ref.Thread); above != "" && err == nil; above, _ = api.ParentOf(above) {
		leave, err = e.host.Leave(above)
		call.Sites = withSites(call.Sites, leave.Sites)
	}
	return call, err
}

// sealedSites are those that were named before the thread left. One that began on the host has none.
func (e *Engine) sealedSites(id string) (sites []string) {
	_ = e.withThread(id, func(t *thread) error { // Without them, the user is asked.
		at, err := t.store.Position()
		sites = at.Info.Sites
		return err
	})
	return sites
}

// hostOrigins are those of the paired host's own pages, where a thread could approve its own pairing or commands.
func (e *Engine) hostOrigins() []string {
	l := e.link.Load()
	if l == nil {
		return nil
	}
	pairing := l.paired()
	return withOnce(pairing.Origins, pairing.URL)
}
