// Package hostrunner runs a thread's commands on a paired host, through the runner's methods of API v1.
package hostrunner

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// Client is an engine's way to its host's runner.
type Client struct {
	// Life ends when the engine closes.
	Life context.Context
	// Host sends each call once. Unanswered tells its errors from the host's own.
	Host       api.Caller
	Unanswered func(error) bool
	Clock      port.Clock

	mu sync.Mutex
	// followed holds the commands that run, by lease. repoll ends the poll that is under way, and is nil while there is no poller.
	followed map[string]*feed
	repoll   context.CancelFunc
}

const (
	// patience is for a call that may have to write or scan a whole workspace.
	patience = 5 * time.Minute
	// haste is for one that the host answers at once.
	haste = 10 * time.Second
)

func call[P, R any](ctx context.Context, c *Client, limit time.Duration, method api.Method[P, R], params P) (R, error) {
	ctx, cancel := port.WithTimeout(ctx, c.Clock, limit)
	defer cancel()
	return method.Call(ctx, c.Host, params)
}

// Info asks the host about its runner.
func (c *Client) Info(ctx context.Context) (api.RunnerInfo, error) {
	return call(ctx, c, haste, api.RunnerGet, api.Empty{})
}

// Runner is a port.Copier and a port.Unconfined.
type Runner struct {
	Client *Client
	// Info is what the host last said of itself, and Learn is given what it says now, if that differs.
	Info  api.RunnerInfo
	Learn func(api.RunnerInfo)
}

// Describe implements port.Runner.
func (r Runner) Describe() string { return r.Info.Description }

// NoSandbox implements port.Unconfined.
func (r Runner) NoSandbox() string { return r.Info.NoSandbox }

// Copy implements port.Copier.
func (r Runner) Copy(ctx context.Context, command port.Command) (port.Copy, error) {
	opened, err := call(ctx, r.Client, 2*haste, api.RunnerOpen, api.LeaseParams{Workspace: command.Thread, Attempt: command.Attempt, Epoch: command.Epoch})
	if err != nil {
		return nil, refused(err)
	}
	if opened.Runner != r.Info {
		r.Learn(opened.Runner)
	}
	l := &lease{client: r.Client, ref: api.LeaseRef{Lease: opened.Lease}, version: opened.Version}
	for _, path := range opened.Changed {
		l.changed = append(l.changed, string(path))
	}
	return l, nil
}

func refused(err error) error {
	return fmt.Errorf("the thread's commands go to the user's computer, which could not take this one (%s)", strings.TrimSuffix(err.Error(), "."))
}

// Run implements port.Runner.
func (r Runner) Run(ctx context.Context, command port.Command) (port.Exit, error) {
	c, l := r.Client, command.Copy.(*lease)
	if ctx.Err() != nil {
		return port.Exit{}, context.Cause(ctx)
	}
	// The engine has asked the user if it knew that it had to, and in a terminal it is the user who acts.
	start := api.LeaseStart{LeaseRef: l.ref, Command: command.Line, Terminal: command.Terminal != nil}
	start.Allowed = start.Terminal || r.Info.NoSandbox != ""
	if _, err := call(c.Life, c, 2*haste, api.RunnerStart, start); err != nil {
		// To a browser, a host that took the call and then died looks like one that was away. Only a refused or locked token is certain.
		if kind := api.KindOf(err); c.Unanswered(err) && kind != api.Unauthorized && kind != api.Locked {
			return port.Exit{}, port.ErrCutOff
		}
		return port.Exit{}, refused(err)
	}
	l.started = true
	command.Started()
	news := c.follow(l.ref)
	defer c.unfollow(l.ref)
	life, cut := context.WithCancel(c.Life)
	var sending sync.WaitGroup
	defer sending.Wait()
	defer cut()
	sending.Go(func() {
		if l.send(life, ctx.Done(), command.Terminal) != nil {
			cut()
		}
	})
	for {
		select {
		case <-life.Done():
			return port.Exit{}, port.ErrCutOff
		case <-news.arrived:
		}
		output, exit, lost := news.take()
		if len(output) > 0 {
			_, _ = command.Output.Write(output)
		}
		switch {
		case lost:
			return port.Exit{}, port.ErrCutOff
		case exit == nil:
		case exit.Failure != "":
			return port.Exit{}, fmt.Errorf("%.500s", exit.Failure)
		default:
			return port.Exit{Code: exit.Code, OutOfMemory: exit.OutOfMemory, TooManyProcesses: exit.TooManyProcesses, LeftRunning: exit.LeftRunning}, nil
		}
	}
}

// send passes on the terminal's input, and then the stop.
func (l *lease) send(life context.Context, stopped <-chan struct{}, inputs <-chan port.TerminalInput) (err error) {
	for step := int64(1); err == nil; step++ {
		select {
		case <-life.Done():
			return nil
		case <-stopped:
			_, err = call(life, l.client, haste, api.RunnerStop, l.ref)
			return err
		case input := <-inputs:
			_, err = call(life, l.client, haste, api.RunnerWrite, api.LeaseInput{
				LeaseStep: api.LeaseStep{LeaseRef: l.ref, Step: step}, Data: input.Data, Columns: input.Columns, Rows: input.Rows,
			})
			if api.KindOf(err) == api.Limit {
				err = nil // A terminal that reads nothing drops what is typed, as a real one does.
			}
		}
	}
	return err
}
