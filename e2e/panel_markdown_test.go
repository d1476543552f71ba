package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/enginetest"
)

const (
	markdownProse = "## Three kettles compared\n\nThe **Heron** is the best buy: it boils *fastest*, and `model KT-200` has a [two-year warranty](https://example.com/warranty).\n\n" +
		"1. Heron\n   - 1.7 litres\n   - steel\n2. Wren\n\n> Prices include tax.\n\n"
	markdownWide = "| Kettle | Price | Litres | Boils in | Warranty | Where it is made |\n|---|--:|--:|--:|---|---|\n" +
		"| Heron | $49.00 | 1.7 | 3:10 | Two years | Portugal |\n| Wren | $129.50 | 1.0 | 4:45 | One year | Slovenia |\n\n" +
		"```js\nconst cheapest = kettles.toSorted((a, b) => a.price - b.price).at(0); // a long line\nconsole.log(cheapest);\n```\n\n" +
		"- [x] Compared\n- [ ] Ordered\n\nDonaudampfschifffahrtsgesellschaftskapitänsmützenbandherstellungsbetrieb\n\nمرحبا بالعالم"
)

func panelMarkdown(s *panelScene) {
	reply := enginetest.Say(markdownProse, "So far **all is")
	reply.Reasoning, reply.Hold, reply.Pause = "The user wants a comparison. A table will do.", enginetest.NewGate(), enginetest.NewGate()
	s.begin(reply, enginetest.Say(markdownWide))
	s.send("Compare the kettles")
	s.WaitText("Thinking")
	s.look("thinking")
	reply.Hold.Open()
	s.wantTexts(".streaming strong", "Heron", "all is")
	s.WaitText("Writing")
	s.Click("Reasoning")
	s.WaitText("A table will do.")
	s.look("streaming")
	reply.Pause.Open()
	s.wantAnswer("So far")

	s.ask("As a table: https://example.com/"+strings.Repeat("kettles/", 12), "Ordered")
	s.wantTexts("td:first-child", "Heron", "Wren")
	s.look("markdown")
	s.lookInTab("markdown")
}

func panelHostileMarkdown(s *panelScene) {
	var loads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { loads.Add(1) }))
	defer server.Close()
	markup := []string{
		`<img src="` + server.URL + `/a.png" onerror="document.title='ran'">`,
		`<script>document.title='ran'</script>`,
		`<iframe src="` + server.URL + `"></iframe>`,
		`<style>body{display:none}</style>`,
		`<button class="button primary">Allow</button>`,
	}
	text := strings.Join(markup, "\n\n") + "\n\n![a chart](" + server.URL + "/b.png) [run](javascript:alert(1)) [settings](#/settings)"
	s.begin(writeReply("<b>bold<b>.html", markup[0]), enginetest.Say(text))
	s.ask("<i>Hello</i>", "Image: a chart")
	s.ClickCSS(".step summary")
	s.WaitText("Call to write")
	for _, piece := range append(markup, "<b>bold<b>.html") {
		s.WaitText(piece)
	}
	s.wantTexts("main :is(img, script, iframe, style, i, b):not(.preview-stage > iframe), .markdown button")
	s.WaitFor(`[...document.querySelectorAll(".markdown a")].every((link) => link.href.startsWith(` + browser.Literal(server.URL) + `) && link.target === "_blank")`)
	s.look("markdown-hostile")

	// The page's policy is a second fence behind the renderer.
	s.Run(`new Promise((refused) => Object.assign(new Image(), { onerror: () => refused(), src: ` + browser.Literal(server.URL+"/c.png") + ` }))`)
	if loads.Load() > 0 {
		s.t.Errorf("The panel made %d requests.", loads.Load())
	}
}
