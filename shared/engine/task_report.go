package engine

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// report stores a task's end in its parent, unless that has one already or is gone. The caller may hold the task's lock.
func (e *Engine) report(id string, result taskResult) error {
	parent, number := api.ParentOf(id)
	return e.withOpen(parent, func(t *thread) error {
		defer e.visited.Delete(id)
		if !slices.Contains(t.shown.Tasks, id) && t.problem == nil {
			return nil
		}
		return t.transact(func(c *change) error { return c.takeReport(number, result) })
	})
}

// takeReport is the one transaction in which a task gets its receipt and the parent its files. A second finds the receipt.
func (c *change) takeReport(id int64, result taskResult) error {
	if running, err := c.RunningTasks(); err != nil || !slices.Contains(running, id) {
		return err
	}
	if !slices.Contains(untoldTasks(c.At.State, anyTask), id) {
		ending := store.TaskEnding{Account: "was cut off by a rewind, and changed no file here. " + mayHaveActed}
		return c.Settle(id, store.Receipt{Outcome: transcript.OutcomeStopped, Task: &ending}, 0)
	}
	head, err := c.head()
	if err != nil {
		return err
	}
	files := &tools.Files{Tree: c.Files(), Budget: min(head.ResultBudget(), tools.ShownOutputBytes)}
	if result.ending.Files, err = c.takeTaskFiles(files, id, result); err != nil {
		return err
	}
	words, err := tools.Fit(files, tools.Task.Spec.Name, transcript.Report{Text: result.ending.Words})
	if err != nil {
		return err
	}
	result.ending.Words = words.Text
	if err := c.Settle(id, store.Receipt{Outcome: result.outcome, Task: &result.ending}, 0); err != nil {
		return err
	}
	head.State, head.Workspace = head.State.Landing(id), files.Tree.Root()
	// A task has nobody else to set it going again.
	if head.State.Status == turn.Idle && ((result.wakes && head.State.Wants(id)) || isTask(c.thread.id)) {
		return c.wakeFor(head)
	}
	return c.apply(turn.Save(head.Revision, head.State, head.Workspace))
}

// wakeFor gives a report and its files one revision, so that they count among the changes of the turn that it starts.
func (c *change) wakeFor(landed turn.Head) (err error) {
	if landed.Reports, err = c.untoldReports(landed.State); err != nil {
		return err
	}
	return c.decide(landed, turn.Woken{})
}

// untoldReports holds, by task, the reports that have come and that the line has yet to be given.
func (c *change) untoldReports(state turn.State) (map[int64]string, error) {
	ids := untoldTasks(state, anyTask)
	if len(ids) == 0 {
		return nil, nil
	}
	tasks, err := c.tasksByID(ids)
	reports := map[int64]string{}
	for _, task := range slices.DeleteFunc(tasks, isRunning) {
		reports[task.ID] = reportOf(task, state)
	}
	return reports, err
}

func reportOf(task store.Task, state turn.State) string {
	ending := endingOf(task)
	if ending.Files != "" && !slices.ContainsFunc(state.Tasks, func(each turn.Task) bool { return each.ID == task.ID && each.Landed }) {
		ending.Files = "Its changes to files are not in the workspace, as the thread was rewound to before its end."
	}
	return tools.TaskReport(tools.TaskName(task.ID, task.Title), tools.Sentences(ending.Account, ending.Files), ending.Words)
}

func endingOf(task store.Task) store.TaskEnding {
	switch {
	case task.Ending != nil:
		return *task.Ending
	case task.Outcome == transcript.OutcomeUnsent:
		return notStarted(nil)
	}
	return store.TaskEnding{Account: "did not come along when this thread was copied, so it will not report here. " + mayHaveActed}
}

const mayHaveActed = "It may have done a part of its work; check before doing that again."

func notStarted(cause error) store.TaskEnding {
	if cause == nil {
		return store.TaskEnding{Account: "was not started."}
	}
	return store.TaskEnding{Account: fmt.Sprintf("could not be started: %s.", strings.TrimSuffix(cause.Error(), "."))}
}
