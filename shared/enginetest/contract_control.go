package enginetest

import (
	"fmt"

	"bobbin/shared/api"
)

var controlChecks = []func(*trial){
	steerJoinsBeforeTheNextRequest,
	queueIsBounded,
	queuedMessageCanBeTakenBack,
	takeBackRewindsAnUnfinishedTurn,
	stopKeepsWhatWasStreamed,
	stopKeepsTheQueue,
	requestIDHasOneEffect,
	controlsNeedSomethingToActOn,
}

func steerJoinsBeforeTheNextRequest(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, callWrite("a.txt", "a")), Say("Both done."))
	s.sendUntil("Write a.", gate)
	s.send("In French.")
	queue := s.send("Briefly.").Queue
	same(t, "the queue", []string{queue[0].Text, queue[1].Text}, []string{"In French.", "Briefly."})
	s.wantLine("user: Write a.")

	gate.Open()
	same(t, "the queue at rest", s.settle(api.StatusIdle).Queue, []api.QueuedMessage{})
	s.wantLine("user: Write a.", "assistant: write()", "tool: ok", "user: In French.", "user: Briefly.", "assistant: Both done.")
	t.wantText(string(s.wantRequests(2).Body), "In French.", "Briefly.")
	refuse(t, api.Conflict, api.TurnTakeBack, api.TakeBackParams{Thread: s.id, Queued: queue[0].ID})
}

func queueIsBounded(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("First.")), Say("The rest."))
	s.sendUntil("Go.", gate)
	want := []string{"user: Go.", "assistant: First."}
	for n := range api.MaxQueued {
		s.send(fmt.Sprint(n))
		want = append(want, fmt.Sprint("user: ", n))
	}
	refuse(t, api.Limit, api.TurnSend, api.SendParams{Thread: s.id, Text: "One more."}, fmt.Sprint(api.MaxQueued))
	gate.Open()
	s.settle(api.StatusIdle)
	s.wantLine(append(want, "assistant: The rest.")...)
}

func queuedMessageCanBeTakenBack(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("First.")), Say("Second."))
	s.sendUntil("Go.", gate)
	oldest := s.send("Oldest.").Queue[0].ID
	s.send("Kept.")
	s.send("Newest.")
	same(t, "the default", do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}).Text, "Newest.")
	taken := do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id, Queued: oldest})
	same(t, "the one named", taken.Text, "Oldest.")
	same(t, "the status", taken.Thread.Status, api.StatusRunning)
	gate.Open()
	s.settle(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: First.", "user: Kept.", "assistant: Second.")
}

func takeBackRewindsAnUnfinishedTurn(t *trial) {
	gate := NewGate()
	s := t.thread(callWrite("a.txt", "kept"), Say("Kept."), callWrite("a.txt", "undone"), heldAt(gate, Say("Never seen.")))
	s.ask("First.")
	s.sendUntil("Second.", gate)
	taken := do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id})
	same(t, "the text", taken.Text, "Second.")
	same(t, "the status", taken.Thread.Status, api.StatusIdle)
	t.await("the request to be cancelled", gate.Cancelled())
	s.wantLine("user: First.", "assistant: write()", "tool: ok", "assistant: Kept.")
	s.wantFiles("a.txt", "kept")
}

func stopKeepsWhatWasStreamed(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		gate := NewGate()
		half := callWrite("a.txt", "a")
		half.Text, half.Pause = []string{"Half a thought"}, gate
		s := t.threadOn(kind, NewModel(Sequence(half, Say("Whole."))), 0)
		s.send("Think.")
		s.awaitStreamed("Half a thought")
		same(t, "the status", do(t, api.TurnStop, s.ref()).Status, api.StatusStopped)
		t.await("the request to be cancelled", gate.Cancelled())
		s.wantLine("user: Think.", "partial: Half a thought")

		do(t, api.TurnContinue, s.resume())
		s.settle(api.StatusIdle)
		t.wantNoText(string(s.wantRequests(2).Body), "Half a thought")
		s.wantFiles()
	})
}

func stopKeepsTheQueue(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("Never seen.")), Say("All three."))
	s.sendUntil("One.", gate)
	s.send("Two.")
	same(t, "the queue's length", len(do(t, api.TurnStop, s.ref()).Queue), 1)
	t.await("the request to be cancelled", gate.Cancelled())
	s.wantRequests(1)
	s.ask("Three.")
	s.wantLine("user: One.", "user: Two.", "user: Three.", "assistant: All three.")
}

func requestIDHasOneEffect(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("Once.")))
	start := s.get().Head
	send := api.SendParams{Thread: s.id, Text: "Pay.", RequestID: "order-1"}
	do(t, api.TurnSend, send)
	same(t, "the queue", do(t, api.TurnSend, send).Queue, []api.QueuedMessage{})
	gate.Open()
	s.settle(api.StatusIdle)
	same(t, "the status", do(t, api.TurnSend, send).Status, api.StatusIdle)
	s.wantLine("user: Pay.", "assistant: Once.")

	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: start})
	same(t, "the status after a rewind", do(t, api.TurnSend, send).Status, api.StatusIdle)
	s.wantLine()
	s.wantRequests(1)
}

func controlsNeedSomethingToActOn(t *trial) {
	s := t.thread(Say("Done."))
	before := s.ask("Go.")
	refuse(t, api.Conflict, api.TurnRetry, s.resume(), "idle")
	refuse(t, api.Conflict, api.TurnContinue, s.resume(), "idle")
	refuse(t, api.Conflict, api.TurnTakeBack, api.TakeBackParams{Thread: s.id})
	refuse(t, api.Conflict, api.TurnAnswer, api.AnswerParams{Thread: s.id, Question: "old", Allow: true})
	same(t, "the thread after a Stop that came too late", do(t, api.TurnStop, s.ref()), before)
}
