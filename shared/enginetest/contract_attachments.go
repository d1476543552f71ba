package enginetest

import (
	"bytes"
	"image"
	"image/png"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var attachmentChecks = []func(*trial){
	imagesAreScaledAndFilesNamed,
	badAttachmentSendsNothing,
	attachmentsSurviveEditAndTakeBack,
	modelWithoutVisionStillChats,
	folderIsAttachedWhole,
	mentionsAreToldAndComeBack,
}

func blankImage(t *trial, width, height int) string {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func (s subject) attach(text string, files ...string) {
	s.t.Helper()
	do(s.t, api.TurnSend, api.SendParams{Thread: s.id, Text: text, Files: files})
}

func imagesAreScaledAndFilesNamed(t *trial) {
	s := t.thread(Call("read", object{"path": "wide.png"}), Say("A grey strip."))
	s.write("wide.png", blankImage(t, 3136, 20))
	s.write("notes.txt", "Some notes.")
	s.attach("", "./wide.png", "notes.txt", "wide.png")
	same(t, "the title", s.settle(api.StatusIdle).Title, "wide.png, notes.txt")
	same(t, "the files", s.messages()[0].Files, []string{"wide.png", "notes.txt"})
	request := s.wantRequests(2)
	t.wantText(request.Messages[0].Text, `"wide.png"`, `"notes.txt" (11 bytes)`)
	same(t, "the images from the user and the tool", len(request.Images()), 2)
	for _, sent := range request.Images() {
		config, err := png.DecodeConfig(bytes.NewReader(sent.Data))
		same(t, "the image's size", []any{config.Width, config.Height, err}, []any{1568, 10, nil})
	}
	forked := s.fork()
	same(t, "a fork's image", forked.messages()[0].Images(), s.messages()[0].Images())
}

func badAttachmentSendsNothing(t *trial) {
	s := t.thread()
	s.write("cut.png", blankImage(t, 40, 40)[:50])
	send := func(files ...string) api.SendParams { return api.SendParams{Thread: s.id, Text: "Look.", Files: files} }
	refuse(t, api.NotFound, api.TurnSend, send("gone.png"), "not sent", "gone.png")
	refuse(t, api.Invalid, api.TurnSend, send("cut.png"), "cut.png", "cannot be read")
	refuse(t, api.Limit, api.TurnSend, send(slices.Repeat([]string{"cut.png"}, api.MaxAttachments+1)...), "16")
	s.wantLine()
	s.wantRequests(0)
}

func attachmentsSurviveEditAndTakeBack(t *trial) {
	gate := NewGate()
	s := t.thread(callWrite("made.txt", "M"), Say("One."), heldAt(gate, Say("Never.")))
	s.ask("First.")
	s.write("late.txt", "L")
	do(t, api.TurnEdit, api.EditParams{Message: s.messages()[0].ID, SendParams: api.SendParams{Thread: s.id, Text: "Second.", Files: []string{"late.txt"}}})
	t.await("the model to be asked", gate.Reached())
	s.wantFiles("late.txt", "L")

	taken := do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id})
	same(t, "what was taken back", []any{taken.Text, taken.Files}, []any{"Second.", []string{"late.txt"}})
	s.wantLine()
	s.wantFiles("late.txt", "L")
}

func modelWithoutVisionStillChats(t *trial) {
	model := NewModel(echo)
	model.Lacks = []transcript.Feature{transcript.FeatureVision}
	s := t.threadOn(api.KindChat, model, 0)
	s.write("dot.png", blankImage(t, 8, 8))
	s.attach("Look here.", "dot.png")
	same(t, "what it lacks", s.settle(api.StatusIdle).Lacks, model.Lacks)
	same(t, "the images sent", len(s.wantRequests(2).Images()), 0)
}

func folderIsAttachedWhole(t *trial) {
	gate := NewGate()
	s := t.thread(Say("One."), heldAt(gate, Say("Never.")))
	s.ask("First.")
	folder := s.addFolder("site", "a.txt", "A", "css/b.css", "B")
	do(t, api.TurnEdit, api.EditParams{Message: s.messages()[0].ID, SendParams: api.SendParams{Thread: s.id, Files: []string{folder}}})
	t.await("the model to be asked", gate.Reached())
	t.wantText(s.wantRequests(2).Prompt(), `"site/" (a folder of 2 files)`)
	same(t, "what was taken back", do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}).Files, []string{"site/"})
	s.wantFiles("site/a.txt", "A", "site/css/b.css", "B")
}

func mentionsAreToldAndComeBack(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("Never.")))
	send := func(mentions ...transcript.Mention) api.SendParams {
		return api.SendParams{Thread: s.id, Text: "Compare.", Mentions: mentions}
	}
	tab := transcript.Mention{Tab: &transcript.Tab{ID: 7, URL: "https://shop.example/", Title: "Shop"}}
	excerpt := transcript.Mention{Excerpt: &transcript.Excerpt{Path: "a.txt", From: 2, To: 3, Text: "one]\n[two"}}
	refuse(t, api.Invalid, api.TurnSend, send(transcript.Mention{}), "either")
	refuse(t, api.Invalid, api.TurnSend, send(transcript.Mention{Excerpt: &transcript.Excerpt{Path: "a.txt"}}), "from 1")
	refuse(t, api.Limit, api.TurnSend, send(slices.Repeat([]transcript.Mention{tab}, api.MaxAttachments+1)...), "16")
	do(t, api.TurnSend, send(tab, excerpt))
	t.await("the model to be asked", gate.Reached())
	told := s.wantRequests(1).Prompt()
	t.wantText(told, "mentions tab 7.", `lines 2 to 3 of "a.txt"`, `"one]\n[two"`)
	t.wantNoText(told, "shop.example") // Reading pages is off.
	same(t, "what was taken back", do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}).Mentions, []transcript.Mention{tab, excerpt})
}
