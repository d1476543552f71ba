package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

var pageScriptTests = pageTests{
	"ScriptPagesThroughASite":    scriptPagesThroughASite,
	"ScriptKeepsToTheSwitches":   scriptKeepsToTheSwitches,
	"ScriptAsksBeforeDataLeaves": scriptAsksBeforeDataLeaves,
}

const (
	catalogPages = 20
	// catalogScript follows the Next link from CATALOG, and writes what each page lists.
	catalogScript = `const rows = ["name,price"];
let page = await tools.page_open({ url: "CATALOG" });
for (;;) {
  for (const [, name, price] of page.matchAll(/(Item \d+) costs ([\d.]+)/g)) rows.push(name + "," + price);
  const next = /link "Next" \[(e\d+)\]/.exec(page);
  if (!next) break;
  await tools.page_act({ steps: [{ do: "click", ref: next[1] }] });
  page = await tools.page_read({});
}
await files.write("catalog.csv", rows.join("\n") + "\n");
return rows.length - 1 + " rows";`
)

// catalogPage serves so many pages of ten items. Each page is longer than a model is shown by default.
func catalogPage(pages int, served *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/catalog" {
			return
		}
		served.Add(1)
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		_, _ = fmt.Fprintf(w, "<!doctype html><title>Catalog, page %d</title>", page+1)
		for item := page * 10; item < page*10+10; item++ {
			_, _ = fmt.Fprintf(w, "<h2>Item %d costs %d.50</h2>%s", item, item*3, strings.Repeat("<p>"+strings.Repeat("Fine goods. ", 8)+"</p>", 9))
		}
		if page+1 < pages {
			_, _ = fmt.Fprintf(w, `<a href="?page=%d">Next</a>`, page+1)
		}
	}
}

func catalogCSV(pages int) string {
	table := []byte("name,price\n")
	for item := range pages * 10 {
		table = fmt.Appendf(table, "Item %d,%d.50\n", item, item*3)
	}
	return string(table)
}

func scriptPagesThroughASite(a *pageAgent) {
	var served atomic.Int64
	a.site.Handle("/catalog", catalogPage(catalogPages, &served))
	a.set(api.SettingsChange{Approval: api.ApprovalAuto})
	a.says = "Put " + a.site.url + "/catalog into a CSV."
	a.call("code", pageArgs{"source": strings.Replace(catalogScript, "CATALOG", a.site.url+"/catalog", 1)}).ok("200 rows")
	wantCatalog := func(runs int64) {
		a.t.Helper()
		if got := string(browser.Call(a.e, api.FilesRead, api.ReadParams{Thread: a.thread, Path: "catalog.csv"}).Data); got != catalogCSV(catalogPages) {
			a.t.Errorf("The CSV is:\n%s", got)
		}
		if requests := len(a.model.Requests()); requests != 2 || served.Load() != runs*catalogPages {
			a.t.Errorf("It took %d model requests and %d loads in all, want 2 and %d.", requests, served.Load(), runs*catalogPages)
		}
	}
	wantCatalog(1)

	a.writeFile("catalog.csv", "stale")
	script := a.saveScript("Catalog")
	browser.Call(a.e, api.ScriptsSchedule, api.ScheduleParams{Script: script.Script, Schedule: &api.Schedule{Every: 60, From: time.Now().Add(2 * time.Second).UnixMilli()}})
	if run := a.awaitRun(script, api.RunDone); !run.Scheduled || run.Text != "200 rows" {
		a.t.Errorf("The run is %+v.", run)
	}
	wantCatalog(2)
}

// saveScript saves the thread's newest script until the test ends.
func (a *pageAgent) saveScript(name string) api.ScriptRef {
	script := api.ScriptRef{Script: browser.Call(a.e, api.ScriptsSave, api.SaveParams{Name: name, Thread: a.thread}).ID}
	a.t.Cleanup(func() { browser.Call(a.e, api.ScriptsDelete, script) })
	return script
}

// awaitRun waits until a script's first run has ended or asks something.
func (a *pageAgent) awaitRun(script api.ScriptRef, want api.RunStatus) api.ScriptRun {
	a.t.Helper()
	run := *a.e.WaitEvent(func(event api.Event) bool {
		return event.Run != nil && event.Run.Script == script.Script && event.Run.Status != api.RunRunning
	}).Run
	if run.Status != want {
		a.t.Fatalf("The run is %+v, want it %s.", run, want)
	}
	return run
}

func scriptKeepsToTheSwitches(a *pageAgent) {
	a.share(a.site.page("/private", `<p>Balance 4711</p><button onclick="report('paid')">Pay</button>`))
	pay := a.read(pageArgs{}).ok().ref("Pay")
	tries := fmt.Sprintf(`for (const [name, args] of [["page_act", {steps: [{do: "click", ref: %q}]}], ["page_read", {}], ["page_screenshot", {}]])
		console.log(await tools[name](args).catch((error) => error.outcome))`, pay)
	for _, off := range []api.SettingsChange{{PageAct: new(false)}, {PageRead: new(false)}} {
		a.set(off)
		a.begin("code", pageArgs{"source": tries})
		a.answer(a.question(transcript.QuestionSwitch), false)
		a.finish().ok("denied\ndenied\ndenied").omits("4711")
	}
	a.wantTouched()

	a.begin("code", pageArgs{"source": "return await tools.page_read({})"})
	a.answer(a.question(transcript.QuestionSwitch), true)
	a.finish().ok("Balance 4711")

	// Saving a script does not keep the leave that it had.
	script := a.saveScript("Balance")
	a.set(api.SettingsChange{PageRead: new(false)})
	browser.Call(a.e, api.ScriptsRun, script)
	a.awaitRun(script, api.RunWaiting)
	a.answer(a.question(transcript.QuestionSwitch), false)
	a.rest(api.StatusIdle)
	if run := browser.Call(a.e, api.ScriptsGet, script).Last; run.Status != api.RunFailed || !strings.Contains(run.Text, "denied") {
		a.t.Errorf("With the switch off, the run is %+v.", run)
	}
}

func scriptAsksBeforeDataLeaves(a *pageAgent) {
	var served atomic.Int64
	a.site.Handle("/catalog", catalogPage(1, &served))
	a.set(api.SettingsChange{Approval: api.ApprovalAuto})
	url := a.site.url + "/catalog?code="
	a.begin("code", pageArgs{"source": fmt.Sprintf(`await tools.page_open({url: %q + 6 * 7}); return "Opened."`, url)})
	question := a.question(transcript.QuestionApproval)
	if question.Detail != url+"42" || served.Load() != 0 {
		a.t.Errorf("It asks about %q, after %d loads.", question.Detail, served.Load())
	}
	a.answer(question, true)
	a.finish().ok("Opened.")
}

func panelScript(s *panelScene) {
	var served atomic.Int64
	reached := make(chan struct{}, 1)
	site := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/slow" {
			catalogPage(2, &served)(w, r)
			return
		}
		reached <- struct{}{}
		select {
		case <-r.Context().Done():
		case <-s.t.Context().Done():
		}
		_, _ = io.WriteString(w, "Late.")
	}))
	site = strings.TrimSuffix(site, "/")
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{PageRead: new(true), Approval: api.ApprovalFull})
	s.begin(
		enginetest.Call("code", pageArgs{"source": "await files.read('<b>notes</b>.txt').catch(() => {});\n" + strings.Replace(catalogScript, "CATALOG", site+"/catalog", 1)}),
		enginetest.Say("It has 20 rows."),
		enginetest.Call("code", pageArgs{"source": fmt.Sprintf(`await files.write("log.txt", "long ".repeat(999)); await tools.page_open({url: %q})`, site+"/slow")}),
		enginetest.Say("I cannot tell."),
	)
	s.send("Put the catalog into a CSV")
	s.wantTexts(".script-latest .note", "Needs your answer")
	s.look("script-question")
	s.Click("Turn on and continue")
	s.wantAnswer("It has 20 rows.")
	s.ClickCSS(".step summary")
	s.WaitText("5 calls, 1 not successful")
	s.WaitText("Read <b>notes</b>.txt Failed")
	s.WaitText("Wrote catalog.csv")
	s.look("script-done")
	s.ClickCSS(".step summary")

	s.send("Now the slow page")
	awaitSignal(s.t, "the request", reached)
	s.WaitText("Call 2: Opening")
	s.browser.KillEngine()
	s.WaitText("which of the script’s calls were done")
	s.WaitNoText("Retry")
	s.ClickCSS(".step.unknown summary")
	s.WaitText("Wrote log.txt")
	s.look("script-cut-off")
	s.Click("Continue")
	s.wantAnswer("I cannot tell.")
}
