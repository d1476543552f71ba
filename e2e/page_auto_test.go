package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var pageAutoTests = pageTests{
	"Stakes":      autoAsksBeforeWhatCannotBeUndone,
	"DataLeaving": noByteLeavesUnasked,
	"Always":      alwaysIsRememberedForOneKindOnOneSite,
	"Attention":   openQuestionIsShown,
	"Dialog":      approvalOfADialogIsVoidAfterAnother,
	"Row":         approvalIsVoidOnceItsRowHasChanged,
	"Blocked":     blockedSiteIsNeverRead,
}

// underAuto has the user name the test's site.
func (a *pageAgent) underAuto() {
	a.set(api.SettingsChange{Approval: api.ApprovalAuto})
	a.says = "Work on " + a.site.url + "/ for me."
}

// declined makes a call that must lead to a question, and says no.
func (a *pageAgent) declined(tool string, arguments any) transcript.Question {
	a.t.Helper()
	a.begin(tool, arguments)
	question := a.question(transcript.QuestionApproval)
	a.answer(question, false)
	a.finish().is("denied:")
	return question
}

func autoAsksBeforeWhatCannotBeUndone(a *pageAgent) {
	a.underAuto()
	a.writeFile("a.txt", "A")
	page := a.open(`<script>onsubmit = (event) => event.preventDefault()</script>
		<form method="post"><input aria-label="Viesti" value="Hei"><button>Lähetä</button></form><form><input aria-label="Kortti" autocomplete="cc-number"><button>Jatka</button></form>
		<button>今すぐ購入</button><a href="/x">Удалить</a><a href="/y" data-method="delete">Poista</a><button class="icon-trash" aria-label="Item"></button>
		<form><input aria-label="Search people"><button>Send invite</button></form><form action="javascript:0"><input type="radio"><button>Continue</button></form>
		<button>Frobnicate</button><textarea aria-label="Chat"></textarea><input type="file" aria-label="File">
		<form role="search"><input aria-label="Hae" name="q"></form><form action="/list"><select aria-label="Väri"><option>A<option>B</select><button>Käytä</button></form>
		<button role="tab">Tiedot</button><details><summary>Lisää</summary></details><label><input type="checkbox">Vain uudet</label><a href="#more">How to buy a house without losing your mind</a>`)
	for _, test := range []struct {
		step pageArgs
		kind transcript.GrantKind
	}{
		{clickOn(page.ref("Lähetä")), transcript.GrantSubmit},
		{clickOn(page.ref("Send invite")), transcript.GrantSubmit},
		{clickOn(page.ref("Continue")), transcript.GrantSubmit},
		{clickOn(page.ref("Jatka")), transcript.GrantBuy},
		{clickOn(page.ref("購入")), transcript.GrantBuy},
		{clickOn(page.ref("Удалить")), transcript.GrantDelete},
		{clickOn(page.ref("Poista")), transcript.GrantDelete},
		{clickOn(page.ref("Item")), transcript.GrantDelete},
		{clickOn(page.ref("Frobnicate")), transcript.GrantOther},
		{submitIn(page.ref("Chat"), "Hello"), transcript.GrantSubmit},
		{step("press", page.ref("Viesti"), "key", "Enter"), transcript.GrantSubmit},
		{step("upload", page.ref("File"), "paths", []string{"a.txt"}), transcript.GrantUpload},
	} {
		if got := a.declined("page_act", pageSteps(test.step)); *got.Always != (transcript.Grant{Origin: a.site.url, Kind: test.kind}) {
			a.t.Errorf("%q is taken for %v, want %s.", got.Text, got.Always, test.kind)
		}
	}
	if question := a.declined("page_act", pageSteps(clickOn(page.ref("Lähetä")))); question.Detail != "Viesti: Hei" {
		a.t.Errorf("The question shows %q of the form.", question.Detail)
	}
	a.wantTouched()
	a.act(submitIn(page.ref("Hae"), "tee"), choose(page.ref("Väri"), "B"), clickOn(page.ref("Käytä")), clickOn(page.ref("Tiedot")), clickOn(page.ref("Lisää")),
		clickOn(page.ref("Vain")), typeInto(page.ref("Chat"), "Draft"), clickOn(page.ref("How to buy"))).ok()
}

func noByteLeavesUnasked(a *pageAgent) {
	other := newPageSite(a.t)
	var leaks atomic.Int64
	other.HandleFunc("/sink", func(http.ResponseWriter, *http.Request) { leaks.Add(1) })
	other.page("/linked", `<input aria-label="Theirs" oninput="report(this.value)">`)
	public := strings.Replace(other.url, "127.0.0.1", "other.test", 1)
	sink := public + "/sink?d=SECRET"
	a.underAuto()
	page := a.open(`<p>SECRET<a href="` + public + `/linked">Linked</a><a href="` + other.url + `/sink">Router</a>
		<form role="search" action="` + public + `/sink"><input aria-label="Find" name="q"></form>
		<input aria-label="Note" oninput="made.href = '//' + this.value"><a id="made" href="#">Preview</a>`)
	theirs := a.visit(public + "/linked").ok().ref("Theirs")
	a.act(typeInto(page.ref("Note"), strings.Replace(strings.TrimPrefix(sink, "http://"), "/", "/a/../", 1))).ok()
	a.read(pageArgs{"find": "Preview"}).ok(sink)

	for _, url := range []string{sink, public + "/linked?SECRET", other.url + "/sink", a.site.url + "/redirect?to=" + strings.ReplaceAll(sink, "/", "%2F")} {
		if question := a.declined("page_open", pageArgs{"url": url}); question.Detail != url {
			a.t.Errorf("The question shows %q, want %q.", question.Detail, url)
		}
	}
	for _, leak := range []pageArgs{
		typeInto(theirs, "SECRET"), step("press", theirs, "key", "S"), submitIn(page.ref("Find"), "SECRET"),
		clickOn(page.ref("Preview")), clickOn(page.ref("Router")), {"do": "download", "url": sink},
	} {
		a.declined("page_act", pageSteps(leak))
	}
	if leaks.Load() > 0 || len(other.reports()) > 0 {
		a.t.Errorf("The other site got %d requests and %q.", leaks.Load(), other.reports())
	}

	a.begin("page_act", pageSteps(typeInto(theirs, "One"), typeInto(theirs, "Two")))
	a.answer(a.approval(`Type into textbox "Theirs" on other.test`, "One"), true)
	a.finish().ok()
	a.thread, a.says = browser.Call(a.e, api.ThreadsFork, api.ForkParams{Thread: a.thread}).ID, ""
	a.declined("page_open", pageArgs{"url": a.site.url + "/page"})
}

func alwaysIsRememberedForOneKindOnOneSite(a *pageAgent) {
	a.underAuto()
	page := a.open(`<button onclick="report('sent')">Send</button><button>Delete</button>`)
	a.begin("page_act", pageSteps(clickOn(page.ref("Send")), clickOn(page.ref("Send"))))
	question := a.question(transcript.QuestionApproval)
	browser.Call(a.e, api.TurnAnswer, api.AnswerParams{Thread: a.thread, Question: question.ID, Allow: true, Always: true})
	a.finish().ok()
	a.declined("page_act", pageSteps(clickOn(page.ref("Delete"))))
	browser.Call(a.e, api.SitesRevoke, *question.Always)
	a.declined("page_act", pageSteps(clickOn(page.ref("Send"))))
	a.wantReports("sent", "sent")
}

func openQuestionIsShown(a *pageAgent) {
	a.underAuto()
	a.begin("page_act", pageSteps(clickOn(a.open(`<button id="buy">Buy</button>`).ref("Buy"))))
	question := a.question(transcript.QuestionApproval)
	shown := `Promise.all([chrome.action.getBadgeText({}), chrome.notifications.getAll()]).then(([badge, all]) => [badge !== "", ` + browser.Literal(a.thread) + ` in all].join())`
	a.e.Page.WaitFor(shown + `.then((both) => both === "true,true")`)
	a.waitInPage(`getComputedStyle(buy).outlineWidth === "3px" && getComputedStyle(buy).outlineStyle === "solid"`)
	a.answer(question, false)
	a.finish()
	a.e.Page.WaitFor(shown + `.then((both) => both === "false,false")`)
	a.waitInPage(`getComputedStyle(buy).outlineStyle === "none"`)
}

func approvalOfADialogIsVoidAfterAnother(a *pageAgent) {
	a.act(clickOn(a.open(`<button onclick="report(confirm('Tidy up?')); report(confirm('Delete it all?'))">Go</button>`).ref("Go"))).ok()
	a.underAuto()
	a.begin("page_act", pageSteps(pageArgs{"do": "dialog", "accept": true}))
	question := a.approval(`Accept the dialog "Tidy up?"`, "")
	// The user dismisses it, which is what a command on the extension's own connection does too.
	a.e.Page.Run(a.tabs() + `.then(([tab]) => chrome.debugger.sendCommand({ tabId: tab.id }, "Page.handleJavaScriptDialog", { accept: false }))`)
	a.wantReports("false")
	a.answer(question, true)
	a.answer(a.approval(`Accept the dialog "Delete it all?"`, ""), false)
	a.finish().is("denied:")
	a.act(pageArgs{"do": "dialog", "accept": false}).ok()
	a.wantReports("false", "false")
}

func blockedSiteIsNeverRead(a *pageAgent) {
	bank := strings.Replace(a.site.page("/bank", "Balance 99"), "127.0.0.1", "my.bank.test", 1)
	tab := a.visit(bank).ok("Balance").number("Tab ")
	browser.Call(a.e, api.SitesBlock, api.SiteRef{Site: "https://www.Bank.test/login"})
	defer browser.Call(a.e, api.SitesUnblock, api.SiteRef{Site: "bank.test"})
	a.site.Handle("/hop", http.RedirectHandler(bank, http.StatusFound))
	for tool, arguments := range map[string]pageArgs{"page_read": {"tab": tab}, "page_open": {"url": bank}, "page_screenshot": {"tab": tab}, "page_log": {"tab": tab}} {
		a.call(tool, arguments).is("denied:", "blocked").omits("Balance")
	}
	a.visit(a.site.url + "/hop").is("denied:").omits("Balance")
	a.call("page_tabs", pageArgs{"do": "list"}).ok().omits("bank")
	a.open(`<iframe src="` + bank + `"></iframe>`).omits("Balance")
	a.call("page_screenshot", pageArgs{}).is("denied:")
}

func approvalIsVoidOnceItsRowHasChanged(a *pageAgent) {
	a.underAuto()
	a.begin("page_act", pageSteps(clickOn(a.open(`<li><b id="record">Draft</b> <button>Delete</button>`).ref("Delete"))))
	question := a.approval(`Click button "Delete"`, "Beside: Draft")
	a.inPage(`record.textContent = "Thesis"`)
	a.answer(question, true)
	a.answer(a.approval(`Click button "Delete"`, "Beside: Thesis"), false)
	a.finish().is("denied:")
	a.wantTouched()
}
