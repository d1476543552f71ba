package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func panelKeyboard(s *panelScene) {
	s.begin(enginetest.Say("```py\nreturn 'a'\n```\n\nOne."), enginetest.Say("Two."))
	s.Click("Build a small app")
	s.wantDraft("Build a small web app that ")
	browser.Send(s.Page, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "にほん", SelectionStart: 3, SelectionEnd: 3})
	browser.Send(s.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Enter", WindowsVirtualKeyCode: 13})
	browser.Send(s.Page, input.InsertText, input.InsertTextParams{Text: "日本"})
	s.wantDraft("Build a small web app that 日本")
	s.PressEnter()
	s.wantAnswer("One.")
	s.wantTexts(".code-keyword, .code-string", "return", "'a'")
	s.Click("Copy code")
	s.WaitFor(`document.querySelector("[aria-label=Copied]")`)
	s.ask("/new is a word here", "Two.")
	wantRequests(s.t, s.model, 2)

	s.Press(kb.ArrowUp + kb.ArrowUp + kb.ArrowUp)
	s.wantDraft("Build a small web app that 日本")
	s.Press(kb.ArrowDown)
	s.wantDraft("/new is a word here")
	s.Press(kb.ArrowDown + "/")
	s.WaitFor(`document.querySelector(".suggestions [aria-selected=true]")`)
	s.look("commands")
	s.Type("Message", "/rename <b>Tea</b>")
	s.PressEnter()
	s.wantTexts("h1", "<b>Tea</b>")
	s.Press("/hel")
	s.wantTexts(".suggestions strong", "/help")
	s.PressEnter()
	s.WaitText("Keyboard shortcuts")
	s.look("shortcuts")
	s.Press(kb.Escape)
	s.wantDraft("")

	s.pressChord("E", chromedp.ModifierShift)
	s.WaitText("No files yet")
	s.pressChord("k")
	s.WaitFor(`document.activeElement.matches(".thread-search input")`)
	s.pressChord("i")
	s.WaitFor(`document.activeElement.matches(".composer textarea")`)
	thread := s.thread()
	s.pressChord("O", chromedp.ModifierShift)
	s.WaitText("What shall we do?")
	browser.Call(s.engine, api.ThreadsDelete, api.ThreadRef{Thread: thread})
	s.WaitFor(`!JSON.stringify(localStorage).includes("is a word here")`)
}

func panelReadersPlace(s *panelScene) {
	var long strings.Builder
	for number := range 120 {
		fmt.Fprintf(&long, "Paragraph %d.\n\n", number)
	}
	held := enginetest.Say(long.String(), "Nearly done.")
	held.Pause = enginetest.NewGate()
	unseen := enginetest.Say("Ready **now**.")
	unseen.Hold = enginetest.NewGate()
	s.begin(held, unseen)
	s.send("Write at length")
	s.WaitText("Nearly done.")
	thread := s.thread()
	const top = `[...document.querySelectorAll(".markdown p")].find((it) => it.textContent === "Paragraph 100.")?.getBoundingClientRect().top`
	// What is far out of view leaves the page, and is back when the reader comes to it.
	s.WaitNoText("Paragraph 3.")
	s.Run(`document.querySelector(".transcript .scroller").scrollTo(0, 0)`)
	s.WaitText("Paragraph 3.")
	s.Click("Jump to the end")
	s.WaitText("Paragraph 100.")
	s.Run(`document.querySelector(".transcript .scroller").scrollBy(0, -400)`)
	s.WaitFor(`document.querySelector(".to-end")`)
	inPlace := fmt.Sprintf("Math.abs(%s - %f) < 2", top, browser.Eval[float64](s.Page, top))
	held.Pause.Open()
	s.wantAnswer("Nearly done.")
	s.WaitFor(inPlace)
	s.Click("Files")
	s.Click("Back")
	s.WaitFor(inPlace)

	notified := `chrome.notifications.getAll().then((all) => "` + thread + `.ended" in all`
	s.WaitFor(notified + ` === false)`)
	s.send("And again")
	s.Click("New thread")
	s.WaitText("What shall we do?")
	unseen.Hold.Open()
	s.WaitFor(notified + `)`)
	s.ClickCSS(".dotted")
	s.ClickCSS(`.list-row a[href$="` + thread + `"]:has(.status.idle)`)
	s.WaitFor(notified + ` === false)`)
}

func panelMentions(s *panelScene) {
	project := filepath.Join(s.t.TempDir(), "shop")
	for _, path := range []string{"index.html", "css/März.css", ".git/HEAD", "node_modules/x/index.js"} {
		file := filepath.Join(project, path)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			s.t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(path), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	s.allowPages()
	s.begin(enginetest.Say("A shop."), enginetest.Say("Compared."))
	address := s.servePage(`<title>Heron &lt;b&gt;kettle</title><body style="background: rgb(0, 128, 0)">`)
	page := s.browser.Open(address)
	defer page.Close()
	page.WaitFor(`document.title`)

	const chip = "shop · 2 files, without .git and node_modules"
	s.Activate()
	s.drop(project)
	s.wantTexts(".chip.plain", chip)
	s.Click("Add")
	s.look("add-menu")
	s.Upload("Attach a folder", project)
	s.wantTexts(".chip.plain", chip, chip)
	s.ClickCSS(".chip.plain button")
	s.Type("Message", "/capture")
	s.PressEnter()
	capture := strings.NewReplacer("http://", "", ":", "-").Replace(address) + ".png"
	s.wantTexts(".chip.plain", chip, capture)

	// What is attached outlives the panel before it is sent.
	s.WaitFor(`JSON.parse(localStorage["draft:new:"]).held.length === 2`)
	s.Close()
	s.open("#/new")
	s.wantTexts(".chip.plain", chip, capture)
	s.look("attachments-folder")
	s.ask("What is this?", "A shop.")
	s.wantTold(`"attachments/shop/" (a folder of 2 files)`)
	s.wantFile("attachments/shop/css/März.css", "css/März.css")
	taken, err := png.Decode(bytes.NewReader(browser.Call(s.engine, api.FilesRead, api.ReadParams{Thread: s.thread(), Path: "attachments/" + capture}).Data))
	if err != nil {
		s.t.Fatal(err)
	}
	if red, green, _, _ := taken.At(50, 50).RGBA(); red != 0 || green>>8 != 128 || len(s.lastRequest().Images()) != 1 {
		s.t.Errorf("The capture is %v, and the model was shown %d images.", taken.At(50, 50), len(s.lastRequest().Images()))
	}

	s.Press("Does @")
	s.WaitText("Heron <b>kettle")
	s.look("mentions")
	s.Press("mar")
	s.WaitText("März.css")
	// All in one task, so the Tab and the next letters come before the list has caught up.
	s.Run(`(async () => {
		document.execCommand("insertText", false, "z");
		await null;
		document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Tab", bubbles: true }));
		document.execCommand("insertText", false, "su");
	})()`)
	s.wantDraft("Does @März.css su")
	s.Press("it @heron")
	s.wantTexts(".suggestions strong", "Heron <b>kettle")
	s.ClickCSS(".suggestions [role=option]")
	s.wantTexts(".chip", "Heron <b>kettle", "März.css")
	s.PressEnter()
	s.wantAnswer("Compared.")
	s.wantTold("Does @März.css suit @127.0.0.1", `"attachments/shop/css/März.css"`, `which calls itself "Heron <b>kettle"`)
	s.look("mentions-sent")
}
