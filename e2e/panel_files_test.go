package e2e

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"slices"

	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// addFolder takes pairs of a path and its content.
func (s *panelScene) addFolder(thread, name string, pairs ...string) {
	s.t.Helper()
	params, content := api.AddParams{Thread: thread, Name: name, Quiet: true}, []byte{}
	for pair := range slices.Chunk(pairs, 2) {
		params.Files, content = append(params.Files, api.AddedFile{Path: pair[0], Size: int64(len(pair[1]))}), append(content, pair[1]...)
	}
	params.Transfer = browser.Call(s.engine, api.TransfersWrite, api.TransferWrite{Data: content}).Transfer
	browser.Call(s.engine, api.FilesAdd, params)
}

func (s *panelScene) wantTree(names ...string) {
	s.t.Helper()
	s.wantTexts(".tree-row .name", names...)
}

func (s *panelScene) wantCursor(name string) {
	s.t.Helper()
	s.wantTexts(".tree:focus .cursor .name", name)
}

func panelFiles(s *panelScene) {
	const markup = `<img src=x onerror="document.title='ran'">.txt`
	s.begin(writeReply("plan.md", "# Plan\n\nBuy **tea**.").And("write", map[string]string{"path": markup, "content": "x"}), enginetest.Say("Written."))
	s.ask("Plan it", "Written.")
	thread := s.thread()
	s.addFolder(thread, "site", "page10.txt", "10", "page2.txt", "2", "css/Thème.css", "a {}", "blob.bin", "\x00")
	s.Click("Files 6")
	s.wantTree("site", markup, "plan.md")
	s.wantTexts("main img")

	// By keyboard alone.
	s.wantCursor("site")
	s.Press(kb.ArrowRight)
	s.wantTree("site", "css", "blob.bin", "page2.txt", "page10.txt", markup, "plan.md")
	s.look("files")
	s.Press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	s.wantCursor("page2.txt")
	s.Press(kb.F2)
	s.Type("Path", "plan.md")
	s.PressEnter()
	s.wantError("already exists")
	s.look("files-rename")
	s.Type("Path", " site\\old\\two.txt ")
	s.confirm()
	s.wantTree("site", "css", "old", "blob.bin", "page10.txt", markup, "plan.md")
	s.Press(kb.Home + kb.Delete)
	s.wantTree(markup, "plan.md")
	s.look("files-deleted")
	s.Click("Undo")
	s.WaitText("6 files")
	s.wantFile("site/old/two.txt", "2")

	s.Type("Find a file by name", "no such")
	s.WaitText("No file has that")
	s.Type("Find a file by name", "THEME")
	s.wantTree("Thème.css")
	s.look("files-found")
	s.Type("Find a file by name", "blob")
	s.Click("blob.bin")
	s.WaitText("is not text")
	s.Click("Back")
	s.Type("Find a file by name", "plan")
	s.wantTree("plan.md")
	s.PressEnter()
	s.wantTexts(".viewer strong", "tea")
	s.look("file-viewer")
	s.Click("Back")
	s.Type("Find a file by name", " ")

	s.drop(s.userFile("plan.md", []byte("mine")))
	s.WaitText("was added as plan (2).md")
	s.Click("Dismiss")
	s.Click("Workspace actions")
	s.Click("Download all as a zip")
	archive, err := zip.OpenReader(s.browser.Download("bobbin-Plan-it.zip"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer archive.Close()
	if content, err := fs.ReadFile(archive, "site/css/Thème.css"); string(content) != "a {}" || len(archive.File) != 7 {
		s.t.Errorf("The zip has %d files, and %q for one: %v", len(archive.File), content, err)
	}
}

// The tree stays quick because it reads a folder in pages, and draws only what is in view.
func panelManyFiles(s *panelScene) {
	s.begin()
	thread := s.seed("Many", 0)
	var pairs []string
	for number := range 2500 {
		pairs = append(pairs, fmt.Sprintf("%04d.txt", number), "")
	}
	s.addFolder(thread, "flat", pairs...)
	s.Run(`location.hash = "#/files/` + thread + `"`)
	s.Click("flat")
	for _, last := range []int{999, 1999, 2499} {
		s.WaitFor(fmt.Sprintf(`document.querySelector(".tree").scrollHeight > 30 * %d`, last))
		s.Press(kb.End)
		s.wantCursor(fmt.Sprintf("%04d.txt", last))
		if drawn := browser.Eval[int](s.Page, `document.querySelectorAll(".tree-row").length`); drawn > 100 {
			s.t.Errorf("%d rows are drawn.", drawn)
		}
	}
	s.PressEnter()
	s.wantTexts("h1", "2499.txt")
	s.Click("Back")
	s.wantCursor("2499.txt")
}
