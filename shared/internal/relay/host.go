// Package relay carries page calls from a host to a paired browser, which the host cannot call.
//
// The host announces a call. The browser takes it, holds it while it works, and reports. A browser acts
// only on a call that it has taken, and a call is given to one taker. So a call that nobody took did nothing.
package relay

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

const (
	// beat is how often a call that is not taken is announced again.
	beat = time.Second
	// A call waits so many beats for its taker: few if no browser listens, as one may only be connecting again.
	absentBeats, presentBeats = 3, 20
	// lease is how long either side goes on without a word from the other.
	lease = 10 * time.Second
	// holdTime is how long the host keeps pages.hold open.
	holdTime = 3 * time.Second
	// longest leaves a slow link the time for the largest upload or download.
	longest = 5 * time.Minute
)

// looks are the tools that leave every page as it was, so that losing their result leaves nothing in doubt.
var looks = []string{"page_read", "page_screenshot", "page_log", "web_search", "preview", "read_pdf"}

var relayed = append([]string{"page_open", "page_act", "page_tabs", "page_handover"}, looks...)

// Host is the App port of a host. It keeps nothing that matters after a crash: the engine then finds an attempt with no receipt.
type Host struct {
	Clock    port.Clock
	Browsers port.Browsers
	// Announce tells the thread's browser of a call.
	Announce func(api.PageCallRef)

	mu    sync.Mutex
	calls map[api.PageCallRef]*pending
}

// pending is a call that the engine waits for. The Host's lock guards it.
type pending struct {
	call  port.AppCall
	taker string
	// silent counts the beats since the browser's last word.
	silent int
	report *transcript.Report
	// over is closed once nothing more can be taken or reported.
	over chan struct{}
}

// Tools implements port.App.
func (*Host) Tools() []string { return relayed }

// Fence implements port.App. A browser ends a call that this host does not know, and does so before it runs a newer epoch's.
func (*Host) Fence(context.Context, string, int64) error { return nil }

// Call implements port.App.
func (h *Host) Call(ctx context.Context, call port.AppCall) (transcript.Report, error) {
	ref, p := api.PageCallRef{Thread: call.Thread, Attempt: call.Attempt}, &pending{call: call, over: make(chan struct{})}
	h.mu.Lock()
	if h.calls == nil {
		h.calls = map[api.PageCallRef]*pending{}
	}
	h.calls[ref] = p
	h.mu.Unlock()

	h.Announce(ref)
	for range longest / beat {
		if !port.Pause(ctx, h.Clock, beat, p.over) || !h.worthWaiting(ref, p) {
			break
		}
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.end(ref)
	switch {
	case p.report != nil:
		return *p.report, nil
	case p.taker == "":
		return transcript.Reportf(transcript.OutcomeError,
			"Nothing was done: this tool runs in the user's browser, which is closed or cannot reach this computer. Go on without it, or say what you need it for."), nil
	case slices.Contains(looks, call.Name):
		return transcript.Reportf(transcript.OutcomeError, "The user's browser went away before it gave a result. Go on without it, or try again."), nil
	}
	return transcript.Report{}, errors.New("the user's browser went away")
}

func (h *Host) worthWaiting(ref api.PageCallRef, p *pending) bool {
	h.mu.Lock()
	p.silent++
	taken, silent := p.taker != "", p.silent
	h.mu.Unlock()
	if taken {
		return silent <= int(lease/beat)
	}
	if silent >= presentBeats || (silent >= absentBeats && !h.Browsers.Listens(ref.Thread)) {
		return false
	}
	h.Announce(ref)
	return true
}

func (h *Host) end(ref api.PageCallRef) {
	if p := h.calls[ref]; p != nil {
		delete(h.calls, ref)
		close(p.over)
	}
}

// claim finds a call for its first taker, with the lock held.
func (h *Host) claim(take api.PageTake) (*pending, error) {
	p := h.calls[take.PageCallRef]
	switch {
	case take.Taker == "":
		return nil, api.Errorf(api.Invalid, "The taker is empty. Give a random id.")
	case p == nil:
		return nil, api.Errorf(api.Conflict, "That call is over. Do nothing for it.")
	case p.taker != "" && p.taker != take.Taker:
		return nil, api.Errorf(api.Conflict, "That call has been taken before. Do nothing for it.")
	}
	p.taker, p.silent = take.Taker, 0
	return p, nil
}

// Take answers pages.take.
func (h *Host) Take(_ context.Context, take api.PageTake) (api.PageCall, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p, err := h.claim(take)
	if err != nil {
		return api.PageCall{}, err
	}
	call := api.PageCall{Epoch: p.call.Epoch, Tool: p.call.Name, Args: string(p.call.Args), Allowed: p.call.Approval != ""}
	if shared := p.call.Shared; shared != nil {
		call.Tab, call.Message = shared.Tab, shared.Message
	}
	return call, nil
}

// Hold answers pages.hold.
func (h *Host) Hold(ctx context.Context, take api.PageTake) (api.PageHold, error) {
	h.mu.Lock()
	p, err := h.claim(take)
	h.mu.Unlock()
	if api.KindOf(err) == api.Invalid {
		return api.PageHold{}, err
	}
	return api.PageHold{Wanted: p != nil && port.Pause(ctx, h.Clock, holdTime, p.over)}, nil
}

// Report answers pages.report.
func (h *Host) Report(_ context.Context, given api.PageReport) (api.Empty, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p, err := h.claim(given.PageTake)
	if err != nil {
		return api.Empty{}, err
	}
	if p.report = &given.Report; p.report.Question != nil {
		p.report.Question.Paired = true
	}
	h.end(given.PageCallRef)
	return api.Empty{}, nil
}
