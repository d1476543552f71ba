package engine

import (
	"errors"
	"fmt"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/view"
)

// mirror is the copy that a command works on, while it has one. Its lock comes before the thread's.
type mirror struct {
	sync.Mutex
	Copy
}

var (
	errOutOfStep = errors.New("its files could not be kept in step with the workspace")
	errJobOver   = api.Errorf(api.Conflict, "The job is not running, so it has no port.")
)

// withFiles runs a command on its view: directly, or on a copy whose changes then go into the view.
func (c *command) withFiles(e *Engine, run Command, do perform) (Exit, error) {
	copier, copies := c.runner.(Copier)
	if !copies {
		run.Files = c.view.Root()
		return do(c.ctx, run)
	}
	var err error
	if run.Copy, err = c.openCopy(copier, run); err != nil {
		return Exit{}, err
	}
	exit, err := do(c.ctx, run)

	c.mirror.Lock()
	defer c.mirror.Unlock()
	c.mirror.Copy = nil
	if err == nil {
		// The changes of a command that was stopped are wanted too.
		err = run.Copy.Changes(e.ctx, c.view.Take)
	}
	run.Copy.Close(err == nil && c.ctx.Err() == nil && !exit.OutOfMemory && !exit.TooManyProcesses)
	return exit, err
}

func (c *command) openCopy(copier Copier, run Command) (Copy, error) {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	for {
		files, err := copier.Copy(c.ctx, run)
		if err != nil {
			return nil, err
		}
		if err = c.view.Fill(c.ctx, files); err == nil {
			c.mirror.Copy = files
			return files, nil
		}
		if files.Close(false); !errors.Is(err, view.ErrUnknownVersion) {
			return nil, err
		}
	}
}

// inStep does work on the view of a command that goes on running. Its copy's changes come in before, and the view's go out after.
func (c *command) inStep(work func()) {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	files := c.mirror.Copy
	if files == nil {
		work()
		return
	}
	err := files.Changes(c.ctx, c.view.Take)
	if err == nil {
		work()
		err = c.view.Fill(c.ctx, files)
	}
	if err != nil {
		c.cancel(fmt.Errorf("%w: %w", errOutOfStep, err))
	}
}

func isolationOf(runner Runner) api.Isolation {
	if noSandbox(runner) != "" {
		return api.IsolationNone
	}
	if _, copies := runner.(Copier); copies {
		return api.IsolationSandbox
	}
	return api.IsolationEmulator
}

func (c *command) withForwarder(work func(Forwarder) error) error {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	if forwarder, forwards := c.mirror.Copy.(Forwarder); forwards {
		return work(forwarder)
	}
	if _, copies := c.runner.(Copier); copies {
		return errJobOver
	}
	return api.Errorf(api.Unavailable, "This job runs in the browser, where nothing can reach its ports. Run the thread's commands on your computer.")
}
