package e2e

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/image/font/gofont/gomono"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestPreviews(t *testing.T) {
	t.Parallel()
	// The only HTTPS servers are the tests' own.
	b := browser.Launch(t, withMouse, chromedp.Flag("ignore-certificate-errors", true))
	playScenes(t, b, scenes{"Tool": previewTool, "App": previewApp, "Sealed": previewSealed, "Hosts": previewHosts})
}

// quietThread is a thread that no panel shows yet.
func (s *panelScene) quietThread(files ...string) string {
	s.connection = connectScripted(s.t, s.engine, s.model)
	thread := createScripted(s.engine, s.connection)
	s.putFiles(thread, files...)
	return thread
}

// putFiles takes paths and contents in turn.
func (s *panelScene) putFiles(thread string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: files[i], Data: new([]byte(files[i+1]))})
	}
}

// toolResult has the model make one call, and returns what it is told.
func (s *panelScene) toolResult(thread, tool string, args map[string]any) string {
	s.t.Helper()
	s.script(enginetest.Call(tool, args), enginetest.Say("Done."))
	browser.Call(s.engine, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	s.engine.WaitStatus(thread, api.StatusIdle)
	return s.lastRequest().Last().Text
}

func (s *panelScene) wantParts(got string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

// inPreview waits until an expression is true in the one preview that is open.
func (s *panelScene) inPreview(expression string) {
	s.t.Helper()
	s.browser.WaitInFrame(s.browser.URL("preview/shown"), expression)
}

func (s *panelScene) wantPreviewText(text string) {
	s.t.Helper()
	s.inPreview(`document.body?.innerText.includes(` + browser.Literal(text) + `)`)
}

func (s *panelScene) clickInPreview(id string) {
	s.t.Helper()
	s.inPreview(`(document.getElementById(` + browser.Literal(id) + `).click(), true)`)
}

func kettleApp(t *testing.T) []string {
	files := []string{"app/own.ttf", string(gomono.TTF)}
	if err := fs.WalkDir(os.DirFS("testdata/preview"), "app", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path, fileText(t, "testdata/preview/"+path))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

const kettleFacts = "2 late0 40 200 356 loaded visit "

func previewTool(s *panelScene) {
	thread := s.quietThread(append(kettleApp(s.t),
		"bad é.html", "\ufeff<h1>Café</h1>\r\n<img src='no such.png' alt=Chart>\r\n<script>\r\nconsole.log('total', { a: 1 });\r\nmissing();\r\n</script>"+
			"<script type=module src=bad.js></script><script src='//cdn.test/chart.js'></script><script>Promise.reject(Error('late'))</script>",
		"size.html", "<body><p hidden>Hidden</p><script>document.body.append(innerWidth, ' ', getComputedStyle(document.body).fontSize)</script>",
		"bad.js", "let a;\nlet a;",
		"loop.html", "<script>console.error('before'); for (;;);</script>",
	)...)
	preview := func(path string) string { return s.toolResult(thread, "preview", map[string]any{"path": path}) }
	s.wantParts(preview("./app/index.html"), "app/index.html loaded with no errors.", "Title: Kettles", "Héron €49", kettleFacts+"1", "[image: Logo]")
	s.wantParts(preview("bad é.html"), "loaded with 5 errors", "There is no file no such.png", "missing is not defined\n    at bad é.html:5:1",
		"already been declared\n    at bad.js:2", "https://cdn.test/chart.js was not loaded", "(in promise) Error: late", `log: total {"a":1}`, "Café", "[broken image: Chart]")
	s.wantParts(preview("size.html"), "Text:\n1024 16px\n")
	s.wantParts(preview("none.html"), `error: There is no file "none.html"`)
	s.wantParts(preview("bad.js"), "error: preview runs .html files")
	s.wantParts(preview("loop.html"), "error: loop.html did not answer", "error: before")
	s.wantParts(preview("app/pages/about.html"), "no errors", "About from null")
}

func previewApp(s *panelScene) {
	thread := s.quietThread(kettleApp(s.t)...)
	s.open("#/thread/" + thread)
	s.browser.StopServiceWorker()
	s.script(enginetest.Call("preview", map[string]string{"path": "app/index.html"}), enginetest.Say("Here is the list."))
	s.ask("List the kettles", "Here is the list.")
	s.wantPreviewText(kettleFacts + "1")
	s.inPreview(`[...document.images].every((it) => it.naturalWidth > 0) && getComputedStyle(document.body).color === "rgb(20, 60, 58)" &&
		fetch(getComputedStyle(document.querySelector("li")).backgroundImage.slice(5, -2)).then((it) => it.ok)`)
	s.look("preview")
	s.lookInTab("preview")

	// Only a file that the page uses reloads it.
	s.putFiles(thread, "notes.txt", "unrelated")
	s.putFiles(thread, "app/data/kettles.json", `[{"name": "Finch", "price": 178}]`)
	s.wantPreviewText("Finch €178")
	s.wantPreviewText("visit 2")
	s.clickInPreview("again")
	s.wantPreviewText("visit 3")

	s.clickInPreview("down")
	s.inPreview(`location.hash === "#facts" && document.querySelector(":target") && localStorage.visits === "3"`)
	s.clickInPreview("export")
	s.Click("Save")
	if got := fileText(s.t, s.browser.Download("list.csv")); got != "a,b" {
		s.t.Errorf("The page's download holds %q.", got)
	}
	s.clickInPreview("shop")
	s.WaitText("The page links to https://shop.test/?q=1")
	s.look("preview-link")
	s.clickInPreview("about")
	s.wantPreviewText("About from home")
	s.clickInPreview("home")
	s.wantPreviewText("visit 4")
	s.Click("Previous page")
	s.wantPreviewText("About from home")

	s.putFiles(thread, "app/pages/about.html", "<h1>Broken</h1><script>oops()</script>")
	s.Click("1 error in the page")
	s.WaitText("oops is not defined")
	s.look("preview-error")

	s.Click("Open the preview in a tab")
	tab := s.browser.Attach(s.browser.URL("panel.html#/preview/")).With(s.t)
	defer tab.Close()
	s.Close()
	s.wantPreviewText("Finch €178")
	lookAt(s.t, tab, "preview-tab")
}
