package e2e

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func (s *panelScene) userFile(name string, content []byte) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *panelScene) attach(paths ...string) {
	s.t.Helper()
	s.Click("Add")
	s.Upload("Attach files", paths...)
}

func (s *panelScene) drop(paths ...string) {
	s.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	// A real drag keeps sending events, and so reaches a screen that was still being drawn at its first.
	browser.Eventually(s.t, "the drag to be noticed", func() error {
		browser.Send(s.Page, input.DispatchDragEvent, input.DispatchDragEventParams{Type: "dragEnter", X: 100, Y: 200, Data: data})
		browser.Send(s.Page, input.DispatchDragEvent, input.DispatchDragEventParams{Type: "dragOver", X: 100, Y: 200, Data: data})
		if !browser.Eval[bool](s.Page, `new Promise(requestAnimationFrame).then(() => Boolean(document.querySelector(".dropping")))`) {
			return errors.New("nothing offers to take it")
		}
		return nil
	})
	// It lands on another element than the last that it was over.
	browser.Send(s.Page, input.DispatchDragEvent, input.DispatchDragEventParams{Type: "drop", X: 100, Y: 20, Data: data})
}

func gradientPNG() []byte {
	drawn := image.NewRGBA(image.Rect(0, 0, 240, 160))
	for at := range 240 * 160 {
		x, y := at%240, at/240
		drawn.Set(x, y, color.RGBA{R: uint8(x), G: uint8(90 + y/2), B: uint8(220 - y), A: 255})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, drawn)
	return encoded.Bytes()
}

func panelAttachments(s *panelScene) {
	const orders = "\ufeffitem,count\r\ncrème,2\r\n"
	picture := gradientPNG()
	s.begin(enginetest.Say("A sunset, and two orders."), enginetest.Reply{Status: 401, Error: "Incorrect key."}, enginetest.Say("The same sunset."))

	huge := s.userFile("film.mov", nil)
	if err := os.Truncate(huge, api.MaxFileBytes+1); err != nil {
		s.t.Fatal(err)
	}
	s.attach(huge)
	s.wantError("film.mov")
	s.drop(s.t.TempDir())
	s.wantError("has no files")
	s.attach(s.userFile("sunset.png", picture), s.userFile("cut.png", picture[:100]))
	s.drop(s.userFile("Orders – März.csv", []byte(orders)))
	s.wantTexts(".chip.plain", "sunset.png", "cut.png", "Orders – März.csv")
	s.Type("Message", "What are these?")
	s.PressEnter()
	s.wantError("cut.png")
	s.wantDraft("What are these?")
	s.look("attachments-draft")
	s.Click("Remove cut.png")
	s.Click("Send")
	s.wantAnswer("A sunset")
	s.wantFile("attachments/Orders – März.csv", orders)
	s.wantFile("attachments/sunset.png", string(picture))
	if images := s.lastRequest().Images(); len(images) != 1 {
		s.t.Errorf("The model was shown %d images.", len(images))
	}
	s.WaitFor(`document.querySelector(".bubble img").naturalWidth === 240`)
	s.look("attachments")
	s.ClickCSS(".pictures button")
	s.WaitFor(`document.querySelector("dialog img")?.naturalWidth === 240`)
	s.look("attachments-picture")
	s.Press(kb.Escape)

	// Through the real clipboard, with no text, and back again after a failure.
	s.ClickCSS(".composer-dock textarea")
	s.Run(`navigator.clipboard.write([new ClipboardItem({ "image/png": new Blob([Uint8Array.fromBase64(` + browser.Literal(picture) + `)], { type: "image/png" }) })])`)
	browser.Send(s.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Commands: []string{"paste"}})
	s.wantTexts(".chip.plain", "image.png")
	s.Click("Send")
	s.Click("Take back")
	s.wantTexts(".chip.plain", "image.png")
	s.Close()
	s.open("")
	s.wantTexts(".chip.plain", "image.png")
	s.Click("Send")
	s.wantAnswer("The same sunset.")
	if images := s.lastRequest().Images(); len(images) != 2 {
		s.t.Errorf("The model was shown %d images.", len(images))
	}
}
