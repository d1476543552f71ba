package e2e

import (
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const editorRoot = `document.querySelector(".editor-host")?.shadowRoot`

// pressChord presses a letter or sign with Ctrl, and types nothing.
func (s *panelScene) pressChord(key string, more ...chromedp.Modifier) {
	s.t.Helper()
	modifiers := chromedp.ModifierCtrl
	for _, modifier := range more {
		modifiers |= modifier
	}
	browser.Send(s.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: key, Modifiers: int64(modifiers)})
}

func (s *panelScene) wantEditor(lines ...string) {
	s.t.Helper()
	s.WaitFor(`[...` + editorRoot + `?.querySelectorAll(".cm-line") ?? []].map((it) => it.textContent).join("\n") === ` + browser.Literal(strings.Join(lines, "\n")))
}

// typeAtEnd adds text at the end of the editor's file.
func (s *panelScene) typeAtEnd(text string) {
	s.t.Helper()
	s.ClickCSS(".editor-host")
	s.Press(kb.End, chromedp.ModifierCtrl)
	browser.Send(s.Page, input.InsertText, input.InsertTextParams{Text: text})
	s.WaitText("Not saved")
}

func (s *panelScene) wantSaved(path, want string) {
	s.t.Helper()
	s.WaitFor(`document.querySelector(".editor-foot [role=status]").innerText.startsWith("Saved")`)
	s.wantFile(path, want)
}

func (s *panelScene) overwrite(path, content string) {
	s.t.Helper()
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: s.thread(), Path: path, Data: new([]byte(content)), Quiet: true})
}

func panelEditor(s *panelScene) {
	s.begin(writeReply("sum.js", "\ufeffconst a = 1;\r\n"), enginetest.Say("Written."), enginetest.Say("Seen."))
	s.ask("Write it", "Written.")
	thread := s.thread()
	s.ClickCSS(".change-row a")
	s.wantEditor("const a = 1;", "")
	s.WaitFor(editorRoot + `.querySelector(".cm-line span")?.textContent === "const"`)
	s.typeAtEnd("// é\n")
	s.look("editor")
	s.pressChord("s")
	s.wantSaved("sum.js", "\ufeffconst a = 1;\r\n// é\r\n")

	// With no edits it follows the file, and edits outlive the panel.
	s.overwrite("sum.js", "one\ntwo\r\n")
	s.WaitText("Mixed line ends")
	s.typeAtEnd("mine")
	s.Click("Back")
	s.WaitText("Unsaved edits in sum.js")
	s.overwrite("sum.js", "theirs\n")
	s.Close()
	s.open("#/files/" + thread)
	s.Click("Unsaved edits in sum.js")
	s.WaitText("This file changed while you edited it")
	s.pressChord("s")
	s.look("editor-conflict")
	s.wantFile("sum.js", "theirs\n")
	s.Click("Compare")
	s.wantTexts(".diff-line.removed code", "theirs")
	s.look("editor-compare")
	s.Click("Close")
	s.Click("Keep both")
	s.wantEditor("theirs", "")
	s.wantFile("sum (2).js", "one\ntwo\r\nmine")
	s.Click("Dismiss")

	s.typeAtEnd("again")
	s.Click("Discard")
	s.wantEditor("theirs", "")
	s.Click("Undo")
	s.overwrite("sum.js", "newer\n")
	s.Click("Save mine over it")
	s.wantSaved("sum.js", "theirs\nagain")

	s.ClickCSS(".editor-host")
	s.pressChord("a")
	s.Click("Find and replace")
	s.look("editor-find")
	s.overwrite("latin.txt", "caf\xe9")
	s.Run(`location.hash = "#/thread/` + thread + `"`)
	s.Type("Message", "Explain @sel")
	s.wantTexts(".suggestions strong", "Selection")
	s.PressEnter()
	s.wantDraft("Explain @sum.js:1-2 ")
	s.PressEnter()
	s.wantAnswer("Seen.")
	s.wantTexts(".excerpt", "theirs\nagain")
	s.wantTold(`lines 1 to 2 of "sum.js"`, `"theirs\nagain"`, `The user saved "sum.js"`, `The user added "sum (2).js"`)

	s.Run(`location.hash = "#/files/` + thread + `?path=latin.txt"`)
	s.WaitText("not UTF-8")
	s.ClickCSS(".editor-host")
	s.Press("x")
	s.wantEditor("caf\ufffd")
}

// wantTold checks the whole of the model's last request.
func (s *panelScene) wantTold(parts ...string) {
	s.t.Helper()
	var told strings.Builder
	for _, message := range s.lastRequest().Messages {
		told.WriteString(message.Text + "\n")
	}
	for _, part := range parts {
		if !strings.Contains(told.String(), part) {
			s.t.Errorf("The model was not told %q, in:\n%s", part, told.String())
		}
	}
}

func panelChanges(s *panelScene) {
	before := "// Totals for the basket.\n" + strings.Repeat("\n", 8) + "export function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n"
	after := strings.Replace(before, "item.price;", "item.price * item.count; // <b>each</b>", 1)
	s.begin(
		writeReply("src/total.js", before), enginetest.Say("First."),
		writeReply("src/total.js", after).And("write", map[string]string{"path": "notes.md", "content": "Counts matter.\n"}), enginetest.Say("Second."),
		enginetest.Say("Third."),
	)
	s.ask("One", "First.")
	s.ask("Two", "Second.")
	s.wantTexts(".changes-head strong", "1 file changed", "2 files changed")
	s.WaitText("Changed since")
	s.look("turn-changes")
	s.ClickCSS(".final:last-of-type .changes-head a")
	s.wantTexts(".diff-line.added code", "Counts matter.", "for (const item of items) sum += item.price * item.count; // <b>each</b>")
	s.WaitFor(`document.querySelector(".diff .code-keyword")`)
	s.look("changes-inline")
	s.Click("Split")
	s.wantTexts(".split .removed + .added .marked", "* item.count; // <b>each</b>")
	s.look("changes-split")
	s.Click("8 unchanged lines")
	s.WaitText("Totals for the basket")

	s.Click("Revert src/total.js")
	s.WaitText("Reverted total.js.")
	s.wantFile("src/total.js", before)
	s.Click("Undo")
	s.WaitNoText("Reverted")
	s.overwrite("notes.md", "Mine.")
	s.Click("Back")
	s.Click("Revert all")
	s.WaitText(`"notes.md" would be lost`)
	s.look("changes-conflict")
	s.wantFile("src/total.js", after)
	s.confirm()
	s.WaitText("Reapply all")
	s.wantFile("src/total.js", before)
	s.WaitFor(`document.querySelector(".files-button").innerText.endsWith("1")`)
	s.ask("Three", "Third.")
	s.wantTold(`reverted your changes to "notes.md", "src/total.js"`)
}
