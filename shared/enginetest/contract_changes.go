package enginetest

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
)

var changeChecks = []func(*trial){
	eachTurnListsItsOwnChanges,
	revertNeverLosesLaterWork,
	savesDuringATurnAreNotItsChanges,
	writeSparesWhatTheUserJustSaved,
	gitsRecordsAreCountedAndReverted,
	diffSaysWhatItCannotShow,
}

func (s subject) lastMessage() int64 {
	messages := s.messages()
	return messages[len(messages)-1].ID
}

// wantChanges takes each file as "path change state +added -removed".
func (s subject) wantChanges(message int64, want ...string) api.ChangePage {
	s.t.Helper()
	page := do(s.t, api.ChangesList, api.ChangesParams{Thread: s.id, Message: message})
	var got []string
	for _, file := range page.Files {
		got = append(got, fmt.Sprintf("%s %s %s +%d -%d", file.Path, file.Change, file.State, file.Lines.Added, file.Lines.Removed))
	}
	same(s.t, "the changes", got, want)
	return page
}

func eachTurnListsItsOwnChanges(t *trial) {
	edit := func(old, replacement string) object { return object{"path": "a", "old": old, "new": replacement} }
	s := t.thread(
		callWrite("a", "one\r\ntwo\r\n").And("write", object{"path": "b", "content": "B"}), Say("Made."),
		Call("edit", edit("two", "2")).And("write", object{"path": "b", "content": "other"}), callWrite("b", "B"), Say("Edited."),
		Say("Nothing."),
	)
	var ends []int64
	for range 3 {
		s.ask("Go.")
		ends = append(ends, s.lastMessage())
	}
	same(t, "the turn", s.wantChanges(ends[0], "a added superseded +2 -0", "b added current +1 -0").Turn, s.messages()[0].ID)
	file := s.wantChanges(ends[1], "a edited current +1 -1").Files[0]
	s.wantChanges(ends[2])
	same(t, "the diff", do(t, api.FilesDiff, api.DiffParams{Thread: s.id, Path: "a", From: file.From, To: file.To}), api.Diff{Hunks: []api.Hunk{{
		From: 1, To: 1, Lines: []api.DiffLine{{Text: "one\r\n"}, {Change: api.LineRemoved, Text: "two\r\n"}, {Change: api.LineAdded, Text: "2\r\n"}},
	}}})
	first := do(t, api.ChangesList, api.ChangesParams{Thread: s.id, Message: ends[0], Limit: 1})
	rest := do(t, api.ChangesList, api.ChangesParams{Thread: s.id, Message: ends[0], Limit: 1, After: "a"})
	same(t, "the pages", []any{first.More, first.Total, rest.Files[0].Path, rest.More}, []any{true, 2, "b", false})
	imported := s.throughBundle()
	imported.wantChanges(imported.messages()[4].ID, "a added superseded +2 -0", "b added current +1 -0")
}

func revertNeverLosesLaterWork(t *trial) {
	s := t.thread(callWrite("a", "model"), callWrite("b", "B"), Say("Made."), Say("Noted."))
	s.write("a", "first")
	s.ask("Go.")
	all := api.RevertParams{Thread: s.id, Message: s.lastMessage()}
	one := all
	one.Path = "c"
	refuse(t, api.NotFound, api.ChangesRevert, one, "did not change")
	one.Path = "a"
	do(t, api.ChangesRevert, one)
	s.wantFiles("a", "first", "b", "B")
	same(t, "a second revert", do(t, api.ChangesRevert, one), api.Revised{})
	same(t, "the reverted", s.wantChanges(all.Message, "a edited reverted +1 -1", "b added current +1 -0").Reverted, 1)
	one.Reapply = true
	do(t, api.ChangesRevert, one)

	s.write("b", "mine")
	refuse(t, api.Conflict, api.ChangesRevert, all, `"b"`)
	s.wantFiles("a", "model", "b", "mine")
	all.Overwrite = true
	revised := do(t, api.ChangesRevert, all)
	s.wantFiles("a", "first")
	s.ask("And now?")
	t.wantText(s.wantRequests(4).Last().Text, `reverted your changes to "a", "b"`)
	do(t, api.FilesUndo, api.UndoParams{Thread: s.id, Revision: revised.Revision})
	s.wantFiles("a", "model", "b", "mine")
}

func savesDuringATurnAreNotItsChanges(t *trial) {
	gate := NewGate()
	s := t.thread(callWrite("both", "1\n"), heldAt(gate, Call("edit", object{"path": "both", "old": "1", "new": "2"})), Say("Done."))
	s.sendUntil("Go.", gate)
	s.write("mine", "M")
	s.write("both", "1\nmine\n")
	s.send("And quickly.")
	gate.Open()
	s.settle(api.StatusIdle)
	same(t, "the turn", s.wantChanges(s.lastMessage(), "both added current +2 -0").Turn, s.messages()[0].ID)
	refuse(t, api.Conflict, api.ChangesRevert, api.RevertParams{Thread: s.id, Message: s.lastMessage()}, `"both"`)
}

func writeSparesWhatTheUserJustSaved(t *trial) {
	// The second count is more than a state lists.
	for _, others := range []int{0, 20} {
		gate := NewGate()
		s := t.thread(heldAt(gate, callWrite("./a", "stale").And("write", object{"path": "new", "content": "N"})),
			callWrite("a", "merged"), Say("Done."))
		s.sendUntil("Go.", gate)
		for i := range others {
			s.write(fmt.Sprint("other", i), "O")
		}
		s.write("a", "mine")
		gate.Open()
		s.settle(api.StatusIdle)
		// The two results, the note, the next call and its result.
		told := s.wantRequests(3).Messages
		told = told[len(told)-5:]
		t.wantText(told[0].Text, "the user changed", "read it again")
		t.wantText(told[1].Text, "Wrote new")
		t.wantText(told[4].Text, "Wrote a (6 bytes)")
	}
}

func gitsRecordsAreCountedAndReverted(t *trial) {
	s := t.thread(callWrite("app/.git/HEAD", "H"), callWrite("app/.gitignore", "I"), Say("Made."))
	s.ask("Go.")
	page := s.wantChanges(s.lastMessage(), "app/.gitignore added current +1 -0")
	same(t, "the counts", []int{page.Total, page.Git}, []int{2, 1})
	do(t, api.ChangesRevert, api.RevertParams{Thread: s.id, Message: s.lastMessage()})
	s.wantFiles()
}

func diffSaysWhatItCannotShow(t *trial) {
	s := t.thread()
	for content, want := range map[string]string{
		"\x00\x01":                   "not text",
		"caf\xe9\n":                  "not UTF-8",
		"\ufeffcafé\n":               "byte order mark",
		"\xff\xfec\x00a\x00":         "encoding",
		strings.Repeat("é", 3000):    "cut short",
		strings.Repeat("\n", 10_001): "first 10000 lines",
	} {
		s.write("a", content)
		t.wantText(strings.Join(do(t, api.FilesDiff, api.DiffParams{Thread: s.id, Path: "a", Text: new("café\n")}).Notes, " "), want)
	}
	refuse(t, api.NotFound, api.FilesDiff, api.DiffParams{Thread: s.id, Path: "a", From: 999}, "999")
}
