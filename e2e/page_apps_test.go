package e2e

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	esbuild "github.com/evanw/esbuild/pkg/api"

	"bobbin/e2e/internal/browser"
)

var pageAppTests = pageTests{
	"React":       reactFormKeepsItsState,
	"VirtualList": virtualListIsScrolled,
	"Lexical":     func(a *pageAgent) { editorIsReplaced(a, "lexical", "Two lines,\nand a 🌱 (left open") },
	"CodeMirror": func(a *pageAgent) {
		editorIsReplaced(a, "codemirror", strings.Repeat("def grow():\n    return '🌱'\n", 300)+"grow()")
	},
	"PDF": pdfIsRead,
}

// openApp bundles one of the apps that are built on real libraries.
func (a *pageAgent) openApp(name string) pageResult {
	a.t.Helper()
	built := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"testdata/apps/" + name + ".js"}, Bundle: true, Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(built.Errors) > 0 {
		a.t.Fatal(built.Errors[0].Text)
	}
	a.site.file("/app.js", "text/javascript", "", string(built.OutputFiles[0].Contents))
	return a.open(`<div id="app"></div><script src="/app.js"></script>`)
}

func reactFormKeepsItsState(a *pageAgent) {
	page := a.openApp("react")
	a.act(typeInto(page.ref("Guests"), "two")).fails(`the field holds ""`)
	a.act(typeInto(page.ref("Name"), "Zoë"), typeInto(page.ref("Guests"), "2"), typeInto(page.ref("Day"), "2027-02-03"),
		choose(page.ref("Room"), "Sea view"), step("check", page.ref("Breakfast"), "checked", true), clickOn(page.ref("Book"))).ok()
	a.wantReports("Zoë,2,2027-02-03,Sea view,true")
}

func virtualListIsScrolled(a *pageAgent) {
	page := a.openApp("react")
	end := a.act(step("scroll", page.ref(`"Rows"`), "to", "end")).ok("100%")
	a.act(clickOn(page.ref("Row 2"))).fails("has changed its label")
	a.act(clickOn(end.ref("Row 4999"))).ok()
	a.act(step("scroll", page.ref(`"Rows"`), "to", "down")).fails("at its end already")
	a.wantReports("row 4999")
}

func editorIsReplaced(a *pageAgent, app, text string) {
	ref := a.openApp(app).ref("Editor")
	for _, next := range []string{"A first draft", text, ""} {
		a.act(typeInto(ref, next)).ok()
		a.wantInPage(`held().replaceAll("\n\n", "\n")`, next)
	}
}

// pdfOf writes a PDF with one line of text on each page.
func pdfOf(pages ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids []string
	for _, text := range pages {
		content := "BT /F 12 Tf 20 100 Td (" + text + ") Tj ET"
		objects = append(objects, fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(content), content),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+1))
		kids = append(kids, fmt.Sprint(len(objects), " 0 R"))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", strings.Join(kids, " "), len(kids))
	file, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for at, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", at+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, table, len(objects)+1, len(file))
}

func pdfIsRead(a *pageAgent) {
	a.visit(a.site.file("/paper.pdf", "application/pdf", "", pdfOf("Rent is due in May.", "The deposit is 900."))).
		shows("## Page 1 of 2\nRent is due in May.\n## Page 2 of 2\nThe deposit is 900.")
	a.read(pageArgs{"find": "DEPOSIT"}).ok("1 matching line")
	a.visit(a.site.file("/scan.pdf", "application/pdf", "", pdfOf(""))).fails("may be a scan")
	a.site.HandleFunc("/cut.pdf", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("%PDF-1.4\n")) })
	a.visit(a.site.url + "/cut.pdf").fails("PDF that cannot be read")
}

// centreOf finds the middle of the pure red area in the last image that the model was sent.
func (a *pageAgent) centreOfRed() pageArgs {
	a.t.Helper()
	requests := a.model.Requests()
	images := requests[len(requests)-1].Images()
	picture, _, err := image.Decode(bytes.NewReader(images[len(images)-1].Data))
	if err != nil {
		a.t.Fatal(err)
	}
	var red image.Rectangle
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 0xc000 && g < 0x4000 {
				red = red.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if red.Empty() {
		a.t.Fatal("The screenshot has no red area.")
	}
	return pageArgs{"do": "click", "x": (red.Min.X + red.Max.X) / 2, "y": (red.Min.Y + red.Max.Y) / 2}
}

func TestPagesZoomedOnADenseScreen(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t, chromedp.Flag("force-device-scale-factor", "2"))
	a := newPageAgent(t, b, b.Connect())
	const dot = `<div onclick="report('dot')" style="width: 12px; height: 12px; margin: 90px 0 0 150px; background: red"></div>`
	a.open(`<button style="margin: 1500px 0 0 400px" onclick="report('far')">Far</button>
		<iframe style="border: 9px solid; width: 300px" src="` + a.site.across(a.site.page("/inner", dot)) + `"></iframe>`)
	a.e.Page.Run(a.tabs() + `.then(([tab]) => chrome.tabs.setZoom(tab.id, 0.8))`)
	a.waitInPage(`Math.abs(devicePixelRatio - 1.6) < 0.01`)
	page := a.read(pageArgs{}).ok()
	a.act(clickOn(page.ref("Far")), clickOn(page.ref("clickable"))).ok()
	a.act(pageArgs{"do": "click", "x": 1, "y": 1}).fails("has had none")

	a.call("page_screenshot", pageArgs{}).ok("a screenshot of")
	dotClick := a.centreOfRed()
	a.act(dotClick).ok()
	a.act(pageArgs{"do": "scroll", "to": "start"}, dotClick).fails("Step 2", "since its screenshot")
	a.wantReports("far", "dot", "dot")
}
