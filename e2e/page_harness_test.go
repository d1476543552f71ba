package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// pageAgent is a thread whose model makes the calls that a test gives it, one turn for each.
type pageAgent struct {
	t      *testing.T
	b      *browser.Browser
	e      *browser.Engine
	site   *pageSite
	model  *enginetest.Model
	thread string
	// says is the text of each message, if that matters.
	says string
	// shared goes with the next message.
	shared *transcript.Tab
	// quiet keeps results out of the log.
	quiet bool
}

type pageArgs = map[string]any

// newPageAgent starts with both switches on and no approvals.
func newPageAgent(t *testing.T, b *browser.Browser, e *browser.Engine) *pageAgent {
	a := &pageAgent{t: t, b: b, e: e, site: newPageSite(t), model: enginetest.NewModel(enginetest.Sequence())}
	a.thread = browser.Call(e, api.ThreadsCreate, api.CreateParams{
		Connection: connectScripted(t, e, a.model).ID, Model: enginetest.ModelName, Title: "Pages", ContextTokens: 1_000_000,
	}).ID
	a.set(api.SettingsChange{PageRead: new(true), PageAct: new(true), Approval: api.ApprovalFull})
	return a
}

type pageTests map[string]func(*pageAgent)

// run gives each test a thread and a site of its own in one browser.
func (tests pageTests) run(t *testing.T, b *browser.Browser, e *browser.Engine) {
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		t.Run(name, func(t *testing.T) {
			a := newPageAgent(t, b.With(t), e.With(t))
			t.Cleanup(a.closeTabs)
			tests[name](a)
		})
	}
}

// tabs is a promise, in JavaScript, of the tabs that show the site.
func (a *pageAgent) tabs() string {
	return `chrome.tabs.query({}).then((tabs) => tabs.filter((tab) => URL.parse(tab.url || tab.pendingUrl)?.port === new URL(` + browser.Literal(a.site.url) + `).port))`
}

func (a *pageAgent) closeTabs() {
	a.t.Helper()
	a.e.Page.Run(a.tabs() + `.then((tabs) => chrome.tabs.remove(tabs.map((tab) => tab.id)))`)
}

func (a *pageAgent) tabCount() int {
	a.t.Helper()
	return browser.Eval[int](a.e.Page, a.tabs()+".then((tabs) => tabs.length)")
}

// inPage evaluates an expression in the site's newest tab. A debugger of the test's own would change how the tab behaves.
func (a *pageAgent) inPage(expression string) string {
	a.t.Helper()
	return browser.Eval[string](a.e.Page, a.tabs()+`.then((tabs) => chrome.scripting.executeScript({
		target: { tabId: Math.max(...tabs.map((tab) => tab.id)) }, world: "MAIN", func: async () => String(await (`+expression+`)),
	})).then(([{ result }]) => result ?? Promise.reject(new Error("it threw")))`)
}

func (a *pageAgent) waitInPage(expression string) {
	a.t.Helper()
	a.e.Page.WaitFor(a.tabs() + `.then((tabs) => chrome.scripting.executeScript({
		target: { tabId: Math.max(...tabs.map((tab) => tab.id)) }, world: "MAIN", func: () => Boolean(` + expression + `),
	})).then(([{ result }]) => result)`)
}

// share opens a tab as the user would, and shares it as the panel does.
func (a *pageAgent) share(url string) {
	a.t.Helper()
	a.e.Page.Run(`chrome.tabs.create({ url: ` + browser.Literal(url) + ` })`)
	a.waitInPage(`document.readyState === "complete"`)
	// Only the panel is told the number of a tab.
	panel := a.b.OpenPanel()
	a.shared = browser.Eval[*transcript.Tab](panel, `chrome.runtime.sendMessage({ type: "tab.current" })`)
	panel.Close()
	if a.shared == nil || a.shared.URL != url {
		a.t.Fatalf("The current tab is %+v, want %s.", a.shared, url)
	}
}

func (a *pageAgent) set(change api.SettingsChange) {
	a.t.Helper()
	browser.Call(a.e, api.SettingsSet, change)
}

// begin starts a turn in which the model makes one call.
func (a *pageAgent) begin(tool string, arguments any) {
	a.t.Helper()
	a.model.SetScript(enginetest.Sequence(enginetest.Call(tool, arguments), enginetest.Say("Done.")))
	browser.Call(a.e, api.TurnSend, api.SendParams{Thread: a.thread, Text: cmp.Or(a.says, "Go on."), Tab: a.shared})
	a.shared = nil
}

// rest waits until the thread has stopped running, and checks its status.
func (a *pageAgent) rest(want api.Status) api.Thread {
	a.t.Helper()
	var thread api.Thread
	browser.Eventually(a.t, "the thread to rest", func() error {
		if thread = browser.Call(a.e, api.ThreadsGet, api.ThreadRef{Thread: a.thread}); thread.Status == api.StatusRunning {
			return errors.New("it is running")
		}
		return nil
	})
	if thread.Status != want {
		a.t.Fatalf("The thread is %s, want %s: %s\nThe model's last result: %q", thread.Status, want, browser.Literal(thread), a.lastResult())
	}
	return thread
}

// lastResult is the newest result that the model has been sent.
func (a *pageAgent) lastResult() string {
	requests := a.model.Requests()
	for _, message := range slices.Backward(requests[len(requests)-1].Messages) {
		if message.Role == transcript.RoleTool {
			return message.Text
		}
	}
	return ""
}

// finish waits for the turn's end, and returns the result as the model got it.
func (a *pageAgent) finish() pageResult {
	a.t.Helper()
	a.rest(api.StatusIdle)
	if !a.quiet {
		a.t.Logf("%.1500s", a.lastResult())
	}
	return pageResult{a.t, a.lastResult()}
}

func (a *pageAgent) call(tool string, arguments any) pageResult {
	a.t.Helper()
	a.begin(tool, arguments)
	return a.finish()
}

// open serves HTML, and opens it in a background tab.
func (a *pageAgent) open(html string) pageResult {
	a.t.Helper()
	return a.call("page_open", pageArgs{"url": a.site.page("/page", html)}).ok()
}

func (a *pageAgent) visit(url string) pageResult {
	a.t.Helper()
	return a.call("page_open", pageArgs{"url": url})
}

func (a *pageAgent) read(arguments pageArgs) pageResult {
	a.t.Helper()
	return a.call("page_read", arguments)
}

func (a *pageAgent) act(steps ...pageArgs) pageResult {
	a.t.Helper()
	return a.call("page_act", pageSteps(steps...))
}

func pageSteps(steps ...pageArgs) pageArgs { return pageArgs{"steps": steps} }
func clickOn(ref string) pageArgs          { return pageArgs{"do": "click", "ref": ref} }
func typeInto(ref, text string) pageArgs   { return pageArgs{"do": "type", "ref": ref, "text": text} }

func choose(ref, option string) pageArgs { return step("select", ref, "option", option) }

func step(do, ref, field string, value any) pageArgs {
	return pageArgs{"do": do, "ref": ref, field: value}
}

func submitIn(ref, text string) pageArgs {
	return pageArgs{"do": "type", "ref": ref, "text": text, "submit": true}
}

// question waits for the thread to ask one of a kind.
func (a *pageAgent) question(kind transcript.QuestionKind) transcript.Question {
	a.t.Helper()
	question := *a.rest(api.StatusWaiting).Question
	if question.Kind != kind {
		a.t.Fatalf("The question is %+v, want one of the kind %s.", question, kind)
	}
	return question
}

func (a *pageAgent) answer(question transcript.Question, allow bool) {
	a.t.Helper()
	browser.Call(a.e, api.TurnAnswer, api.AnswerParams{Thread: a.thread, Question: question.ID, Allow: allow})
}

func (a *pageAgent) wantReports(want ...string) {
	a.t.Helper()
	browser.Eventually(a.t, fmt.Sprintf("the reports %q", want), func() error {
		if got := a.site.reports(); len(got) < len(want) {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
	if got := a.site.reports(); !slices.Equal(got, want) {
		a.t.Errorf("The page reported %q, want %q.", got, want)
	}
}

// wantTouched checks all the input that the page's elements have had.
func (a *pageAgent) wantTouched(want ...string) {
	a.t.Helper()
	a.wantInPage("touched", strings.Join(want, ","))
}

func (a *pageAgent) wantInPage(expression, want string) {
	a.t.Helper()
	if got := a.inPage(expression); got != want {
		a.t.Errorf("In the page, %s is %q, want %q.", expression, got, want)
	}
}
