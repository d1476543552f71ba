package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func panelList(s *panelScene) {
	s.begin(enginetest.Say("Try the crème brûlée at 東京タワー."), enginetest.Say("Yes."))
	s.ask("Where is dessert good?", "Try the")
	dessert := s.thread()
	s.Click("New thread")
	s.ask("A title that is far too long to fit on one line of a narrow side panel", "Yes.")
	s.Click("Threads")

	// By keyboard alone: the menu's first item is Rename.
	s.WaitFor(`document.querySelector('[aria-label="Actions for Where is dessert good?"]')`)
	s.Run(`document.querySelector('[aria-label="Actions for Where is dessert good?"]').focus()`)
	s.PressEnter()
	s.wantTexts("[role=menuitem]:focus", "Rename")
	s.look("list-menu")
	s.PressEnter()
	s.Type("Title", "Desserts")
	s.look("rename")
	s.PressEnter()
	s.WaitFor(`document.activeElement.ariaLabel === "Actions for Desserts"`)
	s.PressEnter()
	s.wantTexts("[role=menuitem]:focus", "Rename")
	s.Press(kb.ArrowDown)
	s.PressEnter()
	s.wantTexts(".list-row:first-child:has([aria-label=Pinned]) strong", "Desserts")
	s.look("list")

	s.Type("Search all threads", "東京")
	s.wantTexts(".list-row strong", "Desserts")
	s.Type("Search all threads", "zeppelin")
	s.WaitText("Nothing matches")
	s.look("search-empty")
	s.Type("Search all threads", "CREME")
	s.wantTexts("mark", "crème")
	s.look("search")
	s.ClickCSS(".list-row a")
	s.WaitFor(`document.querySelector(".found")?.innerText.includes("brûlée")`)
	s.look("search-found")

	s.fromMenu("Delete")
	s.look("delete")
	s.confirm()
	s.WaitText("What shall we do?")
	if _, err := api.ThreadsGet.Call(s.t.Context(), s.engine, api.ThreadRef{Thread: dessert}); api.KindOf(err) != api.NotFound {
		s.t.Errorf("threads.get of the deleted thread gave %v.", err)
	}
}

// writeNoise stores a file that does not compress, and returns its content.
func (s *panelScene) writeNoise(path string, size int) string {
	s.t.Helper()
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: s.thread(), Path: path, Data: &noise})
	return string(noise)
}

func panelBundles(s *panelScene) {
	s.begin(enginetest.Say("Pack **light**."), enginetest.Say("OK"), enginetest.Say("And an umbrella."))
	s.ask("Packing", "Pack light.")
	original := s.thread()
	s.Click("Files")
	s.WaitText("No files yet")
	s.look("files-empty")
	// It takes more than one range to upload.
	photo := s.writeNoise("photos/from the summer before last/suitcase-on-the-platform.raw", 1_200_000)
	s.WaitText("1.2 MB")
	s.Click("Back")

	s.fromMenu("Export as Markdown")
	if text := fileText(s.t, s.browser.Download("bobbin-Packing.md")); !strings.Contains(text, "Pack **light**.") {
		s.t.Errorf("The Markdown is %q.", text)
	}
	s.fromMenu("Export as .bobbin")
	bundle := s.browser.Download("bobbin-Packing.bobbin")
	cut := filepath.Join(s.t.TempDir(), "cut.bobbin")
	if err := os.WriteFile(cut, []byte(fileText(s.t, bundle)[:5000]), 0o600); err != nil {
		s.t.Fatal(err)
	}
	before := len(browser.Call(s.engine, api.ThreadsList, api.Empty{}).Threads)
	s.Click("Threads")
	s.Upload("Import", cut)
	s.WaitFor(`document.querySelector(".notice.danger")`)
	s.look("import-refused")
	s.Click("Dismiss")
	if after := len(browser.Call(s.engine, api.ThreadsList, api.Empty{}).Threads); after != before {
		s.t.Errorf("A refused bundle changed the number of threads from %d to %d.", before, after)
	}

	browser.Call(s.engine, api.ConnectionsDelete, api.ConnectionRef{Connection: s.connection.ID})
	s.Upload("Import", bundle)
	s.WaitText("This thread needs a model")
	s.wantTranscript("Packing", "Pack light.")
	if s.thread() == original {
		s.t.Error("The import is not a new thread.")
	}
	s.look("imported")
	s.ClickCSS(".card .primary")
	s.Click("Custom URL")
	s.Type("Server URL", s.connection.BaseURL)
	s.Click("Connect")
	s.wantPicked(enginetest.ModelName)
	s.confirm()
	s.WaitNoText("This thread needs a model")
	s.ask("What else?", "And an umbrella.")
	s.Click("Files 1")
	s.Type("Find a file by name", "suitcase")
	s.Click("Actions for suitcase-on-the-platform.raw")
	s.Click("Download")
	if fileText(s.t, s.browser.Download("suitcase-on-the-platform.raw")) != photo {
		s.t.Error("The file changed on its way through the bundle.")
	}
}

func panelStorage(s *panelScene) {
	s.begin(enginetest.Say("Send it over."))
	s.ask("A large scan", "Send it over.")
	s.writeNoise("scan.raw", 1_500_000)
	s.WaitFor(`document.querySelector(".files-button").innerText.includes("1")`)
	s.onMessage("A large scan", "Rewind to here")
	s.wantTranscript("A large scan")
	s.openSettings()
	s.ClickCSS(`[href="#/storage"]`)
	s.WaitText("Protected from eviction")
	s.Click("Check")
	s.WaitText("all is well")
	s.look("storage")
	s.Click("Free space in A large scan")
	s.flip("Also forget earlier lines", true)
	s.look("storage-free")
	s.confirm()
	s.WaitFor(`/Freed [\d.]+ MB/.test(document.body.innerText)`)
	s.WaitFor(`[...document.querySelectorAll("li")].some((row) => /^A large scan\s+[\d.]+ kB/.test(row.innerText))`)
}

func panelDamage(s *panelScene) {
	s.begin(enginetest.Say("Noted."))
	s.ask("Receipts", "Noted.")
	thread := s.thread()
	s.writeNoise("receipt.raw", 400_000)
	// That moves the file's bytes from the log into the database.
	browser.Call(s.engine, api.ThreadsPrune, api.PruneParams{Thread: thread})
	s.Close()
	release := s.holdEngine()
	// The write fails for as long as the engine's worker still has the file.
	s.engine.Page.WaitFor(`navigator.storage.getDirectory().then(async (root) => {
		const folder = (await root.values().next()).value;
		const handle = await folder.getFileHandle("thread-` + thread + `.db");
		const position = Math.round((await handle.getFile()).size * 0.7);
		const file = await handle.createWritable({ keepExistingData: true });
		await file.write({ type: "write", position, data: "spoilt" });
		await file.close();
		return true;
	})`)
	release()

	s.open("#/thread/" + thread)
	s.Click("Files 1")
	s.Click("Actions for receipt.raw")
	s.Click("Download")
	s.WaitFor(`document.querySelector(".notice.danger")`)
	s.Click("Dismiss")
	s.Click("Back")
	s.WaitText("This thread is damaged")
	s.wantTranscript("Receipts", "Noted.")
	s.wantTexts(`[aria-label="Edit and resend"], [aria-label="Rewind to here"]`)
	s.look("damaged")
	s.Click("Export")
	s.WaitText("holds only what still reads")
	s.browser.Download("bobbin-Receipts.bobbin")
	s.look("damaged-export")
	s.Click("Dismiss")
	s.Click("Threads")
	s.wantTexts(".status.failed", "Damaged")
	s.look("damaged-list")
	s.ClickCSS(".list-row:has(.status.failed) a")
	s.Click("Delete")
	s.confirm()
	s.WaitText("What shall we do?")
	s.script(enginetest.Say("I am well."))
	s.ask("And you?", "I am well.")
}

func TestPanelOnAFullDisk(t *testing.T) {
	t.Parallel()
	b := launchOnSmallDisk(t)
	s := newPanelScene(t, b, b.Connect())
	reply := enginetest.Reply{Text: []string{strings.Repeat("More than there is room for. ", 5000), "\n\nThe end."}, Hold: enginetest.NewGate()}
	s.begin(reply)
	s.send("Write at length")
	awaitSignal(t, "the request", reply.Hold.Reached())
	ballast := fillDisk(t, b.Profile())
	reply.Hold.Open()
	s.WaitText("This thread cannot be saved")
	s.look("storage-full")
	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	s.wantAnswer("The end.")
	s.WaitNoText("This thread cannot be saved")
	wantRequests(t, s.model, 1)
}
