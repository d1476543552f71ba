package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var taskRightsChecks = []func(*trial){
	taskHasNoMoreRightsThanItsParent,
	taskReachesNoOtherThreadsTasks,
	tasksSpendTheirParentsLimit,
	spendOfAnyDepthOutlivesItsTask,
	tasksAreBounded,
}

func taskHasNoMoreRightsThanItsParent(t *trial) {
	gate := NewGate()
	s := t.family(scripts{
		"Go.": {Call("task", object{"do": "start", "prompts": []string{"A"}, "files": []string{"given.txt"}}), Say("Done.")},
		"A": {
			heldAt(gate, Call("read", object{"path": "own.txt"}).And("read", object{"path": "later.txt"}).And("search", object{"pattern": "private"})),
			Say("From A."),
		},
	})
	s.write("given.txt", "given")
	s.write("own.txt", "private to the parent")
	s.sendUntil("Go.", gate)
	s.write("later.txt", "private to the parent")
	task := s.task("A")
	parents, tasks := s.requestsOf("Go.")[0], s.requestsOf("A")[0]
	same(t, "the task's model, instructions and tools", []any{tasks.Model, tasks.System, tasks.Tools}, []any{parents.Model, parents.System, parents.Tools})

	refuse(t, api.Conflict, api.ThreadsUpdate, api.UpdateParams{Thread: task.id, SpendLimit: new(5.0)}, "A task cannot")
	refuse(t, api.Conflict, api.ThreadsUpdate, api.UpdateParams{Thread: task.id, Commands: api.CommandsOnHost}, "A task cannot")
	refuse(t, api.Conflict, api.FolderLinkTo, api.LinkParams{Thread: task.id, FolderLink: api.FolderLink{Folder: "f", Name: "f"}}, "A task cannot")
	gate.Open()
	s.settleAll(api.StatusIdle)
	t.wantNoText(s.heard("A"), "private to the parent")
	task.wantLine("user: A", "assistant: read() read() search()", "tool: error", "tool: error", "tool: ok", "assistant: From A.")
	s.wantFiles("given.txt", "given", "later.txt", "private to the parent", "own.txt", "private to the parent")
}

func taskReachesNoOtherThreadsTasks(t *trial) {
	a, b := NewGate(), NewGate()
	s := t.family(scripts{"Go.": {startTasks("A", "B")}, "A": {heldAt(a, Say("From A."))}, "B": {heldAt(b, Call("task", object{"do": "list"}))}})
	s.sendUntil("Go.", a)
	t.await("the second task", b.Reached())
	sibling := s.task("A")
	s.model.SetScript(ByThread(scripts{
		"Go.": {Say("Done.")},
		"B":   {Call("task", object{"do": "stop", "id": sibling.number()}).And("task", object{"do": "wait", "id": sibling.number()}), Say("From B.")},
	}))
	b.Open()
	t.eventually("the second task's report", func() bool { return len(s.get().Tasks) == 1 })
	heard := s.heard("B")
	t.wantText(heard, "There are no tasks.")
	same(t, "its refusals, and the sibling", []any{strings.Count(heard, "There is no task "), sibling.get().Status}, []any{2, api.StatusRunning})
	a.Open()
	s.settleAll(api.StatusIdle)
	s.wantHeardOnce("From A.", "From B.")
}

func tasksSpendTheirParentsLimit(t *trial) {
	s := t.family(scripts{
		"Go.": {using(threeCents, startTasks("A")), using(threeCents, Say("Done."))},
		"A":   {using(threeCents, callWrite("a.txt", "a")), using(threeCents, Say("From A."))},
	})
	s.setPrice(api.Rates{Input: 2, Output: 10})
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, SpendLimit: new(0.09)})
	s.send("Go.")
	task := s.task("A")
	held := task.settle(api.StatusStopped)
	same(t, "the cause, and the parent", []any{held.Cause, s.get().Status}, []any{transcript.FailureSpend, api.StatusRunning})
	t.wantText(held.Reason, "$0.06 of its limit of $0.09")
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, SpendLimit: new(1.0)})
	do(t, api.TurnContinue, task.resume())
	s.settleAll(api.StatusIdle)
	t.wantDollars("the parent's total", s.spend().Cost, 0.12)
	t.wantDollars("the task's", task.spend().Cost, 0.06)
	groups := slices.DeleteFunc(do(t, api.SpendGet, api.SpendParams{By: api.ByThread}).Groups, func(group api.SpendGroup) bool { return api.RootOf(group.Thread) != s.id })
	same(t, "its group among all threads", groups, []api.SpendGroup{{Spend: s.spend(), Thread: s.id}})
}

func spendOfAnyDepthOutlivesItsTask(t *trial) {
	s := t.family(scripts{
		"Go.": {using(threeCents, startTasks("A")), using(threeCents, Say("Done."))},
		"A":   {using(threeCents, startTasks("B")), using(threeCents, Say("From A."))},
		"B":   {using(threeCents, callCode(`return await model.ask("Aside")`)), using(threeCents, Say("From B."))},

		"Aside": {using(threeCents, Say("An answer."))},
	})
	s.setPrice(api.Rates{Input: 2, Output: 10})
	s.ask("Go.")
	t.wantDollars("the total of the thread, its tasks and their scripts", s.spend().Cost, 0.21)
	do(t, api.ThreadsDelete, s.task("A").ref())
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, SpendLimit: new(0.2)})
	s.send("More.")
	t.wantText(s.settle(api.StatusStopped).Reason, "$0.21 of its limit")
}

func tasksAreBounded(t *trial) {
	s := t.family(scripts{
		"Go.": {
			startTasks(slices.Repeat([]string{"X"}, api.MaxTasksRunning+1)...).And("task", object{"do": "start"}).
				And("task", object{"do": "start", "prompts": []string{"X"}, "files": []string{"missing.txt"}}).
				And("task", object{"do": "start", "prompts": []string{strings.Repeat("x", api.MaxTaskPromptBytes+1)}}),
			startTasks("A"), Say("Done."),
		},
		"A": {startTasks(slices.Repeat([]string{"X"}, api.MaxSubtasksRunning+1)...), startTasks("B"), Say("From A.")},
		"B": {startTasks("X"), Say("From B.")},
	})
	s.ask("Go.")
	s.wantHeardOnce("at most 8 tasks", "start needs prompts", "missing.txt", "longer than 64 KiB", "From A.")
	t.wantText(s.heard("A"), "at most 3 tasks", "From B.")
	t.wantText(s.heard("B"), `There is no tool "task"`)
	same(t, "the tasks", len(s.tasks()), 2)
}
