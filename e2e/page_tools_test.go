package e2e

import (
	"fmt"
	"net/http"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

var pageToolTests = pageTests{
	"Tabs":     tabsAreListedMovedAndClosed,
	"Logs":     logsHoldNoCredentials,
	"Handover": handoverWaitsForTheUser,
	"Article":  longArticleIsKeptWhole,
	"Debugger": debuggerComesOnlyForActing,
	"Locked":   siteWithASavedPasswordWaitsForTheVault,
	"Secrets":  savedPasswordIsTypedAndNeverSeen,
}

func tabsAreListedMovedAndClosed(a *pageAgent) {
	tabs := func(verb string) pageResult { return a.call("page_tabs", pageArgs{"do": verb}) }
	tab := a.open(`<h1>First</h1>`).number("Tab ")
	tabs("back").fails("no page to go back to")
	a.call("page_open", pageArgs{"url": a.site.page("/second", `<h1>Second</h1>`), "tab": tab}).ok()
	tabs("back").ok(`heading "First"`)
	tabs("forward").ok(`heading "Second"`)
	a.inPage(`document.body.append("Added")`)
	tabs("reload").ok(`heading "Second"`).omits("Added")
	other := a.visit(a.site.url + "/page?token=Qx81abc").number("Tab ")
	tabs("list").ok(fmt.Sprintf(`tab %d "Test" %s/second (yours)`, tab, a.site.url), "(current, yours)").omits("Qx81abc")
	a.e.Page.WaitFor(a.tabs() + `.then(([one, two]) => one.groupId >= 0 && one.groupId === two.groupId)`)
	a.call("page_tabs", pageArgs{"do": "close", "tab": other}).ok("Closed")
	if count := a.tabCount(); count != 1 {
		a.t.Errorf("%d tabs are open, want 1.", count)
	}
}

func logsHoldNoCredentials(a *pageAgent) {
	a.site.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Set-Cookie", "id=HUSH1")
		_, _ = fmt.Fprint(w, `{"author":"Ada","access_token":"HUSH2"}`)
	})
	page := a.open(`<input id="pin" type="password" value="HUSH3"><script>console.warn("Early", 2)</script>
		<button onclick="fetch('/api?key=HUSH4&page=2', { method: 'POST', headers: { Authorization: 'Basic HUSH5', 'X-Own': 'HUSH6' }, body: JSON.stringify({ p: pin.value, n: 7 }) }); missing()">Go</button>`)
	a.act(clickOn(page.ref("Go"))).ok()
	number := a.call("page_log", pageArgs{"log": "network", "find": "/api"}).ok("POST 200", "page=2").omits("HUSH").number("instructions\">\n")
	a.call("page_log", pageArgs{"log": "network", "request": number}).ok(`"n":7`, `"author":"Ada"`).omits("HUSH")
	a.call("page_log", pageArgs{"log": "console"}).ok("warning: Early 2", "missing is not defined")
}

func handoverWaitsForTheUser(a *pageAgent) {
	tab := a.open(`<p id="state">Are you human?`).number("Tab ")
	a.begin("page_handover", pageArgs{"reason": "Solve the puzzle."})
	question := a.question(transcript.QuestionHandover)
	if question.Detail != "Solve the puzzle." || question.Tab != int64(tab) {
		a.t.Errorf("The question is %+v.", question)
	}
	a.inPage(`state.textContent = "Welcome"`)
	a.answer(question, true)
	a.finish().ok("Welcome")
}

func longArticleIsKeptWhole(a *pageAgent) {
	url := a.site.page("/long", `<nav><a href="/">Menu</a></nav><main><h1>Story</h1><p>See <a href="https://source.test/a">the source</a>.`+
		strings.Repeat("<p>A sentence of the long story.", 600)+`<p>The end.</main><footer>Imprint</footer>`)
	a.call("page_open", pageArgs{"url": url, "view": "text"}).
		ok("# Story", "[the source](https://source.test/a)", "All of it is in pages/Test.md").omits("Menu", "The end.")
	a.read(pageArgs{"view": "text"}).ok("pages/Test.md")
	if files := a.files(); len(files) != 1 || !strings.HasSuffix(files["pages/Test.md"], "The end.\n") {
		a.t.Errorf("The workspace holds %.300q.", files)
	}
}

func (a *pageAgent) savePassword(name, secret string) {
	a.t.Helper()
	browser.Call(a.e, api.SecretsPut, api.SecretParams{Name: name, Origin: " " + a.site.url + "/login?next=1 ", Secret: secret + "\n"})
	a.t.Cleanup(func() { browser.Call(a.e, api.SecretsDelete, api.Secret{Name: name, Origin: a.site.url}) })
}

func savedPasswordIsTypedAndNeverSeen(a *pageAgent) {
	const secret = `Wren & "Thistle" é7`
	a.savePassword("shop", secret)
	fields := `<input id="pass" type="password" aria-label="Password"><input aria-label="Note">`
	page := a.open(fields + `<p id="echo"></p><button onclick="report(pass.value); fetch('/api', { method: 'POST', body: btoa(encodeURIComponent('x')) + encodeURIComponent(pass.value) }); console.log(pass.value)">Send</button>
		<button onclick="echo.textContent = 'You typed ' + pass.value; document.title = pass.value; location.hash = pass.value">Echo</button>
		<iframe src="` + a.site.across(a.site.page("/other", strings.ReplaceAll(fields, "Password", "Foreign"))) + `"></iframe>`).ok(`secret="shop"`)
	typeSecret := func(label, name string) pageResult { return a.act(step("type", page.ref(label), "secret", name)) }
	typeSecret(`^textbox "Note`, "shop").fails("not a password field")
	typeSecret("Foreign", "shop").fails(`No password named "shop" is saved for http://localhost`)
	typeSecret("Password", "bank").fails(`Use "shop"`)
	typeSecret("Password", "shop").ok("filled")
	a.call("page_screenshot", pageArgs{}).ok()
	a.act(clickOn(page.ref("Send")), clickOn(page.ref("Echo"))).ok("You typed ••••••")
	a.wantReports(secret)

	a.call("page_screenshot", pageArgs{}).fails("shows a password")
	a.read(pageArgs{"find": "Wren"}).ok("no line holds")
	a.read(pageArgs{"view": "html"}).ok()
	a.call("page_tabs", pageArgs{"do": "list"}).ok()
	a.call("page_log", pageArgs{"log": "console"}).ok("••••••")
	number := a.call("page_log", pageArgs{"find": "/api"}).number("instructions\">\n")
	a.call("page_log", pageArgs{"request": number}).ok("••••••")
	requests := a.model.Requests()
	seen := strings.ReplaceAll(string(requests[len(requests)-1].Body)+browser.Literal(a.e.Events()), `find\":\"Wren`, "")
	if strings.Contains(seen, "Wren") || strings.Contains(seen, "Thistle") {
		a.t.Errorf("The password reached the model or an event: %.200s", seen[max(0, strings.Index(seen, "Thistle")-150):])
	}
}

func debuggerComesOnlyForActing(a *pageAgent) {
	// A command works only while the extension is attached.
	attached := a.tabs() + `.then(([tab]) => chrome.debugger.sendCommand({ tabId: tab.id }, "Page.getLayoutMetrics")).then(() => true, () => false)`
	page := a.open(`<button>Go</button>`)
	a.read(pageArgs{"view": "text"}).ok()
	if browser.Eval[bool](a.e.Page, attached) {
		a.t.Error("Reading attached the debugger.")
	}
	gate := enginetest.NewGate()
	a.model.SetScript(enginetest.Sequence(enginetest.Call("page_act", pageSteps(clickOn(page.ref("Go")))), enginetest.Reply{Text: []string{"Done."}, Hold: gate}))
	browser.Call(a.e, api.TurnSend, api.SendParams{Thread: a.thread, Text: "Go on."})
	a.e.Page.WaitFor(attached)
	gate.Open()
	a.finish().ok()
	a.e.Page.WaitFor(attached + `.then((still) => !still)`)
}

func siteWithASavedPasswordWaitsForTheVault(a *pageAgent) {
	a.savePassword("shop", "Wren-Thistle")
	a.open(`<p>It is Wren-Thistle`).ok("It is ••••••")
	browser.Call(a.e, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: vaultPhrase})
	defer browser.Call(a.e, api.VaultReset, api.Empty{})
	browser.Call(a.e, api.VaultLock, api.Empty{})
	a.visit(a.site.url + "/page").fails("the vault is locked").omits("Wren")
}
