package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
)

var pageFileTests = pageTests{
	"Uploads":   filesReachInputsChoosersAndDropZones,
	"Downloads": downloadsComeByEveryWay,
	"NewTab":    downloadInANewTabIsRequestedOnce,
	"Asking":    downloadGoesOnAfterItsDialog,
	"NoFile":    pageInAFilesPlaceIsNoticed,
}

func (a *pageAgent) writeFile(path, content string) {
	a.t.Helper()
	browser.Call(a.e, api.FilesWrite, api.WriteParams{Thread: a.thread, Path: path, Data: new([]byte(content))})
}

func (a *pageAgent) files() map[string]string {
	a.t.Helper()
	files := map[string]string{}
	for _, file := range browser.Call(a.e, api.FilesList, api.FilesParams{Thread: a.thread}).Files {
		files[file.Path] = string(browser.Call(a.e, api.FilesRead, api.ReadParams{Thread: a.thread, Path: file.Path}).Data)
	}
	return files
}

func (a *pageAgent) wantFiles(want map[string]string) {
	a.t.Helper()
	if got := a.files(); fmt.Sprint(got) != fmt.Sprint(want) {
		a.t.Errorf("The files are\n%q\nwant\n%q", got, want)
	}
}

func filesReachInputsChoosersAndDropZones(a *pageAgent) {
	a.writeFile("in/é.csv", "a,b\r\n")
	a.writeFile("b.txt", "B")
	page := a.open(`<script>const tell = async (how, files) => report(how + (await Promise.all([...files].map(async (f) => " " + f.name + " " + f.type + " " + await f.text()))).join(""))</script>
		<label>Styled <input type="file" hidden multiple onchange="tell('input', this.files)"></label><input type="file" aria-label="Photo" accept="image/*">
		<button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { tell('chooser', this.files) } }).click()">Attach</button>
		<p ondragover="event.preventDefault()" ondrop="event.preventDefault(); tell('drop', event.dataTransfer.files)">Drop here</p><button>Plain</button>`)
	upload := func(label string, paths ...string) pageResult {
		return a.act(step("upload", page.ref(label), "paths", paths))
	}
	upload("Styled", "in/é.csv", "b.txt").ok(`value="é.csv, b.txt"`)
	upload("Photo", "b.txt").fails(`takes only "image/*"`)
	upload("Attach", "b.txt", "in/é.csv").fails("one file at a time")
	upload("Attach", "b.txt").ok()
	upload("Drop here", "b.txt").ok()
	upload("Plain", "b.txt").fails("no file chooser")
	a.act(clickOn(page.ref("Attach"))).fails(`Use the step "upload"`)
	a.wantReports("input é.csv text/csv a,b\r\n b.txt text/plain B", "chooser b.txt text/plain B", "drop b.txt text/plain B")
}

func downloadsComeByEveryWay(a *pageAgent) {
	pdf := pdfOf("Inline")
	a.site.file("/inline", "application/pdf", "", pdf)
	a.site.file("/report.bin", "text/csv", `attachment; filename*=UTF-8''..%2Fcaf%C3%A9.csv`, "a,b")
	a.site.file("/plain.txt", "text/plain", "", "plain")
	a.site.Handle("/away", http.RedirectHandler(a.site.across(a.site.url+"/plain.txt"), http.StatusFound))
	page := a.open(`<a href="/inline">Inline</a><a href="/inline" target="_blank">Blank</a><a href="/away" download="moved.txt">Moved</a>
		<form method="post" action="/report.bin"><button>Posted</button></form><button onclick="window.open('/plain.txt')">Popup</button>
		<button onclick="const url = window.URL.createObjectURL(new Blob(['made'])); Object.assign(document.createElement('a'), { href: url, download: 'made.txt' }).click(); window.URL.revokeObjectURL(url)">Made</button>`)
	var steps []pageArgs
	for _, label := range []string{"Inline", "Blank", "Moved", "Posted", "Popup", "Made"} {
		steps = append(steps, pageArgs{"do": "download", "ref": page.ref(label)})
	}
	a.act(append(steps, pageArgs{"do": "download", "url": "/plain.txt", "path": "mine/"})...).ok("Saved as downloads/inline-2.pdf")
	a.wantFiles(map[string]string{
		"downloads/inline.pdf": pdf, "downloads/inline-2.pdf": pdf, "downloads/moved.txt": "plain", "downloads/café.csv": "a,b",
		"downloads/plain.txt": "plain", "downloads/made.txt": "made", "mine/plain.txt": "plain",
	})
	a.wantInPage("location.pathname", "/page")
}

// serveCounted serves attachments under /files/, and gives the requests so far.
func (s *pageSite) serveCounted() func() []string {
	var requests []string
	s.HandleFunc("/files/{name}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		requests = append(requests, r.Method+" "+r.PathValue("name"))
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = io.WriteString(w, r.Method)
	})
	return func() []string {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Clone(requests)
	}
}

func downloadOf(ref string) pageArgs { return pageArgs{"do": "download", "ref": ref} }

func downloadInANewTabIsRequestedOnce(a *pageAgent) {
	requests := a.site.serveCounted()
	a.site.page("/terms", "<h1>Terms</h1>")
	page := a.open(`<button onclick="window.open('/files/popup.txt', '', 'noopener')">Popup</button>
		<button onclick="const tab = window.open(); setTimeout(() => tab.location = '/files/later.txt', 400)">Later</button>
		<form method="post" action="/files/posted.txt" target="_blank"><button>Posted</button></form>
		<button onclick="window.open(window.URL.createObjectURL(new Blob(['made'], { type: 'text/plain' })))">Made</button>
		<button onclick="window.open('/terms')">Terms</button>`)
	a.act(downloadOf(page.ref("Popup")), downloadOf(page.ref("Later")), downloadOf(page.ref("Posted")), step("download", page.ref("Made"), "path", "made.txt")).
		ok().omits("new tab", "own folder")
	a.wantFiles(map[string]string{"downloads/popup.txt": "GET", "downloads/later.txt": "GET", "downloads/posted.txt": "POST", "made.txt": "made"})
	if got, want := requests(), []string{"GET popup.txt", "GET later.txt", "POST posted.txt"}; !slices.Equal(got, want) || a.tabCount() != 1 {
		a.t.Errorf("The site has %d tabs and got %q, want one and %q.", a.tabCount(), got, want)
	}
	a.wantInPage("document.forms[0].target", "_blank")

	opened := a.act(downloadOf(page.ref("Terms"))).fails("a web page came", "It opened a new tab")
	a.read(pageArgs{"tab": opened.number("new tab, ")}).ok(`heading "Terms"`)
	if browser.Eval[bool](a.e.Page, `chrome.declarativeNetRequest.getSessionRules().then((all) => all.some(({ action }) => action.type === "block"))`) {
		a.t.Error("New tabs are still held back.")
	}
}

func downloadGoesOnAfterItsDialog(a *pageAgent) {
	requests := a.site.serveCounted()
	page := a.open(`<a href="/files/link.txt" onclick="return confirm('Export?') && confirm('All of it?')">Link</a>
		<button onclick="if (confirm('Export?')) window.open('/files/popup.txt')">Popup</button>
		<button onclick="const download = prompt('Name?'), href = window.URL.createObjectURL(new Blob(['made'])); Object.assign(document.createElement('a'), { href, download }).click()">Made</button>`)
	answer := func(accept bool) pageArgs { return pageArgs{"do": "dialog", "accept": accept} }
	a.act(downloadOf(page.ref("Link"))).fails("nothing was saved yet", `dialog "Export?"`)
	a.act(answer(false)).ok("Dismissed")
	a.act(step("download", page.ref("Link"), "path", "mine/")).fails("nothing was saved yet")
	a.act(answer(true)).fails("nothing was saved yet", `dialog "All of it?"`)
	a.act(answer(true)).ok("Saved as mine/link.txt").omits("own folder")
	a.act(downloadOf(page.ref("Popup"))).fails("nothing was saved yet")
	a.act(answer(true)).ok("Saved as downloads/popup.txt")
	a.act(downloadOf(page.ref("Made"))).fails(`dialog "Name?"`)
	a.act(pageArgs{"do": "dialog", "accept": true, "text": "made.txt"}).ok().omits("own folder")
	a.wantFiles(map[string]string{"mine/link.txt": "GET", "downloads/popup.txt": "GET", "downloads/made.txt": "made"})
	if got, want := requests(), []string{"GET link.txt", "GET popup.txt"}; !slices.Equal(got, want) {
		a.t.Errorf("The site got %q, want %q.", got, want)
	}
}

func pageInAFilesPlaceIsNoticed(a *pageAgent) {
	a.site.page("/login", `<input type="password" aria-label="Password">`)
	a.site.Handle("/invoice.pdf", http.RedirectHandler("/login", http.StatusFound))
	a.site.file("/huge.bin", "application/zip", "", strings.Repeat("x", api.MaxPageFileBytes+1))
	page := a.open(`<a href="/invoice.pdf">Invoice</a><button>Idle</button>`)
	for url, reason := range map[string]string{"/invoice.pdf": "a sign-in page", "/page": "a web page", "/gone.pdf": "status 404", "/huge.bin": "24 MiB"} {
		a.act(pageArgs{"do": "download", "url": a.site.url + url}).fails(reason)
	}
	a.act(pageArgs{"do": "download", "ref": page.ref("Idle")}).fails("no download began")
	a.act(pageArgs{"do": "download", "ref": page.ref("Invoice")}).fails("a sign-in page", "type=password")
	a.wantFiles(nil)
}
