package engine

import (
	"cmp"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// A parent never holds its own lock while it takes a task's. So it only sends visits, each of which
// brings one task and its parent up to date from what their stores say, and can be repeated.

// taskLaunch is a task that a transaction has reserved.
type taskLaunch struct {
	ticket *store.Ticket
	prompt string
	root   string
	parent store.Info
}

// launchTasks comes after a commit, and before anyone is told the ids of its tasks.
func (c *change) launchTasks() {
	e := c.thread.engine
	for _, launch := range c.tasks {
		id := api.TaskThread(c.thread.id, launch.ticket.Attempt().ID)
		e.launching.Store(id, true)
		e.setBuilding(id, true)
		e.busy.Go(func() { e.launchTask(id, launch) })
	}
}

// followTasks, after a commit, visits the tasks that this engine has not, or that are no longer wanted.
func (c *change) followTasks() {
	t, e := c.thread, c.thread.engine
	for _, id := range t.shown.Tasks {
		_, number := api.ParentOf(id)
		if was, _ := e.visited.Swap(id, c.At.State.Wants(number)); was != c.At.State.Wants(number) {
			e.visitSoon(id)
		}
	}
	if isTask(t.id) {
		c.followEnd()
	}
}

// launchTask builds a task's thread. Only the ticket allows that, so a task that was deleted, or cut off here, never runs again.
func (e *Engine) launchTask(id string, launch taskLaunch) {
	parent, _ := api.ParentOf(id)
	err := survive(func() error {
		if !launch.ticket.Use() {
			e.setBuilding(id, false)
			return api.Errorf(api.Internal, "it has no durable attempt")
		}
		now := e.ports.Clock.Now()
		prompt := transcript.Message{
			Role: transcript.RoleUser, Time: now.UnixMilli(), Blocks: transcript.TextBlocks(launch.prompt), Facts: facts(now, nil) + tools.TaskBriefing,
		}
		return e.buildAs(id, taskInfo(launch, prompt.Time), func(built *store.Thread) error {
			return built.Seed(prompt.Time, e.lender(e.ctx, parent), launch.root, prompt)
		})
	})
	if err != nil && e.ctx.Err() == nil {
		_ = e.whenThereIsRoom(e.ctx, func() error { // If the parent cannot be told, the visit finds the task gone.
			return e.report(id, taskResult{outcome: transcript.OutcomeError, ending: notStarted(err), wakes: true})
		})
	}
	if e.launching.Delete(id); !e.deleteIfOrphan(id) {
		e.visit(id)
	}
}

// taskInfo leaves out what the user gave to the parent alone. Its sites and its limit are looked up there at each step.
func taskInfo(launch taskLaunch, now int64) store.Info {
	info := launch.parent
	info.Title, info.Pinned, info.Created, info.Updated = launch.ticket.Attempt().Job.Command, false, now, now
	info.Sites, info.SpendLimit, info.Folder, info.Errand = nil, 0, store.Link{}, store.Errand{Base: launch.root}
	info.Agent = api.Agent{}
	return info
}

func (e *Engine) visitSoon(id string) {
	if e.ctx.Err() == nil {
		e.busy.Go(func() { e.visit(id) })
	}
}

// visit lets a task go on or stop, as its parent wants, and brings the parent its report once it has one.
func (e *Engine) visit(id string) {
	<-e.recovered
	if _, launching := e.launching.Load(id); launching || e.ctx.Err() != nil {
		return
	}
	err := e.whenThereIsRoom(e.ctx, func() error {
		return survive(func() error {
			var undelivered error
			err := e.withThread(id, func(t *thread) error {
				result, ended, err := t.outbox()
				if ended && err == nil {
					undelivered = e.report(id, result)
				}
				return err
			})
			lost := taskResult{outcome: transcript.OutcomeUnknown}
			switch api.KindOf(err) {
			case api.NotFound:
				lost.ending.Account = "has no report: the user deleted it, or Bobbin was shut down as it began. " + mayHaveActed
			case api.Corrupt:
				lost.ending.Account, lost.wakes = "has no report, because its thread is damaged. "+mayHaveActed, true
			default:
				return cmp.Or(err, undelivered)
			}
			return e.report(id, lost)
		})
	})
	if err != nil {
		e.visited.Delete(id) // So the parent's next commit tries again.
	}
}

func (t *thread) runningTasks() (ids []string, err error) {
	numbers, err := t.store.RunningTasks()
	for _, number := range numbers {
		ids = append(ids, api.TaskThread(t.id, number))
	}
	return ids, err
}

// deleteTasks follows the deletion of a thread. Its tasks can take no step from then on, and the list removes any that a crash leaves.
func (e *Engine) deleteTasks(of string) {
	_, _ = e.storedThreads()
	if isTask(of) {
		e.visitSoon(of) // Telling the parent may wait for room on the disk, which a deletion must not.
	}
}

// deleteIfOrphan reports whether a thread is a task whose parent is gone.
func (e *Engine) deleteIfOrphan(id string) bool {
	parent, _ := api.ParentOf(id)
	if parent == "" || e.exists(parent) {
		return false
	}
	// Under the parent's lock, a move is not between removing its old file and installing the new.
	orphan := false
	_ = e.withLock(id, func(t *thread) error { // The next list tries again.
		_ = e.withLock(parent, func(*thread) error {
			orphan = !e.exists(parent) && !e.moves.isInstalling(parent)
			return nil
		})
		if orphan && e.exists(id) {
			return t.delete()
		}
		return nil
	})
	return orphan
}
