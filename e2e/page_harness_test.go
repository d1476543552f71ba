package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// pagePrelude lets a test's page report to its site, and records the input that reaches its elements.
const pagePrelude = `<!doctype html><meta charset="utf-8"><title>Test</title><script>
	const report = (body) => fetch("/report", { method: "POST", body });
	const touched = [];
	for (const type of ["mousedown", "click", "beforeinput", "keydown"]) {
		document.addEventListener(type, ({ target }) => touched.push(type + " " + (target.id || target.localName)), true);
	}
</script>`

// pageSite serves the page cases and a test's own pages, and collects what they post to /report.
type pageSite struct {
	*http.ServeMux
	url string

	mu       sync.Mutex
	reported []string
}

func newPageSite(t *testing.T) *pageSite {
	site := &pageSite{ServeMux: http.NewServeMux()}
	site.Handle("/", http.FileServer(http.Dir("testdata/page-cases")))
	site.HandleFunc("POST /report", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		site.mu.Lock()
		defer site.mu.Unlock()
		site.reported = append(site.reported, string(body))
		w.WriteHeader(http.StatusNoContent)
	})
	server := httptest.NewUnstartedServer(site)
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(server.Close)
	site.url = server.URL
	return site
}

// page serves HTML at a path, and returns its URL.
func (s *pageSite) page(path, html string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, pagePrelude+html)
	})
	return s.url + path
}

// hold keeps requests for a path open until release is called. It signals each one that comes.
func (s *pageSite) hold(path string) (reached <-chan struct{}, release func()) {
	came, released := make(chan struct{}, 100), make(chan struct{})
	s.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
		came <- struct{}{}
		select {
		case <-released:
		case <-r.Context().Done():
		}
	})
	return came, sync.OnceFunc(func() { close(released) })
}

func (s *pageSite) reports() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reported)
}

// pageAgent is a thread whose model makes the calls that a test gives it, one turn for each.
type pageAgent struct {
	t      *testing.T
	b      *browser.Browser
	e      *browser.Engine
	site   *pageSite
	model  *enginetest.Model
	thread string
	// shared goes with the next message.
	shared *transcript.Tab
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
	return `chrome.tabs.query({}).then((tabs) => tabs.filter((tab) => (tab.url || tab.pendingUrl || "").startsWith(` + browser.Literal(a.site.url+"/") + `)))`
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
	a.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		if len(request.Results()) > 0 {
			return enginetest.Say("Done.")
		}
		return enginetest.Call(tool, arguments)
	})
	browser.Call(a.e, api.TurnSend, api.SendParams{Thread: a.thread, Text: "Go on.", Tab: a.shared})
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
		a.t.Fatalf("The thread is %s, want %s: %s\nThe model's last results: %q", thread.Status, want, browser.Literal(thread), a.results())
	}
	return thread
}

func (a *pageAgent) results() []string {
	requests := a.model.Requests()
	return requests[len(requests)-1].Results()
}

// finish waits for the turn's end, and returns the result as the model got it.
func (a *pageAgent) finish() pageResult {
	a.t.Helper()
	a.rest(api.StatusIdle)
	results := a.results()
	a.t.Logf("%.1500s", results[len(results)-1])
	return pageResult{a.t, results[len(results)-1]}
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

// pageResult is the text of a tool's result.
type pageResult struct {
	t    *testing.T
	text string
}

var (
	outcomePrefix = regexp.MustCompile(`^(error|denied|stopped|unknown):`)
	refInLine     = regexp.MustCompile(`\[(e\d+)\]`)
)

func (r pageResult) is(outcome string, parts ...string) pageResult {
	r.t.Helper()
	if got := outcomePrefix.FindString(r.text); got != outcome {
		r.t.Fatalf("The result starts with %q, want %q.", got, outcome)
	}
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			r.t.Errorf("The result lacks %q.", part)
		}
	}
	return r
}

func (r pageResult) ok(parts ...string) pageResult {
	r.t.Helper()
	return r.is("", parts...)
}

func (r pageResult) fails(parts ...string) pageResult {
	r.t.Helper()
	return r.is("error:", parts...)
}

func (r pageResult) omits(parts ...string) pageResult {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.text, part) {
			r.t.Errorf("The result holds %q.", part)
		}
	}
	return r
}

// ref is the ref on the last line that matches a pattern and has one.
func (r pageResult) ref(pattern string) string {
	r.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for _, line := range slices.Backward(strings.Split(r.text, "\n")) {
		if found := refInLine.FindStringSubmatch(line); found != nil && wanted.MatchString(line) {
			return found[1]
		}
	}
	r.t.Fatalf("No line with a ref matches %q.", pattern)
	return ""
}

// number is the number that follows the first occurrence of a prefix.
func (r pageResult) number(prefix string) (number int) {
	r.t.Helper()
	_, rest, _ := strings.Cut(r.text, prefix)
	if _, err := fmt.Sscanf(rest, "%d", &number); err != nil {
		r.t.Fatalf("No number follows %q.", prefix)
	}
	return number
}

// lines is what the result shows of a page, below its heading, with [ref] for every ref.
func (r pageResult) lines() []string {
	lines := strings.Split(refInLine.ReplaceAllString(r.text, "[ref]"), "\n")
	return lines[min(3, len(lines)-1) : len(lines)-1]
}

func (r pageResult) shows(want string) {
	r.t.Helper()
	if got := strings.Join(r.ok().lines(), "\n"); got != strings.TrimSpace(want) {
		r.t.Errorf("The page reads\n%s\nwant\n%s", got, strings.TrimSpace(want))
	}
}
