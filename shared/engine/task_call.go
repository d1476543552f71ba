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

// startTaskCall takes a call of the task tool one step on. Waiting needs no attempt, so no crash
// can interrupt it: the call stays first in line, and each transaction looks at it again.
func (c *change) startTaskCall(intent store.Intent, call transcript.Call, files *tools.Files) error {
	args, err := tools.ParseTask(call.Arguments)
	if err == nil {
		err = c.takeTaskStep(intent, args, files)
	}
	switch api.KindOf(err) {
	case api.NotFound, api.Limit, api.Invalid:
		return c.refuseCall(files, call, err)
	default:
		return err
	}
}

func (c *change) takeTaskStep(intent store.Intent, args tools.TaskCall, files *tools.Files) error {
	ids := untoldTasks(c.At.State, func(task turn.Task) bool {
		if args.Do == "start" {
			return task.Held
		}
		return args.ID == 0 || task.ID == args.ID
	})
	switch {
	case args.Do == "list":
		return c.listTasks(files)
	case args.Do == "start" && len(ids) == 0:
		return c.startTasks(intent, args)
	case len(ids) == 0 && args.ID != 0:
		return api.Errorf(api.NotFound, "There is no task %d, or you have had its report. List the tasks to see their ids.", args.ID)
	case len(ids) == 0:
		return c.answerTaskCall(files, turn.TaskAnswered{}, transcript.Reportf(transcript.OutcomeOK, "No task is running, and you have had every report."))
	case args.Do == "stop" && c.At.State.Wants(args.ID):
		return c.stopTasks(func(task turn.Task) bool { return task.ID == args.ID })
	}
	// A script would take any other answer for the reports.
	yields := c.At.Queued > 0 && args.Do != "stop" && intent.Inner == 0
	return c.awaitTasks(ids, args, yields, files)
}

func untoldTasks(state turn.State, matches func(turn.Task) bool) (ids []int64) {
	for _, task := range state.Tasks {
		if matches(task) {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// awaitTasks answers once the tasks have all ended, or at once if it yields to a message from the user.
func (c *change) awaitTasks(ids []int64, args tools.TaskCall, yields bool, files *tools.Files) error {
	tasks, err := c.tasksByID(ids)
	if err != nil {
		return err
	}
	goesOn := "was started. Its report will come by itself."
	if args.Do != "start" || !args.Background {
		goesOn = "goes on in the background, as the user has sent a message. Its report will come by itself."
		if c.awaitsTasks = slices.ContainsFunc(tasks, isRunning) && !yields; c.awaitsTasks {
			return nil
		}
	}
	answer, outcome := turn.TaskAnswered{About: ids}, transcript.OutcomeOK
	parts := make([]string, len(tasks))
	for i, task := range tasks {
		if isRunning(task) {
			parts[i] = tools.TaskReport(tools.TaskName(task.ID, task.Title), goesOn, "")
			continue
		}
		parts[i], answer.Told = reportOf(task, c.At.State), append(answer.Told, task.ID)
		if task.Outcome != transcript.OutcomeOK && args.Do != "stop" {
			outcome = transcript.OutcomeError
		}
	}
	return c.answerTaskCall(files, answer, transcript.Report{Outcome: outcome, Text: strings.Join(parts, "\n\n")})
}

func isRunning(task store.Task) bool { return task.Outcome == "" }

// tasksByID takes a task of which a bundle had no record for one that did not come along.
func (c *change) tasksByID(ids []int64) ([]store.Task, error) {
	tasks, err := c.Tasks(ids...)
	for _, id := range ids {
		if !slices.ContainsFunc(tasks, func(task store.Task) bool { return task.ID == id }) {
			tasks = append(tasks, store.Task{ID: id, Outcome: transcript.OutcomeUnknown})
		}
	}
	return tasks, err
}

func (c *change) answerTaskCall(files *tools.Files, answer turn.TaskAnswered, report transcript.Report) (err error) {
	if answer.Report, err = tools.Fit(files, tools.Task.Spec.Name, report); err != nil {
		return err
	}
	answer.Workspace = files.Tree.Root()
	return c.observe(answer)
}

func (c *change) listTasks(files *tools.Files) error {
	tasks, err := c.Tasks()
	if err != nil {
		return err
	}
	lines := make([]string, len(tasks))
	for i, task := range tasks {
		account := "is running."
		if !isRunning(task) {
			account = endingOf(task).Account
		} else if c.thread.engine.catalog.waitsForUser(api.TaskThread(c.thread.id, task.ID)) {
			account = "waits for the user."
		}
		lines[i] = tools.TaskReport(tools.TaskName(task.ID, task.Title), account, "")
	}
	text := cmp.Or(strings.Join(lines, "\n"), "There are no tasks.")
	return c.answerTaskCall(files, turn.TaskAnswered{}, transcript.Report{Outcome: transcript.OutcomeOK, Text: text})
}

// startTasks reserves all of a call's tasks, or none. The call holds them from then on.
func (c *change) startTasks(intent store.Intent, args tools.TaskCall) error {
	if err := c.checkTaskLimits(len(args.Prompts)); err != nil {
		return err
	}
	given, err := givenFiles(c.Files(), args.Files)
	if err != nil {
		return err
	}
	state := c.At.State
	state.Tasks, state.TasksStarted = slices.Clone(state.Tasks), state.TasksStarted+len(args.Prompts)
	for _, prompt := range args.Prompts {
		ticket, err := c.ReserveJob(intent, store.JobStart{Command: excerpt(prompt, titleBytes), Revision: c.At.Head, Task: true})
		if err != nil {
			return err
		}
		state.Tasks = append(state.Tasks, turn.Task{ID: ticket.Attempt().ID, Held: true})
		c.tasks = append(c.tasks, taskLaunch{ticket: ticket, prompt: prompt, root: given.Root(), parent: c.At.Info})
	}
	return c.apply(turn.Save(c.At.Head, state, c.At.Workspace))
}

func (c *change) checkTaskLimits(more int) error {
	running, err := c.RunningTasks()
	most := api.MaxTasksRunning
	if isTask(c.thread.id) {
		most = api.MaxSubtasksRunning
	}
	switch started := c.At.State.TasksStarted; {
	case err != nil:
		return err
	case len(running)+more > most:
		return api.Errorf(api.Limit, "Nothing was started: at most %d tasks can run at once, and %d do. Start fewer, or wait first.", most, len(running))
	case started+more > api.MaxTasksStarted:
		return api.Errorf(api.Limit, "Nothing was started: at most %d tasks can be started for one message from the user, and %d were. "+
			"Do the rest yourself, or ask the user.", api.MaxTasksStarted, started)
	}
	return c.checkRoom()
}

// givenFiles is the files and folders that a call names, or else all.
func givenFiles(tree workspace.Tree, paths []string) (workspace.Tree, error) {
	if paths != nil && !slices.Contains(paths, ".") {
		var changes []workspace.Change
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			_, entries, err := entriesUnder(tree, path)
			if err != nil {
				return tree, err
			}
			for _, entry := range entries {
				changes = append(changes, workspace.Change{Path: entry.Path, After: &entry})
			}
			if len(changes) > 2*api.MaxFiles {
				return tree, api.Errorf(api.Limit, "The files are named many times over. Name each once.")
			}
		}
		var err error
		if tree, err = tree.At("").Apply(changes); err != nil {
			return tree, err
		}
	}
	_, size, err := tree.Totals()
	if err == nil && size > api.MaxTaskFileBytes {
		err = api.Errorf(api.Limit, "Nothing was started: a task is given at most %d MiB of files, and these are %d. Name in files only what it needs.",
			api.MaxTaskFileBytes>>20, size>>20)
	}
	return tree, err
}

// stopTasks marks tasks as unwanted. Each then stops itself, and reports that.
func (c *change) stopTasks(matches func(turn.Task) bool) error {
	if !slices.ContainsFunc(c.At.State.Tasks, func(task turn.Task) bool { return !task.Stop && matches(task) }) {
		return nil
	}
	return c.apply(turn.Save(c.At.Head, c.At.State.WithTasks(func(task *turn.Task) { task.Stop = task.Stop || matches(*task) }), c.At.Workspace))
}

func anyTask(turn.Task) bool { return true }
