package linux

import (
	"context"
	"errors"
	"sync"
	"time"

	"bobbin/shared/engine"
)

// Runner is an engine.Runner.
type Runner struct {
	start Start
	pace  Pace

	mu    sync.Mutex
	guest *guest
}

// Pace is how a runner looks after its machine.
type Pace struct {
	// Beat is how often a machine that is not paused is asked whether it is busy.
	Beat time.Duration
	// Hung is how long it may stay silent, or take to end a command.
	Hung time.Duration
	// Release is how long it is kept with no command.
	Release time.Duration
}

// UsualPace allows for a machine that is short of memory, on a computer that is busy.
var UsualPace = Pace{Beat: 500 * time.Millisecond, Hung: 30 * time.Second, Release: 5 * time.Minute}

// New starts nothing yet.
func New(start Start, pace Pace) *Runner { return &Runner{start: start, pace: pace} }

// Describe implements engine.Runner.
func (*Runner) Describe() string {
	return "Debian with coreutils, grep, sed, awk, find, diff, patch, tar, gzip, zip, unzip, git, jq, sqlite3 and python3 (standard library only). " +
		"There is no network, nothing can be installed, and file times mean nothing in later commands. It is emulated, so computation is about 75 times slower than usual."
}

// Run implements engine.Runner.
func (r *Runner) Run(ctx context.Context, command engine.Command) (engine.Exit, error) {
	run := &run{Command: command, done: make(chan struct{})}
	g := r.current()
	select {
	case <-g.up:
	case <-g.gone:
	case <-ctx.Done():
		return engine.Exit{}, context.Cause(ctx)
	}
	if !g.do(func() { g.begin(run) }) {
		if errors.Is(g.failure, errIdle) {
			return r.Run(ctx, command)
		}
		return engine.Exit{}, g.failure
	}
	if command.Started != nil {
		command.Started()
	}
	for cancelled := ctx.Done(); ; {
		select {
		case <-run.done:
			return run.exit, run.err
		case <-cancelled:
			cancelled = nil
			g.do(func() { g.kill(run.shell) })
		case input := <-command.Terminal:
			g.do(func() { g.input(run, input) })
		}
	}
}

func (r *Runner) current() *guest {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.guest == nil || r.guest.isGone() {
		r.guest = startGuest(r.start, r.pace)
	}
	return r.guest
}

// Close releases the machine, and fails the commands that run on it.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if g := r.guest; g != nil {
		g.do(func() { g.failure = errClosed })
		<-g.gone
	}
}

// run is one command on its way through a guest.
type run struct {
	engine.Command
	shell *shell
	// done is closed once exit and err are set.
	done chan struct{}
	exit engine.Exit
	err  error
}
