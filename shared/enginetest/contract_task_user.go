package enginetest

import (
	"slices"

	"bobbin/shared/api"
)

// taskUserChecks are about what the user sees of tasks, and can do with them.
var taskUserChecks = []func(*trial){
	tasksQuestionIsTheUsersToAnswer,
	failedTaskIsRetriedOrGivenUp,
	copiesCarryNoRunningTask,
	endedTaskIsSearchedAndExported,
}

// awaitHold waits for the event by which a client learns that a task needs the user.
func (s subject) awaitHold() api.Thread {
	s.t.Helper()
	s.t.eventually("the task to need the user", func() bool {
		return slices.ContainsFunc(s.events(api.EventThread), func(event api.Event) bool { return event.State.HoldsTask() })
	})
	return s.get()
}

func tasksQuestionIsTheUsersToAnswer(t *trial) {
	s := t.family(scripts{
		"Go.": {startInBackground("A"), Say("Started."), Call("task", object{"do": "list"}), Say("It asks."), Say("It is in.")},
		"A":   {Call("ask", object{"kind": "confirm", "text": "Really?"}), Say("From A.")},
	})
	s.ask("Go.")
	task := s.task("A")
	question := task.awaitHold().Question
	same(t, "the question, and the list's word", []any{question.Text, s.tasks()[0].HoldsTask()}, []any{"Really?", true})
	refuse(t, api.Conflict, api.TurnAnswer, api.AnswerParams{Thread: s.id, Question: question.ID, Allow: true})
	s.ask("Yes, really.")
	s.wantHeardOnce(`("A") waits for the user`)
	same(t, "the question, after a message to the parent", task.get().Question, question)

	do(t, api.TurnAnswer, api.AnswerParams{Thread: task.id, Question: question.ID, Allow: true})
	s.settleAll(api.StatusIdle)
	t.wantText(s.heard("A"), "The user answered yes.")
	s.wantHeardOnce("From A.")
}

func failedTaskIsRetriedOrGivenUp(t *trial) {
	refusal := Reply{Status: 400, Error: "Not today."}
	s := t.family(scripts{"Go.": {startTasks("A", "B"), Say("Done.")}, "A": {refusal, Say("From A.")}, "B": {refusal}})
	s.send("Go.")
	retried, givenUp := s.task("A"), s.task("B")
	t.wantText(retried.awaitHold().Reason, "Not today.")
	same(t, "the other, and the parent", []any{givenUp.awaitHold().Status, s.get().Status}, []any{api.StatusFailed, api.StatusRunning})
	do(t, api.TurnRetry, retried.resume())
	same(t, "the end of the one given up", do(t, api.TurnStop, givenUp.ref()).Ended, api.TaskStopped)
	refuse(t, api.Conflict, api.TurnContinue, givenUp.resume(), "has ended")
	s.settleAll(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: task()", "tool: error", "assistant: Done.")
	s.wantHeardOnce("From A.", `("B") was stopped`)
}

func copiesCarryNoRunningTask(t *trial) {
	s, task, gate := withBackgroundTask(t, Say("So be it."), Say("So be it."), Say("It is in."))
	forked := s.fork()
	for _, copied := range []subject{forked, s.throughBundle()} {
		same(t, "the copy's tasks", len(copied.ask("Well?").Tasks)+len(copied.tasks()), 0)
		copied.wantHeardOnce("did not come along")
		copied.wantSound()
	}
	gate.Open()
	s.settleAll(api.StatusIdle)
	s.wantHeardOnce("From A.")
	same(t, "the task", task.get().Ended, api.TaskDone)
}

func endedTaskIsSearchedAndExported(t *trial) {
	step, report := uniqueWord(), uniqueWord()
	working := callWrite("a.txt", "a")
	working.Text = []string{step}
	s := t.family(scripts{"Go.": {startTasks("A"), Say("Done."), Say("Yes.")}, "A": {working, Say(report), Say("Gladly.")}})
	s.ask("Go.")
	task := s.task("A")
	same(t, "the hits for a step, in the task and in its parent", []int{len(task.hits(step)), len(s.hits(step))}, []int{1, 0})
	markdown, _ := s.download(api.FormatMarkdown)
	t.wantText(string(markdown), report)

	imported := s.throughBundle()
	same(t, "the tasks of an import", len(imported.tasks()), 0)
	imported.ask("Sure?")
	imported.wantHeardOnce(report)
	imported.wantFiles("a.txt", "a")

	do(t, api.ThreadsPrune, api.PruneParams{Thread: task.id, ForgetLines: true})
	own := task.throughBundle()
	went := own.ask("Go on.")
	same(t, "an import of the task", []any{went.Parent, went.Ended}, []any{"", api.TaskEnd("")})
	own.wantFiles("a.txt", "a")

	do(t, api.ThreadsDelete, s.ref())
	same(t, "the hits once the parent is deleted", len(task.hits(step)), 0)
	t.wantNoText(toJSON(do(t, api.StorageUsage, api.Empty{})), task.id)
}
