package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// folderScene is the real side panel, and a real folder. Only there does Chromium grant access without a dialog.
type folderScene struct {
	*panelScene
	dir, outside, id string
}

func TestFolderOnDisk(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t, withMouse)
	s := &folderScene{panelScene: newPanelScene(t, b, b.Connect()), dir: filepath.Join(t.TempDir(), "shop"), outside: t.TempDir()}
	s.connection = connectScripted(t, s.engine, s.model)
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{
		DefaultModel: &api.ModelRef{Connection: s.connection.ID, Model: enginetest.ModelName},
		PageRead:     new(true), PageAct: new(true), Approval: api.ApprovalFull,
	})
	s.openBeside("#/new")
	for _, act := range []func(){s.link, s.applyAndConflict, s.rewind, s.refusals, s.devServer, s.killedApply, s.restart} {
		act()
	}
}

func (s *folderScene) openBeside(place string) {
	s.Page = s.browser.OpenSidePanel(s.browser.Open("about:blank"))
	s.Run("location.hash = " + browser.Literal(place))
}

func (s *folderScene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *folderScene) save(name, content string) {
	s.t.Helper()
	file := filepath.Join(s.dir, name)
	s.must(errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)))
}

// wantOnDisk takes "" for no file.
func (s *folderScene) wantOnDisk(name, want string) {
	s.t.Helper()
	got, err := os.ReadFile(filepath.Join(s.dir, name))
	if string(got) != want || (want == "") != errors.Is(err, fs.ErrNotExist) {
		s.t.Fatalf("On disk, %s holds %.200q (%v), want %.200q.", name, got, err, want)
	}
}

func (s *folderScene) write(name, content string) {
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: s.id, Path: name, Data: new([]byte(content))})
}

func (s *folderScene) wantBar(text string) {
	s.t.Helper()
	s.wantTexts(".folder-bar a > span", text)
}

// settled waits for the parts of a thread that come late, and would move what is about to be clicked.
func (s *folderScene) settled(changes, bar string) {
	s.t.Helper()
	s.WaitText(changes)
	s.wantBar(bar)
	s.WaitFor(`new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))`)
}

func (s *folderScene) dismiss() {
	s.Run(`for (const it of document.querySelectorAll(".notice [aria-label=Dismiss]")) it.click()`)
}

// replacePicker has the picker, which no test can work, give the handle of a dropped folder.
func (s *folderScene) replacePicker() {
	s.Run(`for (const type of ["dragenter", "dragover", "drop"]) addEventListener(type, (event) => {
		event.preventDefault();
		event.stopImmediatePropagation();
		if (type !== "drop") return;
		const handle = event.dataTransfer.items[0].getAsFileSystemHandle();
		globalThis.dropped = showDirectoryPicker = () => handle;
	}, true)`)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{s.dir}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		browser.Send(s.Page, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 100, Y: 200, Data: data})
	}
	s.WaitFor(`"dropped" in globalThis`)
}

var largeText = strings.Repeat("a line of a file that crosses in several pieces\n", 50_000)

func (s *folderScene) link() {
	for name, content := range map[string]string{
		".gitignore": "node_modules/\r\n.env\r\n", ".env": "KEY=1", ".git/config": "[core]", "node_modules/a/b.js": "b", `odd\name`: "odd",
		"index.html": `<title>Shop</title><script src="src/app.js"></script>`, "src/app.js": "console.error('broken')\n", "notes.md": "One\n", "large.txt": largeText,
	} {
		s.save(name, content)
	}
	s.must(errors.Join(os.Symlink(s.outside, filepath.Join(s.dir, "out")), os.Symlink(".git/config", filepath.Join(s.dir, "settings")),
		os.Chmod(filepath.Join(s.dir, "src/app.js"), 0o755)))
	s.WaitText(enginetest.ModelName)
	s.replacePicker()
	s.Click("Add")
	s.Click("Folder on disk")
	s.WaitText("Write changes at once")
	s.look("folder-link")
	s.Click("Choose a folder")
	s.wantBar("Nothing to apply")
	s.id = s.thread()
	var paths []string
	for _, file := range browser.Call(s.engine, api.FilesList, api.FilesParams{Thread: s.id}).Files {
		paths = append(paths, file.Path)
	}
	if got := strings.Join(paths, " "); got != ".gitignore index.html large.txt notes.md src/app.js" {
		s.t.Fatalf("The workspace holds %s.", got)
	}
	s.wantFile("large.txt", largeText)
}

func (s *folderScene) applyAndConflict() {
	s.save("notes.md", "Two\n")
	s.script(enginetest.Say("Hello."), writeReply("src/app.js", "console.error('still broken')\n").
		And("write", map[string]string{"path": "notes.md", "content": "Bobbin's\n"}).And("write", map[string]string{"path": "docs/new/a&b.md", "content": "New\n"}), enginetest.Say("Edited."))
	s.ask("Hello", "Hello.")
	s.wantFile("notes.md", "Two\n")
	s.ask("Edit them", "Edited.")
	s.wantBar("3 changes")
	s.wantOnDisk("notes.md", "Two\n")
	s.look("folder-bar")

	s.save("notes.md", "Mine\n")
	s.Click("Apply")
	s.WaitText("Applied 2 changes on disk. notes.md was left as it is.")
	s.wantOnDisk("docs/new/a&b.md", "New\n")
	s.wantOnDisk("notes.md", "Mine\n")
	if info, err := os.Stat(filepath.Join(s.dir, "src/app.js")); err != nil || info.Mode().Perm() != 0o755 {
		s.t.Errorf("The file has lost its permissions: %v, %v", info, err)
	}
	s.wantBar("1 conflict")
	s.dismiss()

	s.write("large.txt", largeText+"end")
	s.write(".GIT/hooks/pre-commit", "x")
	s.write(".env", "x")
	s.ClickCSS(".folder-bar a")
	s.WaitText("Kept in the thread")
	s.ClickCSS(".file-change [aria-expanded]")
	s.WaitText("Mine")
	s.look("folder")
	s.Click("Overwrite the disk for notes.md")
	s.WaitNoText("Conflicts")
	s.Click("Apply 1 change")
	s.WaitNoText("Not yet on disk")
	s.wantOnDisk("notes.md", "Bobbin's\n")
	s.wantOnDisk("large.txt", largeText+"end")
	s.wantOnDisk(".GIT", "")
	s.wantOnDisk(".env", "KEY=1")
	s.dismiss()
	s.Click("Back")
}

func (s *folderScene) rewind() {
	s.settled("3 files changed", "1 refused")
	s.onMessage("Hello.", "Rewind to here")
	s.WaitText("Undo the changes on disk too?")
	s.look("folder-undo")
	s.Click("Undo on disk")
	s.WaitText("Undid 4 changes on disk.")
	s.WaitNoText("Undo the changes on disk too?")
	s.wantOnDisk("src/app.js", "console.error('broken')\n")
	s.wantOnDisk("notes.md", "Mine\n")
	s.wantOnDisk("docs", "")
	s.dismiss()
}

// Chromium does not list links, so only the write itself can find one.
func (s *folderScene) refusals() {
	names := []string{"out/escaped", "settings", "<b>.md"}
	for _, name := range names {
		s.write(name, "x")
	}
	applied := browser.Call(s.engine, api.FolderApply, api.ApplyParams{Thread: s.id})
	escaped, err := os.ReadDir(s.outside)
	if s.must(err); len(escaped) > 0 || applied.Written > 0 || len(applied.Left) != len(names) {
		s.t.Errorf("Through the links, the apply gave %+v and made %v.", applied, escaped)
	}
	s.wantOnDisk("settings", "[core]")
	for _, name := range names {
		browser.Call(s.engine, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: name})
	}
}

// The agent edits, reloads and reads the console in one reply, while the panel is closed.
func (s *folderScene) devServer() {
	files := http.FileServer(http.Dir(s.dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	s.ClickCSS(".folder-bar a")
	s.Click("Write changes at once")
	s.WaitFor(`document.querySelector("[role=switch][aria-checked=true]")`)
	s.Close()

	console := pageArgs{"log": "console"}
	s.script(enginetest.Call("page_open", pageArgs{"url": server.URL}).And("page_log", console),
		writeReply("src/app.js", "console.log('mended')\n").And("page_tabs", pageArgs{"do": "reload"}).And("page_log", console), enginetest.Say("Mended."))
	browser.Call(s.engine, api.TurnSend, api.SendParams{Thread: s.id, Text: "Mend it"})
	s.engine.WaitStatus(s.id, api.StatusIdle)
	if sent := s.lastRequest().Messages; !strings.Contains(sent[len(sent)-1].Text, "mended") {
		s.t.Errorf("The console showed %q.", sent[len(sent)-1].Text)
	}

	s.openBeside("#/thread/" + s.id)
	s.settled("1 file changed", "Writes at once")
	s.script(enginetest.Say("Left alone."))
	s.onMessage("Mend it", "Edit and resend")
	s.Type("Edited message", "Leave it")
	s.PressEnter()
	s.WaitText("Undo the changes on disk too?")
	s.look("folder-edited")
	s.Click("Undo on disk")
	s.wantAnswer("Left alone.")
	s.wantOnDisk("src/app.js", "console.error('broken')\n")
	s.dismiss()
	browser.Call(s.engine, api.FolderUpdate, api.FolderUpdateParams{Thread: s.id})
}

const manyFiles = 60

func (s *folderScene) killedApply() {
	reply := writeReply("notes.md", "Many\n")
	for at := range manyFiles {
		reply = reply.And("write", map[string]string{"path": fmt.Sprintf("many/%d.txt", at), "content": fmt.Sprint(at)})
	}
	s.script(reply, enginetest.Say("Written."))
	s.ask("Write many", "Written.")
	s.wantBar(fmt.Sprintf("%d changes", manyFiles+1))
	s.Click("Apply")
	browser.Eventually(s.t, "the apply to begin", func() error {
		_, err := os.Stat(filepath.Join(s.dir, "many/0.txt"))
		return err
	})
	s.browser.Kill()
	left, _ := os.ReadDir(filepath.Join(s.dir, "many"))
	s.t.Logf("The kill left %d entries of %d.", len(left), manyFiles)
}

func (s *folderScene) restart() {
	s.browser.Start()
	s.engine = s.browser.Connect()
	s.openBeside("#/thread/" + s.id)
	s.wantBar("No access")
	s.look("folder-no-access")
	asked := len(s.model.Requests())
	s.script(enginetest.Say("Back."))
	s.send("Are you there?")
	s.WaitText("The turn waits for its folder")
	if len(s.model.Requests()) != asked {
		s.t.Error("The model was asked, though the folder was not read.")
	}
	s.look("folder-held")
	s.Click("Allow and retry")
	s.wantAnswer("Back.")

	if applied := browser.Call(s.engine, api.FolderApply, api.ApplyParams{Thread: s.id}); len(applied.Left) > 0 {
		s.t.Errorf("The next apply left %+v.", applied.Left)
	}
	s.wantBar("Nothing to apply")
	for at := range manyFiles {
		s.wantOnDisk(fmt.Sprintf("many/%d.txt", at), fmt.Sprint(at))
	}
	if entries, err := os.ReadDir(filepath.Join(s.dir, "many")); err != nil || len(entries) != manyFiles {
		s.t.Errorf("The folder holds %v, %v.", entries, err)
	}

	s.Click("New thread")
	s.Click("Add")
	s.Click("Folder on disk")
	s.Click("shop")
	s.wantBar("Nothing to apply")
	s.wantFile("notes.md", "Many\n")
}
