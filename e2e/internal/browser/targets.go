package browser

import (
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/cdproto/target"
)

// Open opens url in a new tab at the front, and waits for it to load.
func (b *Browser) Open(url string) *Page {
	b.t.Helper()
	return b.open(url, false)
}

func (b *Browser) open(url string, background bool) *Page {
	b.t.Helper()
	created := Send(b, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", Background: &background})
	page := b.attach(created.TargetID)
	b.t.Cleanup(page.Close)
	page = page.With(b.t)
	page.Navigate(url)
	return page
}

// OpenPanel opens the panel in a tab.
func (b *Browser) OpenPanel() *Page {
	b.t.Helper()
	return b.Open(b.URL("panel.html"))
}

// OpenSidePanel clicks the toolbar button over a tab, and returns the side panel that opens.
func (b *Browser) OpenSidePanel(over *Page) *Page {
	b.t.Helper()
	over.Activate()
	// The service worker says what the button does, and may not have run yet.
	settings := b.open(b.URL(blankPage), true)
	settings.WaitFor(`chrome.sidePanel.getPanelBehavior().then((b) => b.openPanelOnActionClick || chrome.action.onClicked.hasListeners())`)
	settings.Close()

	isPanel := showing(b.URL("panel.html"))
	before := b.targets(isPanel)
	must(b.t, b.session.ClickAction(Eval[string](over, "location.href")))
	panel := b.attach(b.await("the side panel", func(info *target.Info) bool {
		return isPanel(info) && !slices.Contains(before, info.TargetID)
	}))
	b.t.Cleanup(panel.Close)
	panel = panel.With(b.t)
	panel.WaitFor(`location.protocol === "chrome-extension:" && document.readyState === "complete" && innerWidth > 0`)
	return panel
}

// Attach waits for a tab, document or service worker that is already there, by the start of its URL.
func (b *Browser) Attach(url string) *Page {
	b.t.Helper()
	page := b.attach(b.await(url, showing(url)))
	b.t.Cleanup(page.Detach)
	return page
}

// Count is the number of tabs, documents and service workers whose URL starts with url.
func (b *Browser) Count(url string) int {
	b.t.Helper()
	return len(b.targets(showing(url)))
}

// StopServiceWorker stops the extension's service worker, as the browser does when it is idle.
func (b *Browser) StopServiceWorker() {
	b.t.Helper()
	page := b.open(b.URL(blankPage), true)
	defer page.Close()
	Send(page, serviceworker.Enable, cdp.Empty{})
	// The reply comes once they have stopped.
	Send(page, serviceworker.StopAllWorkers, cdp.Empty{})
}

// KillEngine terminates the engine's worker wherever it is, and tells nobody.
func (b *Browser) KillEngine() {
	b.t.Helper()
	host := b.Attach(b.URL("engine.html"))
	defer host.Detach()
	prototype := Send(host, runtime.Evaluate, runtime.EvaluateParams{Expression: "Worker.prototype"})
	workers := Send(host, runtime.QueryObjects, runtime.QueryObjectsParams{PrototypeObjectID: prototype.Result.ObjectID})
	killed, err := callOn[int](host, workers.Objects.ObjectID, `function () { return this.map((worker) => worker.terminate()).length }`)
	must(b.t, err)
	if killed == 0 {
		b.t.Fatal("The engine has no worker to kill.")
	}
}

func showing(url string) func(*target.Info) bool {
	return func(info *target.Info) bool { return info.Type != "tab" && strings.HasPrefix(info.URL, url) }
}

func (b *Browser) targets(match func(*target.Info) bool) []target.ID {
	b.t.Helper()
	found, err := b.session.Targets(match)
	must(b.t, err)
	var ids []target.ID
	for _, info := range found {
		ids = append(ids, info.TargetID)
	}
	return ids
}

func (b *Browser) await(what string, match func(*target.Info) bool) target.ID {
	b.t.Helper()
	var ids []target.ID
	Eventually(b.t, what, func() error {
		if ids = b.targets(match); len(ids) == 0 {
			return errors.New("it is not open")
		}
		return nil
	})
	return ids[0]
}
