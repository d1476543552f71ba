package enginetest

import (
	"strings"

	"bobbin/shared/api"
)

var taskChecks = []func(*trial){
	tasksRunTogetherAndBringBackTheirFiles,
	backgroundReportStartsATurn,
	modelListsAwaitsAndStopsTasks,
	stopSparesOnlyBackgroundTasks,
	messageSendsTasksToTheBackground,
	rewindEndsTasksAndGivesReportsAgain,
	deletingEndsTasks,
	takingBackEndsTheTurnsTasks,
	scriptWaitsForItsTasksThroughAMessage,
}

func tasksRunTogetherAndBringBackTheirFiles(t *trial) {
	a, b := NewGate(), NewGate()
	large := strings.Repeat("A line of a file that is stored in chunks.\n", 2000)
	s := t.family(scripts{
		"Go.": {Call("task", object{"do": "start", "prompts": []string{"A", "B"}, "files": []string{"in/"}}), Say("Both.")},
		"A":   {heldAt(a, Call("read", object{"path": "in/x.txt"}).And("write", object{"path": "same.txt", "content": "a"})), Say("From A.")},
		"B":   {heldAt(b, callWrite("same.txt", "b").And("write", object{"path": "in/x.txt", "content": large})), Say("From B.")},
	})
	s.write("in/x.txt", "given")
	s.write("other.txt", "kept back")
	s.sendUntil("Go.", a)
	t.await("the second task, while the first runs", b.Reached())
	first, second := s.task("A"), s.task("B")
	same(t, "the running tasks", s.get().Tasks, []string{first.id, second.id})
	first.wantFiles("in/x.txt", "given")
	a.Open()
	t.eventually("the first report", func() bool { return len(s.get().Tasks) == 1 })
	b.Open()
	s.settleAll(api.StatusIdle)

	s.wantLine("user: Go.", "assistant: task()", "tool: ok", "assistant: Both.")
	same(t, "the result's tasks", s.messages()[len(s.messages())-2].Tasks, []int64{first.number(), second.number()})
	s.wantHeardOnce("From A.", "From B.", "Conflict: same.txt")
	s.wantFiles("in/x.txt", large, "other.txt", "kept back", "outputs/task-"+toJSON(second.number())+"/same.txt", "b", "same.txt", "a")
	t.wantText(s.heard("A"), "given", "not from the user")
	t.wantNoText(s.heard("A"), "Go.")
	same(t, "the task", []any{first.get().Parent, first.get().Ended}, []any{s.id, api.TaskDone})
	refuse(t, api.Conflict, api.TurnSend, api.SendParams{Thread: first.id, Text: "More."}, "has ended")
	forked := do(t, api.ThreadsFork, api.ForkParams{Thread: first.id})
	same(t, "its fork", []any{forked.Parent, forked.Ended}, []any{"", api.TaskEnd("")})
	s.wantSound()
	second.wantSound()
}

// withBackgroundTask gives an idle thread whose task A has written a file, and waits for the gate before it reports.
func withBackgroundTask(t *trial, later ...Reply) (s, task subject, gate *Gate) {
	t.Helper()
	gate = NewGate()
	s = t.family(scripts{
		"Go.": append([]Reply{startInBackground("A"), Say("Started.")}, later...),
		"A":   {callWrite("a.txt", "a"), heldAt(gate, Say("From A."))},
	})
	s.sendUntil("Go.", gate)
	s.settle(api.StatusIdle)
	return s, s.task("A"), gate
}

func backgroundReportStartsATurn(t *trial) {
	s, task, gate := withBackgroundTask(t, Say("It is in."), Say("Yes."))
	s.wantFiles()
	refuse(t, api.Conflict, api.ThreadsRewind, api.RewindParams{Thread: task.id, Revision: 1}, "A task cannot")
	refuse(t, api.Conflict, api.ThreadsPrune, api.PruneParams{Thread: s.id}, "task")
	gate.Open()
	s.settleAll(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: task()", "tool: ok", "assistant: Started.", "note:", "assistant: It is in.")
	same(t, "the note's task", s.messages()[4].Tasks, []int64{task.number()})
	s.wantFiles("a.txt", "a")
	s.ask("Sure?")
	s.wantHeardOnce("From A.", "Changed a.txt.")
	wantAppendOnly(t, s.requestsOf("Go."))
}

func modelListsAwaitsAndStopsTasks(t *trial) {
	a, b := NewGate(), NewGate()
	s := t.family(scripts{
		"Go.": {startInBackground("A", "B"), Say("Started.")},
		"A":   {heldAt(a, Say("From A."))},
		"B":   {callWrite("half.txt", "half"), heldAt(b, Say("Never."))},
	})
	s.sendUntil("Go.", a)
	t.await("the second task", b.Reached())
	s.settle(api.StatusIdle)
	stop := object{"do": "stop", "id": s.task("B").number()}
	s.model.SetScript(Sequence(Call("task", stop).And("task", object{"do": "list"}).And("task", object{"do": "wait"}).And("task", stop), Say("Over.")))
	s.send("Next.")
	t.await("the second task to be stopped", b.Cancelled())
	t.eventually("the list", func() bool { return len(s.messages()) == 8 })
	a.Open()
	s.settleAll(api.StatusIdle)
	results := s.wantRequests(7).Results()
	t.wantText(results[0], `("B") was stopped`, "half.txt were not made")
	t.wantText(results[1], `("A") is running`, `("B") was stopped`)
	t.wantText(results[3], "error:", "you have had its report")
	s.wantHeardOnce("From A.")
	s.wantFiles()
	do(t, api.AsidesApply, api.ApplyAsideParams{AsideRef: api.AsideRef{Thread: s.id, Aside: do(t, api.AsidesList, s.ref()).Asides[0].ID}})
	s.wantFiles("half.txt", "half")
}

func stopSparesOnlyBackgroundTasks(t *trial) {
	back, front := NewGate(), NewGate()
	s := t.family(scripts{
		"Go.": {startInBackground("A"), startTasks("B"), Say("Noted.")},
		"A":   {heldAt(back, Say("From A."))},
		"B":   {startInBackground("C"), Say("C has it.")},
		"C":   {heldAt(front, Say("Never."))},
	})
	s.sendUntil("Go.", back)
	t.await("the task's own task", front.Reached())
	do(t, api.TurnStop, s.ref())
	t.await("the task's own task to be stopped", front.Cancelled())
	t.eventually("the foreground task's end", func() bool { return len(s.get().Tasks) == 1 })
	same(t, "the tasks", []any{s.task("A").get().Status, s.task("B").get().Ended, s.task("C").get().Ended}, []any{api.StatusRunning, api.TaskStopped, api.TaskStopped})
	back.Open()
	s.settleAll(api.StatusStopped)
	same(t, "the stopped thread's requests", len(s.requestsOf("Go.")), 2)
	s.ask("Well?")
	s.wantHeardOnce("From A.", `("B") was stopped`)
}

func messageSendsTasksToTheBackground(t *trial) {
	gate := NewGate()
	s := t.family(scripts{"Go.": {startTasks("A"), Say("Noon."), Say("It is in.")}, "A": {heldAt(gate, Say("From A."))}})
	s.sendUntil("Go.", gate)
	s.ask("What time is it?")
	gate.Open()
	s.settleAll(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: task()", "tool: ok", "user: What time is it?", "assistant: Noon.", "note:", "assistant: It is in.")
	s.wantHeardOnce("goes on in the background", "From A.")
}

func rewindEndsTasksAndGivesReportsAgain(t *trial) {
	s, task, gate := withBackgroundTask(t, Say("Afresh."))
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: s.messages()[1].Revision})
	t.await("the task to be stopped", gate.Cancelled())
	s.settleAll(api.StatusStopped)
	same(t, "the task", task.get().Ended, api.TaskStopped)
	s.wantFiles()
	s.ask("Again.")
	t.wantNoText(s.heard("Go."), `("A")`)

	s, task, gate = withBackgroundTask(t, Say("It is in."), Say("Again."))
	started := api.RewindParams{Thread: s.id, Revision: s.messages()[2].Revision}
	ended := api.RewindParams{Thread: s.id, Revision: s.get().Head}
	do(t, api.ThreadsRewind, started)
	do(t, api.ThreadsRewind, ended)
	gate.Open()
	s.settleAll(api.StatusIdle)
	same(t, "the task that began before the rewind's point", task.get().Ended, api.TaskDone)
	same(t, "the status after a rewind to before the report", do(t, api.ThreadsRewind, ended).Status, api.StatusIdle)
	s.ask("Well?")
	s.wantHeardOnce("From A.", "not in the workspace")
	s.wantFiles()
}

func deletingEndsTasks(t *trial) {
	s, task, gate := withBackgroundTask(t, Say("A pity."))
	do(t, api.ThreadsDelete, task.ref())
	t.await("the deleted task to be stopped", gate.Cancelled())
	s.settleAll(api.StatusIdle)
	s.ask("Well?")
	s.wantHeardOnce("the user deleted it")

	gate = NewGate()
	s = t.family(scripts{"Go.": {startInBackground("A"), Say("Started.")}, "A": {startTasks("B")}, "B": {heldAt(gate, Say("Never."))}})
	s.sendUntil("Go.", gate)
	below := []subject{s.task("A"), s.task("B")}
	do(t, api.ThreadsDelete, s.ref())
	t.await("the deleted thread's deepest task to be stopped", gate.Cancelled())
	for _, task := range below {
		refuse(t, api.NotFound, api.ThreadsGet, task.ref())
		task.awaitEvent(api.EventDeleted)
	}
}

func takingBackEndsTheTurnsTasks(t *trial) {
	own, tasks := NewGate(), NewGate()
	s := t.family(scripts{"Go.": {startInBackground("A"), heldAt(own, Say("Never."))}, "A": {callWrite("a.txt", "a"), heldAt(tasks, Say("Never."))}})
	s.sendUntil("Go.", own)
	t.await("the task", tasks.Reached())
	same(t, "what is taken back", do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}).Text, "Go.")
	t.await("the task to be stopped", tasks.Cancelled())
	s.settleAll(api.StatusIdle)
	s.wantLine()
	s.wantFiles()
}

// A script would take "goes on in the background" for a report.
func scriptWaitsForItsTasksThroughAMessage(t *trial) {
	gate := NewGate()
	s := t.family(scripts{
		"Go.": {callCode(`const report = await tools.task({do: "start", prompts: ["A"]}); return report.split("\n").pop() + await files.read("a.txt")`), Say("Done.")},
		"A":   {callWrite("a.txt", " Its file."), heldAt(gate, Say("From A."))},
	})
	s.sendUntil("Go.", gate)
	same(t, "the queue", len(s.send("Hurry.").Queue), 1)
	gate.Open()
	s.settleAll(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: code()", "tool: ok", "user: Hurry.", "assistant: Done.")
	s.wantHeardOnce("From A.", "From A. Its file.")
}

func cutOffTaskWaitsForTheUserAndReportsOnce(t *trial) (subject, func(*trial, subject)) {
	gate := NewGate()
	s := t.family(scripts{"Go.": {startTasks("A"), Say("Done.")}, "A": {callWrite("a.txt", "a"), heldAt(gate, Say("Lost.")), Say("From A.")}})
	s.sendUntil("Go.", gate)
	return s, func(t *trial, s subject) {
		task := s.task("A")
		task.settle(api.StatusInterrupted)
		same(t, "the parent", s.get().Status, api.StatusRunning)
		do(t, api.TurnRetry, task.resume())
		s.settleAll(api.StatusIdle)
		s.wantLine("user: Go.", "assistant: task()", "tool: ok", "assistant: Done.")
		s.wantHeardOnce("From A.")
		s.wantFiles("a.txt", "a")
	}
}

func reportThatWaitsForItsParentSurvives(t *trial) (subject, func(*trial, subject)) {
	own, tasks := NewGate(), NewGate()
	s := t.family(scripts{
		"Go.": {startInBackground("A"), heldAt(own, Say("Lost.")), Say("It is in."), Say("Yes.")},
		"A":   {callWrite("a.txt", "a"), heldAt(tasks, Say("From A."))},
	})
	s.sendUntil("Go.", own)
	tasks.Open()
	t.eventually("the report", func() bool { return len(s.get().Tasks) == 0 })
	return s, func(t *trial, s subject) {
		s.settle(api.StatusInterrupted)
		do(t, api.TurnContinue, s.resume())
		s.settleAll(api.StatusIdle)
		s.ask("Sure?")
		s.wantHeardOnce("From A.")
		s.wantFiles("a.txt", "a")
		same(t, "the task's requests", len(s.requestsOf("A")), 2)
	}
}
