package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// installBuild replaces dir with a build whose service worker notes its name.
func installBuild(t *testing.T, dir, name string) {
	t.Helper()
	worker := filepath.Join(dir, "background.js")
	err := os.RemoveAll(dir)
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(browser.Built(t)))
	}
	if err == nil {
		err = os.WriteFile(worker, []byte(fileText(t, worker)+"\nchrome.storage.session.set({ build: "+browser.Literal(name)+" });"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestANewBuildOverAProfileInUse(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "bobbin-extension")
	installBuild(t, dir, "old")
	b := browser.LaunchWith(t, dir)
	e := b.Connect()
	model, connection := connectWithKey(t, e, writeReply("notes.txt", "Kept."), enginetest.Say("Written."))
	browser.Call(e, api.SettingsSet, api.SettingsChange{Instructions: new("Be brief.")})
	thread := startScripted(e, connection)
	e.WaitStatus(thread, api.StatusIdle)

	installBuild(t, dir, "new")
	page := b.Open("chrome://extensions")
	page.Run(`chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })`)
	page.Run(`chrome.developerPrivate.reload(new URL(` + browser.Literal(b.URL("")) + `).host, { populateErrorForUnpacked: true })`)

	e = b.Connect()
	e.Page.WaitFor(`chrome.storage.session.get("build").then(({ build }) => build === "new")`)
	if got := browser.Call(e, api.SettingsGet, api.Empty{}).Instructions; got != "Be brief." {
		t.Errorf("The instructions are %q.", got)
	}
	wantLastText(t, e, thread, "Written.")
	if got := string(browser.Call(e, api.FilesRead, api.ReadParams{Thread: thread, Path: "notes.txt"}).Data); got != "Kept." {
		t.Errorf("The file holds %q.", got)
	}
	// The model refuses a request without its key.
	model.SetScript(enginetest.Sequence(enginetest.Say("Still here.")))
	browser.Call(e, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	e.WaitStatus(thread, api.StatusIdle)
	wantLastText(t, e, thread, "Still here.")
}
