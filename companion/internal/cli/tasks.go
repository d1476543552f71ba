package cli

import (
	"cmp"
	"slices"
	"strings"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

// goesOn reports whether there is more to watch before the user is needed. The reports of an idle thread's tasks will start it again.
func (w *watcher) goesOn() bool {
	return w.held == "" && (w.thread.Status == api.StatusRunning || (w.thread.Status == api.StatusIdle && len(w.thread.Tasks) > 0))
}

// takeFromTask shows a task's start and end. Its steps are in its own thread.
func (w *watcher) takeFromTask(event api.Event) error {
	switch state := event.State; {
	case event.Message != nil:
		w.count(event.Message.Usage)
	case state == nil:
	case state.HoldsTask():
		// The event may be older than the action.
		return w.readTasks()
	default:
		w.showTask(state.ThreadSummary)
	}
	return nil
}

// readTasks catches up with the tasks, and finds the first that needs the user.
func (w *watcher) readTasks() error {
	list, err := call(w.session, api.ThreadsList, api.Empty{})
	w.held = ""
	for _, task := range asTree(list.Threads) {
		if _, shown := w.tasks[task.ID]; api.IsBelow(task.ID, w.ref.Thread) && (shown || task.Ended == "") {
			if w.showTask(task); w.held == "" && task.HoldsTask() {
				w.held = task.ID
			}
		}
	}
	return err
}

func (w *watcher) showTask(task api.ThreadSummary) {
	if ended, shown := w.tasks[task.ID]; shown && (ended != "" || task.Ended == "") {
		return
	}
	w.tasks[task.ID] = task.Ended
	if w.json {
		_ = w.print(map[string]any{"type": "task", "thread": task.ID, "task": task})
		return
	}
	indent := strings.Repeat("  ", api.TaskDepth(task.ID))
	w.note(terminal.Dim, "%sTask %s: %s", indent, cmp.Or(string(task.Ended), "started"), terminal.Line(task.Title, 100))
}

// askNext is nextAction for a task that is held, or else for the watched thread.
func (w *watcher) askNext() (action, error) {
	if w.held == "" || w.thread.Question != nil {
		return w.nextAction(w.thread)
	}
	task, err := call(w.session, api.ThreadsGet, api.ThreadRef{Thread: w.held})
	if err != nil {
		return nil, err
	} else if !task.HoldsTask() {
		return acting(w.session, api.ThreadsGet, w.ref), nil // It was answered elsewhere.
	}
	w.note(terminal.Plain, "The task “%s” needs you.", terminal.Line(task.Title, 100))
	return w.nextAction(task)
}

func (s *session) warnOfTasks(thread api.Thread) {
	if len(thread.Tasks) > 0 && !s.engine.Lasts() {
		s.note(terminal.Plain, "Its tasks pause when this command ends, until `bobbin continue %s`. Under `bobbin serve` they would go on.", thread.ID)
	}
}

// asTree puts each task after its parent, in the order of their start. The other threads keep theirs.
func asTree(threads []api.ThreadSummary) (ordered []api.ThreadSummary) {
	listed, below := map[string]bool{}, map[string][]api.ThreadSummary{}
	for _, thread := range threads {
		listed[thread.ID], below[thread.Parent] = true, append(below[thread.Parent], thread)
	}
	var add func(api.ThreadSummary)
	add = func(thread api.ThreadSummary) {
		ordered = append(ordered, thread)
		for _, task := range slices.SortedFunc(slices.Values(below[thread.ID]), byNumber) {
			add(task)
		}
	}
	for _, thread := range threads {
		if !listed[thread.Parent] {
			add(thread)
		}
	}
	return ordered
}

func byNumber(a, b api.ThreadSummary) int {
	return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
}
