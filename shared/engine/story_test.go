package engine_test

import (
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/filestest"
)

// The story uses all that a store can hold. The fixtures of every format were made
// from it, so what it says may be added to, but not changed.
const (
	storyTitle  = "Café 東京"
	killedTitle = "Killed"
)

var (
	storyConnection = api.Connection{ID: "main", Kind: api.KindChat, BaseURL: "http://127.0.0.1/v1", Name: "Scripted"}
	storyModel      = api.ModelRef{Connection: "main", Model: enginetest.ModelName}
	storyPrompt     = api.Prompt{ID: "brief", Name: "Brief", Text: "Be brief."}
	storySettings   = api.Settings{PageAct: true, Approval: api.ApprovalAsk, DefaultModel: &storyModel, Instructions: "Use metric units.", DayLimit: 50}
	storyPrice      = api.Price{Rates: api.Rates{Input: 3, Output: 15}}

	storyStart = []string{"user: Plan the trip.", "assistant: Saving.", "tool: ok", "assistant: Planned."}
	storyLine  = slices.Concat(storyStart, []string{"user: Book it.", "assistant: Booking."})
	leftLine   = slices.Concat(storyStart, []string{"user: Change the plan.", "assistant: Changing.", "tool: ok", "assistant: Changed."})
	// The table is large enough to be stored in chunks.
	storyTable = filestest.Rows(30_000)
	storyFiles = files{"data/prices.csv": storyTable, "plan.md": []byte("Kyōto\r\n")}
	leftFiles  = files{"data/prices.csv": storyTable, "plan.md": []byte("Nara\r\n")}
)

// tellStory leaves one thread closed, at an unknown step with a message queued, and returns its id.
func (r *rig) tellStory() string {
	r.Helper()
	do(r, api.ConnectionsPut, storyConnection)
	do(r, api.PromptsPut, storyPrompt)
	do(r, api.ModelsSet, api.OverrideParams{ModelRef: storyModel, ModelOverride: api.ModelOverride{Price: &storyPrice}})
	do(r, api.SettingsSet, api.SettingsChange{
		PageAct: new(true), Approval: api.ApprovalAsk, DefaultModel: &storyModel, Instructions: &storySettings.Instructions, DayLimit: &storySettings.DayLimit,
	})
	type object = map[string]any
	typing := func(text string) object { return object{"do": "type", "ref": "e1", "text": text} }
	booking := enginetest.Say("Booking.").And("page_act", object{"steps": []object{typing("done"), typing("lost")}})
	booking.Hold = enginetest.NewGate()
	r.model.SetScript(enginetest.Sequence(
		enginetest.Say("Saving.").And("write", object{"path": "plan.md", "content": string(storyFiles["plan.md"])}), enginetest.Say("Planned."),
		enginetest.Say("Changing.").And("edit", object{"path": "plan.md", "old": "Kyōto", "new": "Nara"}), enginetest.Say("Changed."),
		booking))

	id := do(r, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: enginetest.ModelName, Title: storyTitle, Prompt: storyPrompt.ID}).ID
	do(r, api.ThreadsUpdate, api.UpdateParams{Thread: id, Pinned: new(true)})
	do(r, api.FilesWrite, api.WriteParams{Thread: id, Path: "data/prices.csv", Data: &storyTable})
	do(r, api.TurnSend, api.SendParams{Thread: id, Text: "Plan the trip.", RequestID: "plan", Files: []string{"data/prices.csv"}})
	planned := r.rest(id).Head
	r.ask(id, "Change the plan.")
	do(r, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: planned})
	do(r, api.TurnSend, api.SendParams{Thread: id, Text: "Book it."})
	<-booking.Hold.Reached()
	do(r, api.TurnSend, api.SendParams{Thread: id, Text: "A window seat."})
	booking.Hold.Open()
	same(r, "the status", r.rest(id).Status, api.StatusInterrupted)
	r.must(r.Close())
	r.start()
	return id
}

// storyStore is the story and a second thread as a kill leaves them: that one has a request open, and its log.
func storyStore(t testing.TB) (stored files, bundle []byte) {
	t.Helper()
	r := openRig(t, nil)
	bundle, _, err := r.export(r.tellStory(), api.FormatBundle)
	r.must(err)
	gate := enginetest.NewGate()
	r.model.SetScript(enginetest.Sequence(enginetest.Reply{Hold: gate}))
	killed := do(r, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: enginetest.ModelName, Title: killedTitle}).ID
	do(r, api.TurnSend, api.SendParams{Thread: killed, Text: "Hello?"})
	<-gate.Reached()
	return r.disk.Files(), bundle
}

// wantStory checks all of the story's thread, and takes it to the end of its turn.
func (r *rig) wantStory(id string) {
	r.Helper()
	thread, requests := r.get(id), len(r.model.Requests())
	same(r, "the thread", []any{thread.Title, thread.Pinned, thread.Prompt, thread.Status, thread.Unknown.Tool, thread.Queue[0].Text},
		[]any{storyTitle, true, storyPrompt.ID, api.StatusInterrupted, "page_act", "A window seat."})
	same(r, "the line", r.line(id), storyLine)
	same(r, "the files", r.contents(id), storyFiles)
	r.wantSound(id)

	lines := do(r, api.ThreadsLines, api.ThreadRef{Thread: id}).Lines
	same(r, "the number of left lines", len(lines), 1)
	do(r, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: lines[0].Revision})
	same(r, "the left line", r.line(id), leftLine)
	same(r, "its files", r.contents(id), leftFiles)
	do(r, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: thread.Head})
	same(r, "the effects before the user has acted", len(r.model.Requests())-requests+len(r.pages.typed), 0)

	r.pages.mending = true
	do(r, api.TurnRetry, api.ResumeParams{Thread: id, Attempt: thread.Unknown.Attempt})
	same(r, "the status after a retry", r.rest(id).Status, api.StatusIdle)
	same(r, "the steps that ran again", r.pages.typed, []string{"lost"})
	same(r, "the line after a retry", r.line(id), slices.Concat(storyLine, []string{"tool: ok", "user: A window seat.", "assistant: Done."}))
	if sent := r.model.Requests()[requests]; !strings.Contains(sent.Messages[0].Text, "data/prices.csv") {
		r.Fatalf("the model is not told of the attached file: %q", sent.Messages[0].Text)
	}
}
