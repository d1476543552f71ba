package engine

import (
	"context"
	"errors"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/view"
)

// command is a bash call, a job or a terminal, from its start until its changes are stored.
type command struct {
	// source is an attempt's name, or a terminal's.
	source string
	line   string
	// revision has the files that its view began as. Once a rewind leaves that behind, its changes are dropped.
	revision int64
	runner   Runner
	view     *view.View
	mirror   mirror
	output   *output
	ctx      context.Context
	cancel   context.CancelCauseFunc
	// done is closed when the thread has let go of it.
	done chan struct{}

	// The thread's lock guards the rest. job is 0 for any other command.
	job      int64
	forward  *api.Forward
	ending   *tools.Ending
	refusals []string
	// givenUp means that the user has stopped it while its changes waited for room.
	givenUp bool
}

var (
	errTimedOut = errors.New("timed out")
	errFlooded  = api.Errorf(api.Limit, "it wrote more than %d MiB of output; send that to a file, or print less", api.MaxOutputBytes>>20)
	errNoMemory = api.Errorf(api.Limit, "it ran out of memory; work on less at a time")
	errForked   = api.Errorf(api.Limit, "it started too many processes")
)

// newCommand opens a view of the workspace with a root. The thread must be locked.
func (t *thread) newCommand(ctx context.Context, runner Runner, source, line string, revision int64, root string) *command {
	e := t.engine
	c := &command{source: source, line: line, revision: revision, runner: runner, done: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.output = &output{engine: e, thread: t.id, source: source, overflow: func() { c.cancel(errFlooded) }}
	c.view = view.New(t.store.FilesAt(root), &t.mu, e.ports.Clock.Now, func() (File, error) { return e.scratch.open(source) })
	if t.commands == nil {
		t.commands = map[string]*command{}
	}
	t.commands[source] = c
	return c
}

// letGo ends a command whose changes are stored, or are of no more use.
func (t *thread) letGo(c *command) {
	if t.commands[c.source] != c {
		return
	}
	delete(t.commands, c.source)
	c.cancel(nil)
	_ = c.view.Close()
	c.output.end()
	close(c.done)
}

// giveUpWaiting drops the changes of the commands that have ended, if those are what a stalled thread cannot store.
func (t *thread) giveUpWaiting(matches func(*command) bool) {
	for _, c := range t.commands {
		c.givenUp = c.givenUp || (t.stalled() && c.ending != nil && matches(c))
	}
}

// runsCommands reports whether any has yet to end.
func (t *thread) runsCommands() bool {
	for _, c := range t.commands {
		if c.ending == nil {
			return true
		}
	}
	return false
}

// perform is Runner.Run, with whatever must come before it.
type perform func(context.Context, Command) (Exit, error)

// run waits for the runner, without the thread's lock. A limit of 0 is none.
func (c *command) run(e *Engine, limit time.Duration, run Command, do perform) tools.Ending {
	stopTimer, started := func() {}, false
	run.Thread, run.Attempt, run.Line = c.output.thread, c.source, c.line
	run.Started = func() {
		if started = true; limit > 0 {
			stopTimer = e.ports.Clock.AfterFunc(limit, func() { c.cancel(errTimedOut) })
		}
	}
	exit, err := c.withFiles(e, run, func(ctx context.Context, run Command) (Exit, error) {
		defer func() { stopTimer() }()
		return do(ctx, run)
	})
	ending := tools.Ending{Status: api.JobFailed, Exit: exit, Limit: limit, Failure: err, Unstarted: !started}
	switch cause := context.Cause(c.ctx); {
	case errors.Is(err, port.ErrCutOff), errors.Is(cause, port.ErrCutOff):
		ending.Status = api.JobLost
	case errors.Is(cause, errTimedOut):
		ending.Status = api.JobTimedOut
	case errors.Is(cause, errFlooded):
		ending.Failure = errFlooded
	case errors.Is(cause, errOutOfStep):
		ending.Failure = cause
	case cause != nil:
		ending.Status = api.JobStopped
	case exit.OutOfMemory:
		ending.Failure = errNoMemory
	case exit.TooManyProcesses:
		ending.Failure = errForked
	case err == nil:
		ending.Status = api.JobExited
	}
	return ending
}
