package e2e

import (
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
)

var pageCrashTests = pageTests{
	"ServiceWorkerStopped": serviceWorkerStoppedAfterAClick,
	"EngineKilled":         engineKilledAfterAClick,
	"TabClosed":            tabClosedAfterAClick,
	"Stop":                 stopRunsNoMoreSteps,
}

// cutOffAtSecondClick calls cut when the second of three clicks has reached the page, and has no receipt yet.
func (a *pageAgent) cutOffAtSecondClick(cut func()) pageResult {
	reached, release := a.site.hold("/stall")
	defer release()
	page := a.open(`<script>function send(path, body) { const request = new XMLHttpRequest(); request.open("POST", path, false); request.send(body) }</script>
		<button onclick="send('/report', 'one')">One</button>
		<button onclick="send('/report', 'two'); send('/stall')">Two</button>
		<button onclick="send('/report', 'three')">Three</button>`)
	a.begin("page_act", pageSteps(clickOn(page.ref("One")), clickOn(page.ref("Two")), clickOn(page.ref("Three"))))
	awaitSignal(a.t, "the second click", reached)
	cut()
	return page
}

func (a *pageAgent) unknownClick() api.ResumeParams {
	a.t.Helper()
	unknown := a.rest(api.StatusInterrupted).Unknown
	if unknown.Tool != "page_act" {
		a.t.Errorf("The unknown step is %+v, want page_act.", unknown)
	}
	a.wantReports("one", "two")
	return api.ResumeParams{Thread: a.thread, Attempt: unknown.Attempt}
}

func serviceWorkerStoppedAfterAClick(a *pageAgent) {
	page := a.cutOffAtSecondClick(a.b.StopServiceWorker)
	browser.Call(a.e, api.TurnContinue, a.unknownClick())
	a.finish().is("unknown:", "first step was done", "not repeated")
	a.act(clickOn(page.ref("Three"))).ok()
	a.wantReports("one", "two", "three")
}

func engineKilledAfterAClick(a *pageAgent) {
	stream := a.e.WaitReady("")
	a.cutOffAtSecondClick(a.b.KillEngine)
	a.e.WaitReady(stream)
	browser.Call(a.e, api.TurnRetry, a.unknownClick())
	a.finish().ok("All 3 steps were done.")
	a.wantReports("one", "two", "two", "three")
}

func tabClosedAfterAClick(a *pageAgent) {
	a.cutOffAtSecondClick(a.closeTabs)
	a.unknownClick()
}

func stopRunsNoMoreSteps(a *pageAgent) {
	a.cutOffAtSecondClick(func() { browser.Call(a.e, api.TurnStop, api.ThreadRef{Thread: a.thread}) })
	a.rest(api.StatusStopped)
	// A read waits for all earlier work on its tab.
	a.read(pageArgs{}).ok()
	a.wantReports("one", "two")
}

func TestPagesAfterTheBrowserIsKilled(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	a := newPageAgent(t, b, b.Connect())
	old := a.cutOffAtSecondClick(b.Kill)
	b.Start()
	a.e = b.Connect()
	resume := a.unknownClick()
	a.share(a.site.url + "/page")
	shared := a.shared
	a.shared = nil

	browser.Call(a.e, api.TurnRetry, resume)
	a.finish().fails("Step 2 of 3 failed. Step 1 was done.", "from before the browser restarted")
	a.read(pageArgs{}).fails("from before the browser restarted")
	a.shared = shared
	page := a.read(pageArgs{}).ok()
	if page.ref("One") == old.ref("One") || page.number("Tab ") == old.number("Tab ") {
		t.Error("A ref or a tab's number was given again.")
	}
	a.wantTouched()
	a.wantReports("one", "two")
}
