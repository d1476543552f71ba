package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/internal/compat"
)

var agedFolder = flag.String("aged", "", "keep the copy that lacks newer features in this new `folder`, for -extension")

// agedExtension is a copy of the build in which each script first deletes what the oldest Chromium lacks,
// and whose newer CSS properties are misspelt. The prelude does the same to a page.
func agedExtension(t *testing.T) (dir, prelude string) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	features, err := compat.Load(t.Context())
	must(err)
	if dir = *agedFolder; dir == "" {
		dir = t.TempDir()
	}
	must(os.CopyFS(dir, os.DirFS(browser.Built(t))))
	write := func(name, text string) { must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)) }
	read := func(name string) string { return fileText(t, filepath.Join(dir, name)) }

	missing := slices.DeleteFunc(features.Script, func(f compat.Feature) bool { return !f.Missing })
	age := strings.TrimSuffix(strings.TrimSpace(fileText(t, "testdata/oldest.js")), ";")
	prelude = fmt.Sprintf("(%s)(%s, %s);", age, build.OldestChromium, browser.Literal(missing))
	write("aged.js", prelude)
	for _, module := range []string{"panel.js", "background.js", "offscreen.js", "worker.js", "module-worker.js", "pdf-worker.js", "linux/worker.js"} {
		write(module, `import "/aged.js";`+read(module))
	}
	for _, script := range []string{"polyfills.js", "page.js", "preview-shell.js"} {
		write(script, prelude+read(script))
	}
	styles := read("panel.css")
	for _, feature := range features.CSS {
		if feature.Missing && feature.Owner == "properties" {
			styles = strings.ReplaceAll(styles, feature.Name+":", "-aged-"+feature.Name+":")
		}
	}
	write("panel.css", styles)
	return dir, prelude
}

func TestWithoutWhatTheOldestBrowserLacks(t *testing.T) {
	t.Parallel()
	dir, prelude := agedExtension(t)
	b := browser.LaunchWith(t, dir, withMouse)
	pageTests{"Job": func(a *pageAgent) {
		a.site.file("/aged.js", "text/javascript", "", prelude)
		jobInAnOldBrowser(a)
	}}.run(t, b, b.Connect())
	playScenes(t, b, scenes{"Reply": replyLoadsNothingUntilClicked, "PDF": readGivesTheTextOfPDFs})
}

func jobInAnOldBrowser(a *pageAgent) {
	const button = `<button onclick="report(location.pathname); this.remove()">%s</button>`
	far := a.site.across(a.site.page("/far", fmt.Sprintf(button, "Far")))
	near := a.site.page("/near", fmt.Sprintf(button, "Near"))
	a.site.file("/prices.csv", "text/csv", "attachment", "tea,€8")
	page := a.open(`<script src="/aged.js"></script><a href="/prices.csv">Prices</a>
		<input type="password" id="secret" aria-label="Password" value="hunter2-tea"><input aria-labelledby="secret">
		<button onclick="Object.assign(document.createElement('input'), { type: 'file', async onchange() { report(await this.files[0].text()) } }).click()">Attach</button>
		<iframe src="` + near + `"></iframe><iframe src="` + far + `"></iframe>`).omits("hunter2")
	a.act(step("download", page.ref("Prices"), "path", "prices.csv")).ok()
	a.act(step("upload", page.ref("Attach"), "paths", []string{"prices.csv"}), clickOn(page.ref("Near"))).ok("All 2 steps were done.")
	a.act(clickOn(page.ref("Far"))).fails("needs Chromium 125")
	a.wantReports("tea,€8", "/near")
	// The polyfills stay out of the page's own world.
	a.wantInPage(`[typeof URL.parse, typeof Uint8Array.fromBase64]`, "undefined,undefined")
	a.call("page_log", pageArgs{"log": "network"}).ok("/prices.csv", "they need Chromium 125")
}
