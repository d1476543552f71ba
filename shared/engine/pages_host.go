package engine

import (
	"context"
	"slices"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/relay"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.PagesTake, relayed((*relay.Host).Take))
	handle(api.PagesHold, relayed((*relay.Host).Hold))
	handle(api.PagesReport, relayed((*relay.Host).Report))
	handle(api.PagesAllow, (*Engine).allowPaired)
}

// pages is the engine's part in the page calls between a host and a browser.
type pages struct {
	// relay is set on a host, and unpaired then holds the tools of the threads that are no browser's.
	relay    *relay.Host
	unpaired []transcript.ToolSpec
	// errands holds, in a browser, the host's calls that it is at work on.
	errands sync.Map
}

// relayPages makes the paired browsers the App of a host.
func (e *Engine) relayPages() {
	e.pages.relay = &relay.Host{Clock: e.ports.Clock, Browsers: e.ports.Browsers, Announce: func(call api.PageCallRef) {
		e.events.emit(api.Event{Type: api.EventPage, Thread: call.Thread, Source: call.Attempt})
	}}
	e.ports.App, e.pages.unpaired = e.pages.relay, tools.Offered(nil, e.ports.Runner, e.ports.Modules)
}

var errNoRelay = api.Errorf(api.Conflict, "This engine has no page calls for a browser. Only `bobbin serve` does.")

func relayed[P, R any](run func(*relay.Host, context.Context, P) (R, error)) func(*Engine, context.Context, P) (R, error) {
	return func(e *Engine, ctx context.Context, params P) (none R, err error) {
		if e.pages.relay == nil {
			return none, errNoRelay
		}
		return run(e.pages.relay, ctx, params)
	}
}

func (e *Engine) allowPaired(_ context.Context, ref api.QuestionRef) (api.Thread, error) {
	if e.pages.relay == nil {
		return api.Thread{}, errNoRelay
	}
	answer := turn.Answer{Question: ref.Question, Allow: true}
	return e.changeThread(ref.Thread, func(c *change) error {
		if err := answer.Check(c.At.State); err != nil {
			return asConflict(err)
		} else if !c.At.State.Question.Paired {
			return api.Errorf(api.Invalid, "That question is not about a browser's pages. Answer it with turn.answer.")
		}
		return c.observe(answer)
	})
}

// isPaired reports whether the thread's page tools are a paired browser's.
func (e *Engine) isPaired(thread string) bool {
	return e.pages.relay != nil && e.isBrowsers(thread)
}

// isBrowsers reports whether a browser made the thread here or moved it here, whether or not it can reach it now.
func (e *Engine) isBrowsers(thread string) bool {
	owns := e.ports.BrowserOwns
	if e.ports.Browsers != nil {
		owns = e.ports.Browsers.Owns
	}
	if thread = api.RootOf(thread); owns != nil && owns(thread) {
		return true
	}
	last, _ := e.host.LastMove(thread) // A store that fails here fails the step too.
	return last.ID != "" && last.Peer == ""
}

func (e *Engine) appOf(thread string) App {
	if e.pages.relay != nil && !e.isPaired(thread) {
		return nil
	}
	return e.ports.App
}

func (e *Engine) toolsOf(thread string) []transcript.ToolSpec {
	offered := e.tools
	if e.pages.relay != nil && !e.isPaired(thread) {
		offered = e.pages.unpaired
	}
	if offered = slices.Concat(offered, e.appTools); api.TaskDepth(thread) >= api.MaxTaskDepth {
		return without(offered, tools.Task.Spec)
	}
	return offered
}

// mayReadTabs says whether the model is told what a shared tab shows. A paired browser has already left out what it must.
func (e *Engine) mayReadTabs(thread string) (bool, error) {
	settings, err := e.host.Settings()
	return settings.PageRead || e.isPaired(thread), err
}
