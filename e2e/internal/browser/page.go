package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
)

// Page is a tab, a side panel, or another document or worker.
type Page struct {
	t       testing.TB
	ctx     context.Context
	detach  func()
	session *chromium.Session
	id      target.ID
}

func (b *Browser) attach(id target.ID) *Page {
	b.t.Helper()
	ctx, detach := chromedp.NewContext(b.session.Context, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel())
	must(b.t, chromium.Attach(ctx, detach))
	return &Page{t: b.t, ctx: ctx, detach: detach, session: b.session, id: id}
}

// With is the same page, for a subtest. If that fails, it logs the page's text and a screenshot.
func (p *Page) With(t testing.TB) *Page {
	bound := *p
	bound.t = t
	t.Cleanup(func() {
		if t.Failed() {
			bound.report()
		}
	})
	return &bound
}

func (p *Page) report() {
	ctx, cancel := context.WithTimeout(p.ctx, 10*time.Second)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 3000)`))
	if err != nil || strings.HasPrefix(text, p.session.URL(blankPage)) {
		return
	}
	p.t.Logf("The page %s", text)
	_, _ = chromedp.Call(ctx, page.BringToFront, cdp.Empty{})
	image, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return
	}
	if file, err := os.CreateTemp("", "bobbin-failure-*.png"); err == nil {
		defer file.Close()
		_, _ = file.Write(image)
		p.t.Logf("Its screenshot: %s", file.Name())
	}
}

// Detach lets go of the page and leaves it open.
func (p *Page) Detach() { p.detach() }

// Close closes the page, if it is still open.
func (p *Page) Close() {
	p.t.Helper()
	p.detach()
	ctx, cancel := context.WithTimeout(p.session.Context, chromium.Timeout)
	defer cancel()
	if _, err := chromedp.CallBrowser(ctx, target.CloseTarget, target.CloseTargetParams{TargetID: p.id}); err != nil {
		return
	}
	Eventually(p.t, "the page to close", func() error {
		if open, _ := p.session.Targets(func(info *target.Info) bool { return info.TargetID == p.id }); len(open) > 0 {
			return errors.New("it is still open")
		}
		return nil
	})
}

// Do runs chromedp actions on the page.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, chromium.Timeout)
	defer cancel()
	must(p.t, chromedp.Do(ctx, actions...))
}

// Navigate goes to url, and waits for it to load.
func (p *Page) Navigate(url string) {
	p.t.Helper()
	p.Do(chromedp.Navigate(url))
}

// Activate brings the page to the front. Input and screenshots do so too.
func (p *Page) Activate() {
	p.t.Helper()
	Send(p, page.BringToFront, cdp.Empty{})
}

// Text is the page's rendered text.
func (p *Page) Text() string {
	p.t.Helper()
	return Eval[string](p, "document.body.innerText")
}

// WaitText waits until the page shows text.
func (p *Page) WaitText(text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf("document.body.innerText.includes(%s)", Literal(text)))
}

// WaitNoText waits until the page does not show text.
func (p *Page) WaitNoText(text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf("!document.body.innerText.includes(%s)", Literal(text)))
}

// Screenshot is a PNG of what the page shows.
func (p *Page) Screenshot() []byte {
	p.t.Helper()
	p.Activate()
	return Send(p, page.CaptureScreenshot, page.CaptureScreenshotParams{}).Data
}

// SetColorScheme makes the page prefer "light" or "dark".
func (p *Page) SetColorScheme(scheme string) {
	p.t.Helper()
	Send(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// Resize sets the viewport, in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

func (p *Page) endpoint() (testing.TB, context.Context, cdp.Session) {
	return p.t, p.ctx, chromedp.FromContext(p.ctx).Target
}
