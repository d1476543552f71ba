package engine

import (
	"cmp"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

func isTask(id string) bool { return api.TaskDepth(id) > 0 }

var errTaskEnded = api.Errorf(api.Conflict, "This task has ended, and its report is final. Write to the thread that started it, or fork it to go on.")

// notForTasks refuses what would make a task more than a part of its parent's work.
func notForTasks(id, what string) error {
	if isTask(id) {
		return api.Errorf(api.Conflict, "A task cannot %s. Do that with the thread that started it, or fork the task.", what)
	}
	return nil
}

// inherited is what a task has from the threads above it, as of this transaction.
type inherited struct {
	sites      []string
	spendLimit float64
}

// sites are those that the user has named or shared, here or in a thread above. A task's prompt names none.
func (c *change) sites() []string {
	if len(c.inherited.sites) == 0 {
		return c.At.Info.Sites
	}
	return slices.Concat(c.inherited.sites, c.At.Info.Sites)
}

// obeyParent comes before each step of a task: it goes on only while every thread above still wants it.
func (c *change) obeyParent() error {
	t, e := c.thread, c.thread.engine
	if !isTask(t.id) || c.At.Info.Errand.End != "" || e.ctx.Err() != nil {
		return nil
	}
	c.inherited = inherited{}
	wanted := true
	for id, number := api.ParentOf(t.id); id != "" && wanted; id, number = api.ParentOf(id) {
		err := e.withOpen(id, func(above *thread) error {
			at, err := above.store.Position()
			if err != nil {
				return err
			}
			running, err := above.store.RunningTasks()
			wanted = slices.Contains(running, number) && above.wants(at.State, number)
			c.inherited = inherited{sites: append(c.inherited.sites, at.Info.Sites...), spendLimit: at.Info.SpendLimit}
			if at.Info.HostRunner == nil && !t.runsCommands() {
				c.At.Info.HostRunner = nil
			}
			return err
		})
		if kind := api.KindOf(err); kind == api.NotFound || kind == api.Corrupt {
			wanted = false
		} else if err != nil {
			return err
		}
	}
	if wanted {
		return nil
	}
	for _, flight := range t.flights {
		flight.cancel() // Even if the stop cannot be recorded.
	}
	return c.stop()
}

// wants also counts a Stop that the store could not take yet, and damage that leaves nobody to report to.
func (t *thread) wants(state turn.State, task int64) bool {
	held := slices.ContainsFunc(state.Tasks, func(each turn.Task) bool { return each.ID == task && each.Held })
	return state.Wants(task) && (!held || !t.stopWanted) && (t.problem == nil || t.stalled())
}

// isOver reports whether a task has done all that it will. An idle one may still wait for tasks of its own,
// and one that a limit on spend has stopped waits for the user.
func isOver(state turn.State) bool {
	return (state.Status == turn.Stopped && state.Cause == "") || (state.Status == turn.Idle && len(state.Tasks) == 0)
}

// endIfOver closes a task to the user for good.
func (c *change) endIfOver() error {
	if !isTask(c.thread.id) || c.At.Info.Errand.End != "" || !isOver(c.At.State) {
		return nil
	}
	c.At.Info.Errand.End = api.TaskDone
	if c.At.State.Status == turn.Stopped {
		c.At.Info.Errand.End = api.TaskStopped
	}
	return c.stopTasks(anyTask)
}

// hasReport holds for a task that has ended, once nothing that it began is under way.
func hasReport(at store.Position) bool {
	return at.Info.Errand.End != "" && at.SettledAttempts == at.LastAttempt
}

// followEnd, after a commit, ends the commands of a task that has ended, and then sends its report.
func (c *change) followEnd() {
	t := c.thread
	if c.At.Info.Errand.End != "" {
		for _, cmd := range t.commands {
			cmd.cancel(nil)
		}
	}
	if hasReport(*c.At) && !t.reported {
		t.reported = true
		t.engine.visitSoon(t.id)
	}
}

// taskResult is what a task brings its parent. Its trees are read in the task's store, under its lock.
type taskResult struct {
	outcome     transcript.Outcome
	ending      store.TaskEnding
	base, files workspace.Tree
	title       string
	// wakes is false for an end that the user has brought about, which needs no turn of its own.
	wakes bool
}

// outbox gives a task's result once that is durable. Until then it lets the task go on.
func (t *thread) outbox() (result taskResult, ended bool, err error) {
	if t.shown.Ended == "" || t.problem != nil {
		if err := t.change(nil); err != nil {
			return result, false, err
		}
	}
	at, err := t.store.Position()
	if err != nil || !hasReport(at) {
		return result, false, err
	}
	// A killed engine may have left the end readable, and not yet on the disk.
	if err := t.store.Flush(); err != nil {
		return result, false, err
	}
	result = taskResult{base: t.store.FilesAt(at.Info.Errand.Base), files: t.store.FilesAt(at.Workspace), title: at.Info.Title}
	last, err := t.lastReply(at.Tip)
	if result.ending.Words = strings.TrimSpace(last.Text()); at.Info.Errand.End == api.TaskStopped {
		result.outcome, result.wakes = transcript.OutcomeStopped, at.State.Reason != ""
		result.ending.Account = tools.Sentences("was stopped before it finished.", at.State.Reason, mayHaveActed)
		return result, true, err
	}
	result.outcome, result.wakes, result.ending.Account = transcript.OutcomeOK, true, "has finished."
	if result.ending.Words == "" {
		result.ending.Account = "has finished, and wrote no report."
	} else if last.Clipped {
		result.ending.Account = "has finished, but its report was cut short by the model's output limit."
	}
	return result, true, err
}

func (t *thread) lastWords(tip int64) (string, error) {
	last, err := t.lastReply(tip)
	return strings.TrimSpace(last.Text()), err
}

// lastReply is the newest that has any text, or else an empty message.
func (t *thread) lastReply(tip int64) (none transcript.Message, _ error) {
	for message, err := range t.store.Backward(tip) {
		if err != nil {
			return none, err
		}
		if message.Role == transcript.RoleAssistant && !message.Partial && strings.TrimSpace(message.Text()) != "" {
			return message, nil
		}
	}
	return none, nil
}

// spendLimit is that of the user's own thread, against which its tasks count too.
func (c *change) spendLimit(settings api.Settings) float64 {
	if isTask(c.thread.id) {
		return cmp.Or(c.inherited.spendLimit, settings.ThreadLimit)
	}
	return cmp.Or(c.At.Info.SpendLimit, settings.ThreadLimit)
}
