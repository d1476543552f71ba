package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

var pageJobTests = pageTests{
	"Invoices": twelveInvoicesFromBehindALogin,
	"Research": fiveSourcesInASmallContext,
}

func twelveInvoicesFromBehindALogin(a *pageAgent) {
	const password = "heron-Gate-41"
	a.site.page("/login", `<form method="post" action="/enter"><input aria-label="Password" name="p" type="password"><button>Sign in</button></form>`)
	a.site.HandleFunc("POST /enter", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("p") == password {
			http.SetCookie(w, &http.Cookie{Name: "member", Value: "yes", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		}
		http.Redirect(w, r, "/bills", http.StatusSeeOther)
	})
	want, list := map[string]string{}, ""
	for month := 1; month <= 12; month++ {
		list += fmt.Sprintf(`<p><a href="/bills/%d/invoice.pdf" target="%s">Month %[1]d</a>`, month, []string{"", "_blank"}[month%2])
		want[strings.Replace(fmt.Sprintf("downloads/invoice-%d.pdf", month), "-1.", ".", 1)] = pdfOf(fmt.Sprint("Invoice ", month))
	}
	behindLogin := func(pattern string, content func(*http.Request) string) {
		a.site.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("member"); err != nil {
				http.Redirect(w, r, "/login", http.StatusFound)
				return
			}
			_, _ = fmt.Fprint(w, content(r))
		})
	}
	behindLogin("/bills", func(*http.Request) string { return pagePrelude + list })
	behindLogin("/bills/{month}/invoice.pdf", func(r *http.Request) string { return pdfOf("Invoice " + r.PathValue("month")) })
	a.savePassword("bills", password)
	a.set(api.SettingsChange{Approval: api.ApprovalAuto})

	a.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		last := pageResult{a.t, request.Last().Text}
		switch len(request.Results()) {
		case 0:
			return enginetest.Call("page_open", pageArgs{"url": a.site.url + "/bills"})
		case 1:
			return enginetest.Call("page_act", pageSteps(step("type", last.ref("Password"), "secret", "bills"), clickOn(last.ref("Sign in"))))
		case 2:
			var steps []pageArgs
			for month := 1; month <= 12; month++ {
				steps = append(steps, pageArgs{"do": "download", "ref": last.ref(fmt.Sprintf(`"Month %d"`, month))})
			}
			return enginetest.Call("page_act", pageSteps(steps...))
		}
		return enginetest.Say("Done.")
	})
	browser.Call(a.e, api.TurnSend, api.SendParams{Thread: a.thread, Text: "Get this year's invoices from " + a.site.url + "/bills."})
	a.answer(a.approval(`Click button "Sign in"`, "Password: ••••••"), true)
	a.finish().ok("All 12 steps were done.")
	a.wantFiles(want)
}

func fiveSourcesInASmallContext(a *pageAgent) {
	at := func(host, path string) string { return strings.Replace(a.site.url, "127.0.0.1", host, 1) + path }
	results := []string{`<nav><a href="/about">About</a></nav><div data-text-ad><h3><a href="https://advert.test/">Advert</a></h3></div>`}
	for source := range 5 {
		path := fmt.Sprint("/source", source)
		a.site.page(path, fmt.Sprintf(`<nav>%s</nav><article><h1>Source</h1><p>FACT-%d%s</article>`, strings.Repeat(`<a href="/">Menu</a>`, 200), source, strings.Repeat("<p>More words on beans, and how they grow.", 400)))
		results = append(results, fmt.Sprintf(`<div><h2><a href="/l/?to=%s">Beans %d</a></h2><p>A snippet on beans.</div>`, url.QueryEscape(at(fmt.Sprintf("site%d.test", source), path)), source))
	}
	a.site.page("/find", strings.Join(results, ""))
	a.set(api.SettingsChange{Approval: api.ApprovalAuto, SearchURL: new(at("engine.test", "/find?q=%s"))})
	a.model.Window = 8192
	browser.Call(a.e, api.ThreadsUpdate, api.UpdateParams{Thread: a.thread, ContextTokens: new(int64(8192))})

	// The model remembers nothing but what its request holds, as a real one.
	addresses, facts := regexp.MustCompile(`http://site\d\.test:\d+/source\d`), regexp.MustCompile(`FACT-\d`)
	a.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		var texts []string
		for _, message := range request.Messages {
			texts = append(texts, message.Text)
		}
		all := strings.Join(texts, "\n")
		known := strings.Join(facts.FindAllString(all, -1), " ")
		if len(request.Tools) == 0 {
			return enginetest.Say(known, " ", strings.Join(addresses.FindAllString(all, -1), " "))
		}
		for _, address := range addresses.FindAllString(all, -1) {
			if !strings.Contains(known, "FACT-"+address[len(address)-1:]) {
				return enginetest.Call("page_open", pageArgs{"url": address, "view": "text"})
			}
		}
		if known == "" {
			return enginetest.Call("web_search", pageArgs{"query": "beans & peas"})
		}
		return enginetest.Say(known)
	})
	browser.Call(a.e, api.TurnSend, api.SendParams{Thread: a.thread, Text: "Find out how beans grow."})
	a.rest(api.StatusIdle)

	messages := browser.Call(a.e, api.MessagesList, api.MessagesParams{Thread: a.thread}).Messages
	pageResult{a.t, messages[2].Blocks[0].Text}.ok("5 results", `1. "Beans 0"`, `"A snippet on beans."`).omits("Advert", "About")
	pageResult{a.t, messages[len(messages)-1].Text()}.ok("FACT-0", "FACT-1", "FACT-2", "FACT-3", "FACT-4")
	calls := 0
	for _, message := range messages {
		if message.Role == transcript.RoleTool {
			calls++
		}
	}
	for _, request := range a.model.Requests() {
		if request.Refused != "" || calls != 6 {
			a.t.Fatalf("After %d calls, a request was refused with %q.", calls, request.Refused)
		}
	}
}
