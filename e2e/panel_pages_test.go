package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// pageMove is a reply that may depend on the turn's first result, which is a page's outline.
type pageMove func(outline string) enginetest.Reply

func fixedMove(reply enginetest.Reply) pageMove {
	return func(string) enginetest.Reply { return reply }
}

// stepOn is a page_act of one step, on the element that has a label.
func stepOn(do, label string) pageMove {
	return func(outline string) enginetest.Reply {
		return enginetest.Call("page_act", map[string]any{"steps": []map[string]string{{"do": do, "ref": refLabelled(outline, label)}}})
	}
}

// scriptOnPage has the model open a page in each turn, and then make the moves.
func (s *panelScene) scriptOnPage(url string, moves ...pageMove) {
	s.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		results := request.Results()
		if len(results) == 0 {
			return enginetest.Call("page_open", map[string]string{"url": url})
		}
		return moves[min(len(results), len(moves))-1](results[0])
	})
}

func (s *panelScene) servePage(html string) string {
	return s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8">`+html)
	}))
}

func (s *panelScene) allowPages() {
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{PageRead: new(true), PageAct: new(true)})
}

func (s *panelScene) wantInFront(url string) {
	s.t.Helper()
	s.WaitFor(`chrome.tabs.query({ active: true }).then((tabs) => tabs.some(({ url }) => url.startsWith(` + browser.Literal(url) + `)))`)
}

func panelApprovals(s *panelScene) {
	var orders atomic.Int64
	shop := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			orders.Add(1)
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Basket</title><form method="post">
			<label>Note <input name="note" value="Leave it at <b>the door</b>"></label><button>Buy now</button></form>`)
	}))
	order := func(text, answer string, want int64) {
		s.t.Helper()
		s.scriptOnPage(shop, stepOn("click", "Buy now"), fixedMove(enginetest.Say("Ended: "+text)))
		s.send(text)
		if answer != "" {
			s.Click(answer)
		}
		s.wantAnswer("Ended: " + text)
		if orders.Load() != want {
			s.t.Fatalf("After %q the shop has %d orders, want %d.", text, orders.Load(), want)
		}
	}
	s.allowPages()
	s.begin()
	s.scriptOnPage(shop, stepOn("click", "Buy now"), fixedMove(enginetest.Say("I bought nothing.")))
	// A click that lands just as a question appears answers nothing.
	s.Run(`new MutationObserver((_, observer) => {
		const always = document.querySelector(".card .long");
		always?.click();
		if (always) observer.disconnect();
	}).observe(document.body, { childList: true, subtree: true })`)
	s.send("Buy what is in my basket")
	s.wantTexts(".card pre", shop+"/")
	s.look("question-visit")
	s.Click("Allow once")
	s.wantTexts(".card pre", "Note: Leave it at <b>the door</b>")
	s.look("question-buy")
	s.Click("Show the tab")
	s.wantInFront(shop)
	s.browser.Attach(shop).Close()
	s.Click("Show the tab")
	s.wantError("has been closed")
	s.Click("Don’t allow")
	s.wantAnswer("I bought nothing.")
	s.wantSettings("no lasting approval", func(settings api.Settings) bool { return len(settings.Grants) == 0 })

	order("Buy it once", "Allow once", 1)
	order("Buy it from now on", "Always allow purchases on "+shop, 2)
	order("Buy it unasked", "", 3)
	thread := s.thread()
	s.openSettings()
	s.Click("Sites Blocked sites, lasting approvals and passwords.")
	s.WaitText("Allows purchases")
	s.look("sites-grant")
	s.Click("Revoke purchases on " + shop)
	s.WaitNoText("Allows purchases")
	s.Run(`location.hash = "#/thread/` + thread + `"`)
	order("Buy it after all", "Don’t allow", 3)
}

func panelHandover(s *panelScene) {
	const reason = "Please solve the **CAPTCHA**, so that I can fetch your bill."
	site := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/bill.csv" {
			w.Header().Set("Content-Type", "text/csv")
			_, _ = io.WriteString(w, "May,12.50\n")
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Bills</title><h1>Your bills</h1>
			<button onclick="this.after('Welcome back')">I am human</button> <a href="/bill.csv" download>May</a>`)
	}))
	handover := fixedMove(enginetest.Call("page_handover", map[string]string{"reason": reason}))
	s.allowPages()
	s.begin()
	s.scriptOnPage(site, handover, stepOn("download", "May"), fixedMove(enginetest.Say("Here is the bill.")))
	s.send("Fetch my bill from " + site)
	s.wantTexts(".card pre", reason)
	s.look("question-handover")
	s.Click("Show the tab")
	s.wantInFront(site)
	s.browser.Attach(site).Click("I am human")
	s.Click("I’m done")
	s.wantAnswer("Here is the bill.")
	if results := s.lastRequest().Results(); !strings.Contains(results[1], "Welcome back") {
		s.t.Errorf("After the handover the model read %s", results[1])
	}
	s.wantTexts(".step summary", "Opened "+strings.TrimPrefix(site, "http://"), "Handed the tab over to you", "Downloaded “May”")
	s.look("page-download")
	s.Click("Download downloads/bill.csv")
	if got := fileText(s.t, s.browser.Download("bill.csv")); got != "May,12.50\n" {
		s.t.Errorf("The bill holds %q.", got)
	}

	s.script(enginetest.Call("page_screenshot", "{}"), enginetest.Say("It is plain."))
	s.ask("How does the page look?", "It is plain.")
	s.WaitText("Took a screenshot of “Bills”")
	s.WaitFor(`document.querySelector("img[alt=Screenshot]")?.naturalWidth > 0`)
	s.look("page-screenshot")

	s.scriptOnPage(site, handover, fixedMove(enginetest.Say("Then I stop here.")))
	s.send("And June?")
	s.Click("Cancel")
	s.wantAnswer("Then I stop here.")
	s.WaitFor(`document.querySelector(".step.denied")`)
}

func panelSelection(s *panelScene) {
	const passage = `Sencha is steamed, not <i>roasted</i>, which keeps its leaves green and gives it a grassy taste.`
	site := s.servePage(`<title>Green teas</title><p>Sencha is steamed, not &lt;i>roasted&lt;/i>, which keeps its leaves green and gives it a grassy taste.</p><p>Hojicha is roasted.</p>`)
	s.begin(enginetest.Say("Steam stops the leaves from browning."), enginetest.Say("Over charcoal."), enginetest.Say("No page came."))
	s.Close()
	page := s.browser.Open(site)
	s.Page = s.browser.OpenSidePanel(page)
	s.WaitText("Green teas")
	s.Click("Add selected text")
	s.wantError("No selected text")
	page.Run(`getSelection().selectAllChildren(document.querySelector("p"))`)
	s.Click("Add selected text")
	s.Click("Remove the selection")
	s.WaitFor(`document.querySelectorAll(".chip").length === 1`)
	s.Click("Add selected text")
	s.WaitText("Sencha is steamed")
	s.look("selection-draft")
	s.ask("Why?", "Steam stops")
	s.wantTexts(".bubble .selection", passage)
	s.wantTexts(".chip")
	s.look("selection-sent")
	if !strings.Contains(s.lastRequest().Prompt(), passage) {
		s.t.Errorf("The model was sent %s", s.lastRequest().Prompt())
	}

	// No test can open the browser's context menu, so this does what the service worker then does.
	page.Run(`getSelection().selectAllChildren(document.querySelector("p + p"))`)
	share := browser.Eval[string](s.Page, `chrome.windows.getCurrent().then(async ({ id }) =>
		JSON.stringify({ ["share." + id]: await chrome.runtime.sendMessage({ type: "tab.current", windowId: id, selection: true }) }))`)
	wantTaken := func() {
		s.t.Helper()
		s.WaitFor(`document.querySelector(".chips")?.innerText.includes("Hojicha") && document.activeElement.matches(".composer-dock textarea")`)
		s.WaitFor(`chrome.storage.session.get().then((all) => !Object.keys(all).some((key) => key.startsWith("share.")))`)
	}
	s.openSettings()
	s.engine.Page.Run(`chrome.storage.session.set(` + share + `)`)
	wantTaken()
	s.Click("Remove this page")
	s.wantTexts(".chip")
	s.Close()
	s.engine.Page.Run(`chrome.storage.session.set(` + share + `)`)
	s.Page = s.browser.OpenSidePanel(page)
	wantTaken()
	s.ask("How?", "Over charcoal.")

	s.onMessage("How?", "Edit and resend")
	s.Click("Remove the selection")
	s.Click("Resend")
	s.wantAnswer("No page came.")
	if strings.Contains(string(s.lastRequest().Body), "Hojicha") {
		s.t.Error("The model was sent a selection that had been removed.")
	}

	s.Click("New thread")
	s.WaitFor(`document.querySelector(".chip")`)
	browser.Call(s.engine, api.SitesBlock, api.SiteRef{Site: site})
	s.wantTexts(".chip")
}
