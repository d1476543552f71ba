package enginetest

import (
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var historyChecks = []func(*trial){
	rewindAndUndoRestoreFiles,
	rewindCancelsWhatRuns,
	rewindBetweenCallsRunsNothing,
	editReplacesAMessage,
	forkIsAThreadOfItsOwn,
	messagesComeInPages,
}

var (
	firstTurn  = []string{"user: First.", "assistant: write()", "tool: ok", "assistant: One."}
	bothTurns  = slices.Concat(firstTurn, []string{"user: Second.", "assistant: write() write()", "tool: ok", "tool: ok", "assistant: Two."})
	firstFiles = []string{"a.txt", "one\r\n", "mine.bin", "\x00\xff"}
	bothFiles  = []string{"a.txt", "two", "b/c.txt", "new", "mine.bin", "\x00\xff"}
)

// twoTurns plays bothTurns. After them, the model echoes.
func twoTurns(t *trial) (subject, []transcript.Message) {
	t.Helper()
	s := t.thread(callWrite("a.txt", "one\r\n"), Say("One."), callWrite("a.txt", "two").And("write", object{"path": "b/c.txt", "content": "new"}), Say("Two."))
	s.write("mine.bin", "\x00\xff")
	s.ask("First.")
	s.ask("Second.")
	s.model.SetScript(echo)
	return s, s.messages()
}

func rewindAndUndoRestoreFiles(t *trial) {
	s, messages := twoTurns(t)
	tip := s.get().Head
	rewound := do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[4].Revision, Before: true})
	same(t, "the status", rewound.Status, api.StatusIdle)
	s.wantLine(firstTurn...)
	s.wantFiles(firstFiles...)
	s.awaitEvent(api.EventRewound)

	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: rewound.Undo})
	same(t, "the messages after an undo", s.messages(), messages)
	s.wantFiles(bothFiles...)

	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[3].Revision})
	same(t, "the undo, once the head has moved on", s.ask("Other.").Undo, 0)
	t.wantNoText(string(s.wantRequests(5).Body), "Second.")
	left := do(t, api.ThreadsLines, s.ref()).Lines[0]
	same(t, "the line that was left", left, api.Line{Revision: tip, Left: left.Left, Preview: "Two."})
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: left.Revision})
	s.wantLine(bothTurns...)
	s.wantFiles(bothFiles...)
	refuse(t, api.NotFound, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: 1_000_000}, "1000000")
}

func rewindCancelsWhatRuns(t *trial) {
	s, messages := twoTurns(t)
	gate := NewGate()
	s.model.SetScript(Sequence(heldAt(gate, callWrite("late.txt", "late")), Say("Fresh.")))
	s.sendUntil("Third.", gate)
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[3].Revision})
	gate.Open()
	s.ask("Other.")
	s.wantLine(slices.Concat(firstTurn, []string{"user: Other.", "assistant: Fresh."})...)
	s.wantFiles(firstFiles...)
}

func rewindBetweenCallsRunsNothing(t *trial) {
	s, messages := twoTurns(t)
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[6].Revision})
	s.settle(api.StatusStopped)
	// The model refuses a call without a result, so this turn proves that the second got one.
	s.ask("Other.")
	s.wantFiles("a.txt", "two", "mine.bin", "\x00\xff")
}

func editReplacesAMessage(t *trial) {
	s, messages := twoTurns(t)
	edit := api.EditParams{SendParams: api.SendParams{Thread: s.id, Text: "Better.", RequestID: "edit-1"}, Message: messages[4].ID}
	refuse(t, api.Invalid, api.TurnEdit, api.EditParams{SendParams: api.SendParams{Thread: s.id}, Message: edit.Message})
	s.wantLine(bothTurns...)
	for range 2 {
		do(t, api.TurnEdit, edit)
		s.settle(api.StatusIdle)
	}
	s.wantLine(slices.Concat(firstTurn, []string{"user: Better.", "assistant: Better."})...)
	s.wantFiles(firstFiles...)
	s.wantRequests(5)
}

func forkIsAThreadOfItsOwn(t *trial) {
	s, messages := twoTurns(t)
	fork := s
	fork.id = do(t, api.ThreadsFork, api.ForkParams{Thread: s.id, Revision: messages[3].Revision, Title: "Branch"}).ID
	same(t, "the title", fork.settle(api.StatusIdle).Title, "Branch")
	fork.wantLine(firstTurn...)
	fork.wantFiles(firstFiles...)
	fork.write("a.txt", "the fork's")
	fork.ask("Other.")
	s.wantLine(bothTurns...)
	s.wantFiles(bothFiles...)

	gate := NewGate()
	s.model.SetScript(Sequence(heldAt(gate, Say("Three."))))
	s.sendUntil("Third.", gate)
	fork.id = do(t, api.ThreadsFork, api.ForkParams{Thread: s.id}).ID
	do(t, api.ThreadsDelete, s.ref())
	fork.settle(api.StatusStopped)
	fork.wantLine(slices.Concat(bothTurns, []string{"user: Third."})...)
	fork.wantFiles(bothFiles...)
	s.wantRequests(6)
}

func messagesComeInPages(t *trial) {
	s, all := twoTurns(t)
	var joined []transcript.Message
	for params, more := (api.MessagesParams{Thread: s.id, Limit: 3}), true; more; params.Before = joined[0].ID {
		page := do(t, api.MessagesList, params)
		same(t, "a page's length", len(page.Messages), 3)
		joined, more = append(page.Messages, joined...), page.More
	}
	same(t, "the pages", joined, all)
	for at, message := range all[1:] {
		if message.ID <= all[at].ID || message.Revision < all[at].Revision {
			t.Fatalf("%s follows %s", toJSON(message), toJSON(all[at]))
		}
	}
}
