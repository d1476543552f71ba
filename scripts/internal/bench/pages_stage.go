package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
)

const (
	// afterLoad and betweenCalls stand for a model's thinking, in which the last call's work dies down.
	afterLoad    = 300 * time.Millisecond
	betweenCalls = 200 * time.Millisecond
)

// A stage holds the browsers and programs of a benchmark that runs the whole extension.
type stage struct {
	ctx      context.Context
	checkout build.Checkout
	scratch  string
	cleanups []func()
}

func (s *stage) onClose(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *stage) close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

func (s *stage) folder() string {
	must(os.MkdirAll(s.scratch, 0o755))
	dir, err := os.MkdirTemp(s.scratch, "")
	must(err)
	return dir
}

// launch starts a browser, and returns its first tab.
func (s *stage) launch(profile string, options ...chromedp.ExecAllocatorOption) (*chromium.Session, *tab) {
	program, err := chromium.Find()
	must(err)
	session, err := chromium.Launch(s.ctx, program, profile, slices.Concat(chromium.Secluded, options)...)
	must(err)
	s.onClose(func() { _ = session.Quit() })
	// chromedp listens to these, which would add its own cost to every contender's.
	for _, domain := range []string{"CSS", "DOM", "Network", "Log", "Page", "Runtime"} {
		must(chromedp.FromContext(session.Context).Target.Call(session.Context, domain+".disable", nil, nil))
	}
	return session, &tab{session.Context}
}

// A tab is loaded and checked by the benchmark itself, so that no product sees a page before its first read.
type tab struct{ ctx context.Context }

// load shows a new document, and waits until it has loaded, been drawn and fallen idle.
func (t *tab) load(url string) {
	_, err := t.evaluate(fmt.Sprintf(`window.isOld = true; void setTimeout(() => location.replace(%q))`, url))
	must(err)
	const loaded = `!window.isOld && document.readyState === "complete" &&
		new Promise((resolve) => requestAnimationFrame(() => requestIdleCallback(() => resolve(true))))`
	eventually(t.ctx, url+" to load", func() bool {
		value, _ := t.evaluate(loaded)
		return string(value) == "true"
	})
}

func (t *tab) holds(expression string) bool {
	value, err := t.evaluate(expression)
	must(err)
	return string(value) == "true"
}

func (t *tab) evaluate(expression string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(t.ctx, chromium.Timeout)
	defer cancel()
	answer, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true), ReturnByValue: new(true)})
	if err != nil {
		return nil, err
	}
	if answer.ExceptionDetails != nil {
		return nil, &chromedp.ExceptionError{ExceptionDetails: answer.ExceptionDetails}
	}
	return json.RawMessage(answer.Result.Value), nil
}

func eventually(ctx context.Context, what string, holds func() bool) {
	for deadline := time.Now().Add(chromium.Timeout); !holds(); time.Sleep(50 * time.Millisecond) {
		must(ctx.Err())
		require(time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}
