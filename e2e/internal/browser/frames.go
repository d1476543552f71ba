package browser

import (
	"errors"

	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
)

// WaitInFrame waits until an expression is truthy in the one frame whose URL starts with url.
// The frame must have a process of its own, and may be replaced meanwhile.
func (b *Browser) WaitInFrame(url, expression string) {
	b.t.Helper()
	Eventually(b.t, expression, func() error {
		ids := b.targets(showing(url))
		if len(ids) != 1 {
			return errors.New("there is not exactly one such frame")
		}
		ctx, detach := chromedp.NewContext(b.session.Context, chromedp.WithTargetID(ids[0]), chromedp.WithDetachOnCancel())
		defer detach()
		if err := chromium.Attach(ctx, detach); err != nil {
			return err
		}
		frame := &Page{t: b.t, ctx: ctx, session: b.session}
		holds, err := evaluate[bool](frame, "Promise.resolve("+expression+").then(Boolean)")
		if err == nil && !holds {
			text, _ := evaluate[string](frame, "document.body.innerText.slice(0, 1000)")
			return errors.New("it is false, and the frame shows: " + text)
		}
		return err
	})
}
