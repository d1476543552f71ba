package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const (
	storyRequest = "put the prices on this page into prices.csv, then sign me up for the newsletter"
	storyEmail   = "reader@example.org"
	storyPrices  = "product,price\nSencha,8.50\nEarl Grey,6.20\nRooibos,5.90\n"
	storyShop    = `<!doctype html><html lang="en"><meta charset="utf-8"><title>The Tea Shop</title>
		<h1>Loose teas</h1>
		<ul><li>Sencha: €8.50<li>Earl Grey: €6.20<li>Rooibos: €5.90</ul>
		<form method="post" action="/newsletter"><label>Email <input name="email" type="email"></label> <button>Subscribe</button></form>`
)

// TestStory is Bobbin's main job, from the first run to after a restart, in the real side panel.
func TestStory(t *testing.T) {
	t.Parallel()
	shop, signUps := serveStoryShop(t)
	gate := enginetest.NewGate()
	model := enginetest.NewModel(storyScript(gate))
	model.Key = "sk-story"
	b := browser.Launch(t, withMouse)
	page := b.Open(shop)
	panel := b.OpenSidePanel(page)

	panel.Click("Custom URL")
	panel.Type("Server URL", modelserver.Serve(t, model)+"/v1")
	panel.Type("API key", model.Key)
	panel.Click("Connect")
	panel.WaitFor(`document.querySelector(".options [aria-pressed=true]")`)
	panel.Click("Test and use")
	panel.Click("Read pages")
	panel.Click("Act on pages")
	panel.WaitFor(`document.querySelectorAll("[role=switch][aria-checked=true]").length === 2`)
	panel.WaitText("The Tea Shop")
	panel.Type("Message", storyRequest)
	lookAt(t, panel, "story-request")
	panel.PressEnter()
	panel.WaitText("Read “The Tea Shop”")
	awaitSignal(t, "the request after the page was read", gate.Reached())

	panel.Close()
	gate.Open()
	e := b.Connect()
	thread := browser.Call(e, api.ThreadsList, api.Empty{}).Threads[0].ID
	e.WaitStatus(thread, api.StatusWaiting)
	if got := signUps(); len(got) > 0 {
		t.Errorf("The shop got the sign-ups %q before the user was asked.", got)
	}
	panel = b.OpenSidePanel(page)
	panel.WaitText("Email: " + storyEmail)
	lookAt(t, panel, "story-question")
	panel.Click("Allow once")
	e.WaitStatus(thread, api.StatusIdle)
	requests := len(model.Requests())
	b.Quit()
	b.Start()

	panel = b.OpenSidePanel(b.Open(shop + "/?again"))
	for _, text := range []string{storyRequest, "Wrote prices.csv", "Typed in “Email”, clicked “Subscribe”", "You are signed up"} {
		panel.WaitText(text)
	}
	lookAt(t, panel, "story")
	panel.ClickCSS(".step:not([open]) summary")
	panel.WaitText("Call to page_read")
	lookAt(t, panel, "story-step")
	panel.Click("Download prices.csv")
	if got := fileText(t, b.Download("prices.csv")); got != storyPrices {
		t.Errorf("prices.csv holds %q, want %q.", got, storyPrices)
	}
	if got := signUps(); !slices.Equal(got, []string{storyEmail}) {
		t.Errorf("The shop got the sign-ups %q.", got)
	}
	wantRequests(t, model, requests)
}

func serveStoryShop(t *testing.T) (url string, signUps func() []string) {
	var mu sync.Mutex
	var emails []string
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, storyShop) })
	routes.HandleFunc("POST /newsletter", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		emails = append(emails, r.PostFormValue("email"))
		_, _ = io.WriteString(w, "<!doctype html><title>The Tea Shop</title><h1>Thanks for subscribing</h1>")
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(emails)
	}
}

// storyScript knows the prices, the form and the outcome only from what the tools return.
func storyScript(afterReading *enginetest.Gate) enginetest.Script {
	return func(request enginetest.Request) enginetest.Reply {
		if !strings.Contains(request.Prompt(), storyRequest) {
			return enginetest.Say("OK")
		}
		results := request.Results()
		if len(results) == 0 {
			return enginetest.Call("page_read", "{}")
		}
		var csv, table strings.Builder
		for _, found := range regexp.MustCompile(`([A-Z][A-Za-z ]+): €([\d.]+)`).FindAllStringSubmatch(results[0], -1) {
			csv.WriteString(found[1] + "," + found[2] + "\n")
			table.WriteString("| " + found[1] + " | €" + found[2] + " |\n")
		}
		switch {
		case len(results) == 1:
			reply := writeReply("prices.csv", "product,price\n"+csv.String())
			reply.Hold = afterReading
			return reply
		case len(results) == 2:
			return enginetest.Call("page_act", map[string]any{"steps": []map[string]string{
				{"do": "type", "ref": refLabelled(results[0], "Email"), "text": storyEmail},
				{"do": "click", "ref": refLabelled(results[0], "Subscribe")},
			}})
		case !strings.Contains(results[2], "Thanks for subscribing"):
			return enginetest.Say("The sign-up failed: ", results[2])
		}
		return enginetest.Say("The prices are in **prices.csv**:\n\n| Tea | Price |\n|---|--:|\n", table.String(),
			"\nYou are signed up for the newsletter. The shop answered “Thanks for subscribing”.")
	}
}

// refLabelled finds an element's ref in a page's outline.
func refLabelled(outline, label string) string {
	if found := regexp.MustCompile(`"` + regexp.QuoteMeta(label) + `" \[(\w+)\]`).FindStringSubmatch(outline); found != nil {
		return found[1]
	}
	return ""
}
