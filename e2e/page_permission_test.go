package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var pagePermissionTests = pageTests{
	"ReadingSwitch":    nothingWorksWhileReadingIsOff,
	"ActingSwitch":     actingHasItsOwnSwitch,
	"SwitchOffMidTurn": switchTurnedOffMidTurnHolds,
	"Ask":              askAsksBeforeEachStep,
	"VoidApproval":     approvalIsVoidAfterAChange,
	"OnlyWebTabs":      onlyWebTabsAreReached,
	"OnlyTheEngine":    onlyTheEngineMayCall,
	"Attempts":         attemptsRunOnceForTheNewestEpoch,
}

func (a *pageAgent) switchQuestion(want ...string) transcript.Question {
	a.t.Helper()
	question := a.question(transcript.QuestionSwitch)
	if !slices.Equal(question.Switches, want) {
		a.t.Errorf("The question offers %q, want %q.", question.Switches, want)
	}
	return question
}

func (a *pageAgent) wantSwitches(read, act bool) {
	a.t.Helper()
	if got := browser.Call(a.e, api.SettingsGet, api.Empty{}); got.PageRead != read || got.PageAct != act {
		a.t.Errorf("Reading is %t and acting %t, want %t and %t.", got.PageRead, got.PageAct, read, act)
	}
}

func nothingWorksWhileReadingIsOff(a *pageAgent) {
	ref := a.open(`<button>Private words</button>`).ref("Private")
	a.site.HandleFunc("/other", func(http.ResponseWriter, *http.Request) { a.t.Error("The page was opened.") })
	a.set(api.SettingsChange{PageRead: new(false)})
	for tool, arguments := range map[string]pageArgs{
		"page_open": {"url": a.site.url + "/other"},
		"page_read": {},
		"page_act":  pageSteps(clickOn(ref)),
	} {
		a.begin(tool, arguments)
		a.answer(a.switchQuestion("pageRead"), false)
		a.finish().is("denied:").omits("Private")
	}
	a.wantSwitches(false, true)
	a.wantTouched()

	a.set(api.SettingsChange{PageAct: new(false)})
	a.begin("page_read", pageArgs{})
	a.answer(a.switchQuestion("pageRead"), true)
	a.finish().ok("Private words")
	a.wantSwitches(true, false)
}

func actingHasItsOwnSwitch(a *pageAgent) {
	a.set(api.SettingsChange{PageAct: new(false)})
	a.share(a.site.page("/mine", `<button id="go">Go</button><input aria-label="Name">`))
	page := a.read(pageArgs{}).ok()
	for _, step := range []pageArgs{clickOn(page.ref("Go")), typeInto(page.ref("Name"), "Ada")} {
		a.begin("page_act", pageSteps(step))
		a.answer(a.switchQuestion("pageAct"), false)
		a.finish().is("denied:")
	}
	// Loading another page would throw away what the user's tab holds.
	a.begin("page_open", pageArgs{"url": a.site.url + "/mine?other", "tab": page.number("Tab ")})
	a.answer(a.switchQuestion("pageAct"), false)
	a.finish().is("denied:")
	a.wantSwitches(true, false)
	a.wantTouched()

	a.begin("page_act", pageSteps(clickOn(page.ref("Go"))))
	a.answer(a.switchQuestion("pageAct"), true)
	a.finish().ok()
	a.wantSwitches(true, true)
	a.wantTouched("mousedown go", "click go")
}

func switchTurnedOffMidTurnHolds(a *pageAgent) {
	// A synchronous request keeps the step from ending before the switch is off.
	page := a.open(`<script>const stall = (path) => { const request = new XMLHttpRequest(); request.open("GET", path, false); request.send() }</script>
		<button id="one" onclick="stall('/click')">One</button><button id="two">Two</button>
		<input id="query" aria-label="Query" oninput="stall('/type')">
		<button onclick="stall('/reveal'); this.textContent = 'Private words'">Reveal</button>`)
	turnOffAt := func(path string, change api.SettingsChange, steps ...pageArgs) {
		reached, release := a.site.hold(path)
		a.set(api.SettingsChange{PageRead: new(true), PageAct: new(true)})
		a.begin("page_act", pageSteps(steps...))
		awaitSignal(a.t, path, reached)
		a.set(change)
		release()
	}
	turnOffAt("/click", api.SettingsChange{PageAct: new(false)}, clickOn(page.ref("One")), clickOn(page.ref("Two")))
	a.answer(a.switchQuestion("pageAct"), false)
	a.finish().is("denied:", "first step was done")

	turnOffAt("/type", api.SettingsChange{PageAct: new(false)}, submitIn(page.ref("Query"), "tea"))
	a.finish().fails("Enter was not pressed")
	a.wantTouched("mousedown one", "click one", "beforeinput query")

	turnOffAt("/reveal", api.SettingsChange{PageRead: new(false)}, clickOn(page.ref("Reveal")))
	a.finish().fails("The input was sent", "withheld").omits("Private")
}

func (a *pageAgent) approval(text, detail string) transcript.Question {
	a.t.Helper()
	question := a.question(transcript.QuestionApproval)
	if !strings.HasPrefix(question.Text, text) || question.Detail != detail {
		a.t.Errorf("The question is %q with %q, want %q with %q.", question.Text, question.Detail, text, detail)
	}
	return question
}

func askAsksBeforeEachStep(a *pageAgent) {
	a.set(api.SettingsChange{Approval: api.ApprovalAsk})
	url, host := a.site.page("/form", `<input id="mail" aria-label="Email"><button id="go">Send</button>`), strings.TrimPrefix(a.site.url, "http://")
	a.begin("page_open", pageArgs{"url": url})
	question := a.approval("Open "+host, url)
	if a.tabCount() != 0 {
		a.t.Error("The page was opened before the answer.")
	}
	a.answer(question, true)
	a.finish().ok()
	page := a.read(pageArgs{}).ok()

	a.begin("page_act", pageSteps(typeInto(page.ref("Email"), "ada@example.org"), clickOn(page.ref("Send")), clickOn(page.ref("Send"))))
	question = a.approval(`Type into textbox "Email" on `+host, "ada@example.org")
	a.wantTouched()
	a.answer(question, true)
	question = a.approval(`Click button "Send" on `+host, "")
	a.b.StopServiceWorker()
	a.answer(question, true)
	a.answer(a.approval(`Click button "Send"`, ""), false)
	a.finish().is("denied:", "first 2 steps were done")
	a.wantTouched("beforeinput mail", "mousedown go", "click go")
}

func approvalIsVoidAfterAChange(a *pageAgent) {
	tab := a.open(`<a id="go" href="#a">Pay</a>`).number("Tab ")
	a.set(api.SettingsChange{Approval: api.ApprovalAsk})
	const reload = `(window.old = true, location.reload())`
	allowAfter := func(change, tool string, arguments pageArgs) {
		a.begin(tool, arguments)
		question := a.question(transcript.QuestionApproval)
		a.inPage(change)
		a.waitInPage(`!window.old && document.readyState === "complete"`)
		a.answer(question, true)
	}
	pay := func() pageArgs { return pageSteps(clickOn(a.read(pageArgs{}).ref("Pay"))) }
	for change, reason := range map[string]string{
		reload:                        "old refs are void",
		`go.outerHTML = go.outerHTML`: "no longer on the page",
		`go.textContent += " more"`:   "has changed its label",
	} {
		allowAfter(change, "page_act", pay())
		a.finish().fails(reason)
		a.wantTouched()
	}
	for _, change := range []string{`go.href = "#b"`, `history.pushState(0, "", "?other")`} {
		allowAfter(change, "page_act", pay())
		a.answer(a.question(transcript.QuestionApproval), false)
		a.finish().is("denied:")
		a.wantTouched()
	}
	allowAfter(reload, "page_open", pageArgs{"url": a.site.url + "/elsewhere", "tab": tab})
	a.answer(a.question(transcript.QuestionApproval), false)
	a.finish().is("denied:")
	a.wantInPage("location.pathname", "/page")
}

func onlyWebTabsAreReached(a *pageAgent) {
	page := a.open(`<button>Go</button>`)
	for _, url := range []string{"about:blank", "data:text/html,Hello", "javascript:report('ran')", a.b.URL("panel.html")} {
		a.call("page_open", pageArgs{"url": url, "tab": page.number("Tab ")}).fails("is not a web address")
	}
	id := browser.Eval[int](a.e.Page, a.tabs()+`.then(([tab]) => chrome.tabs.update(tab.id, { url: "icons/icon.svg" })).then((tab) => tab.id)`)
	defer a.e.Page.Run(fmt.Sprintf("chrome.tabs.remove(%d)", id))
	a.e.Page.WaitFor(fmt.Sprintf(`chrome.tabs.get(%d).then((tab) => tab.url.startsWith("chrome-extension:"))`, id))
	a.read(pageArgs{}).fails("does not show an http or https page")
	a.act(clickOn(page.ref("Go"))).fails("does not show an http or https page")
	a.call("page_open", pageArgs{"url": a.site.url + "/page", "tab": page.number("Tab ")}).fails("does not show an http or https page")
	a.wantReports()
}

// clickCall is JavaScript that sends the service worker what the engine sends for one click.
func clickCall(thread, attempt string, epoch int, ref string) string {
	return "chrome.runtime.sendMessage(" + browser.Literal(pageArgs{"type": "page.call", "call": pageArgs{
		"thread": thread, "attempt": attempt, "epoch": epoch, "name": "page_act",
		"args": pageArgs{"step": clickOn(ref), "room": pageArgs{"chars": 1000, "bytes": 1000}},
	}}) + ")"
}

func (a *pageAgent) wantOutcome(from *browser.Page, call string, want transcript.Outcome) {
	a.t.Helper()
	if got := browser.Eval[transcript.Report](from, call); got.Outcome != want {
		a.t.Errorf("%.120s gave %+v, want %s.", call, got, want)
	}
}

func onlyTheEngineMayCall(a *pageAgent) {
	panel := a.b.OpenSidePanel(a.b.Open(a.site.page("/front", "")))
	call := clickCall("callers", "1", 1, a.open(`<button id="go">Go</button>`).ref("Go"))
	inTab := a.b.Open(a.b.URL("engine.html"))
	a.wantOutcome(inTab, call, transcript.OutcomeDenied)
	a.wantOutcome(panel, call, transcript.OutcomeDenied)
	a.wantOutcome(a.e.Page, a.tabs()+`.then(([tab]) => chrome.scripting.executeScript({ target: { tabId: tab.id }, func: () => `+call+` }))
		.then(([{ result }]) => result)`, transcript.OutcomeDenied)
	a.wantTouched()
	inTab.Close()
	a.wantOutcome(a.b.Attach(a.b.URL("engine.html")), call, transcript.OutcomeOK)
	a.wantTouched("mousedown go", "click go")
}

func attemptsRunOnceForTheNewestEpoch(a *pageAgent) {
	page := a.open(`<button id="go">Go</button><button id="moving" style="animation: slide 9s linear infinite">Moving</button>
		<style>@keyframes slide { to { margin-left: 600px } }</style>`)
	engine, ref := a.b.Attach(a.b.URL("engine.html")), page.ref("Go")
	const thread = "epochs"
	a.wantOutcome(engine, clickCall(thread, "1", 5, ref), transcript.OutcomeOK)
	engine.Run(`chrome.runtime.sendMessage({ type: "page.cancel", thread: "epochs", attempt: "2" })`)
	a.b.StopServiceWorker()
	a.wantOutcome(engine, clickCall(thread, "1", 5, ref), transcript.OutcomeUnknown)
	a.wantOutcome(engine, clickCall(thread, "2", 5, ref), transcript.OutcomeUnknown)
	a.wantOutcome(engine, clickCall(thread, "3", 4, ref), transcript.OutcomeError)

	// This click waits for its target to stand still, and the fence ends it.
	engine.Run(`void (globalThis.waiting = ` + clickCall(thread, "4", 6, page.ref("Moving")) + `)`)
	a.e.Page.WaitFor(`chrome.storage.session.get("pages.epochs").then((all) => all["pages.epochs"].some((known) => known.thread === "epochs" && known.epoch === 6))`)
	engine.Run(`chrome.runtime.sendMessage({ type: "page.fence", thread: "epochs", epoch: 7 })`)
	a.inPage(`moving.style.animation = "none"`)
	a.wantOutcome(engine, "waiting", transcript.OutcomeStopped)
	a.wantOutcome(engine, clickCall(thread, "5", 6, ref), transcript.OutcomeError)
	a.wantTouched("mousedown go", "click go")
}
