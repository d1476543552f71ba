package relay_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/relay"
	"bobbin/shared/transcript"
)

// link is a host and a browser, with a network between them.
type link struct {
	relay.Host
	// heard is how many times the browser hears each announcement.
	heard int
	// fault says of each request whether it is lost, and whether its answer is.
	fault func(method string) (request, answer bool)
	// work is how long the browser needs for a call.
	work time.Duration

	acted, stopped atomic.Int32
	errands        sync.WaitGroup
}

func (*link) Owns(string) bool      { return true }
func (l *link) Listens(string) bool { return l.heard > 0 }

func (l *link) run(ctx context.Context, tool string) (transcript.Report, error) {
	l.Clock, l.Browsers = port.SystemClock{}, l
	l.Announce = func(call api.PageCallRef) {
		for range l.heard {
			errand := relay.Errand{Host: network{l}, Clock: l.Clock, Take: api.PageTake{PageCallRef: call, Taker: rand.Text()}, Perform: l.perform}
			l.errands.Go(func() { errand.Run(context.WithoutCancel(ctx)) })
		}
	}
	return l.Call(ctx, port.AppCall{Thread: "t", Attempt: "t-1-1", Name: tool})
}

func (l *link) perform(ctx context.Context, _ api.PageCall) transcript.Report {
	l.acted.Add(1)
	select {
	case <-time.After(l.work):
	case <-ctx.Done():
		l.stopped.Add(1)
	}
	return transcript.Reportf(transcript.OutcomeOK, "Done.")
}

type network struct{ *link }

func (n network) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	var given api.PageReport
	var result any
	lostRequest, lostAnswer, cut := false, false, api.Errorf(api.Unavailable, "cut")
	if n.fault != nil {
		lostRequest, lostAnswer = n.fault(method)
	}
	err := json.Unmarshal(params, &given)
	switch {
	case err != nil, lostRequest:
		return nil, cut
	case method == api.PagesTake.Name:
		result, err = n.Take(ctx, given.PageTake)
	case method == api.PagesHold.Name:
		result, err = n.Hold(ctx, given.PageTake)
	default:
		result, err = n.Report(ctx, given)
	}
	if lostAnswer {
		return nil, cut
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func firstAnswersLost() func(string) (bool, bool) {
	var seen sync.Map
	return func(method string) (bool, bool) {
		_, again := seen.LoadOrStore(method, true)
		return false, !again
	}
}

func cutAfterTheTake(method string) (bool, bool) { return method != api.PagesTake.Name, false }

func TestACallActsAtMostOnceAndIsReportedTruly(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		link           *link
		tool           string
		stopAfter      time.Duration
		says           string
		acted, stopped int32
		within         time.Duration
	}{
		"plain":            {link: &link{heard: 1}, says: "ok Done.", acted: 1},
		"announced thrice": {link: &link{heard: 3, work: 2 * s}, says: "ok Done.", acted: 1, within: 2 * s},
		"answers lost":     {link: &link{heard: 2, work: s, fault: firstAnswersLost()}, says: "ok Done.", acted: 1, within: 2 * s},
		"slow":             {link: &link{heard: 1, work: 27 * s}, says: "ok Done.", acted: 1, within: 27 * s},
		"browser closed":   {link: &link{}, says: "error Nothing was done", within: 3 * s},
		"browser deaf": {
			link: &link{heard: 1, fault: func(string) (bool, bool) { return true, false }}, says: "error Nothing was done", within: 20 * s,
		},
		"cut in an action": {link: &link{heard: 1, work: 20 * s, fault: cutAfterTheTake}, says: "unknown", acted: 1, stopped: 1, within: 11 * s},
		"cut in a read": {
			link: &link{heard: 1, work: 20 * s, fault: cutAfterTheTake}, tool: "page_read", says: "error The user's browser went away", acted: 1, stopped: 1, within: 11 * s,
		},
		"stopped": {link: &link{heard: 1, work: 2 * s}, stopAfter: s / 2, says: "unknown", acted: 1, stopped: 1, within: s / 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if c.stopAfter > 0 {
					time.AfterFunc(c.stopAfter, cancel)
				}
				began, tool := time.Now(), "page_act"
				if c.tool != "" {
					tool = c.tool
				}
				report, err := c.link.run(ctx, tool)
				said, took := string(report.Outcome)+" "+report.Text, time.Since(began)
				if err != nil {
					said = "unknown"
				}
				c.link.errands.Wait()
				if acted, stopped := c.link.acted.Load(), c.link.stopped.Load(); !strings.HasPrefix(said, c.says) || took > c.within || acted != c.acted || stopped != c.stopped {
					t.Errorf("It says %q after %v, and the browser acted %d times and was stopped %d times.", said, took, acted, stopped)
				}
			})
		})
	}
}
