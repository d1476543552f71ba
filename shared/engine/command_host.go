package engine

import (
	"context"
	"encoding/json"
	"errors"

	"bobbin/shared/api"
	"bobbin/shared/internal/hostrunner"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// pairedRunner calls whichever host is paired at the time. One that is new knows no lease of the last.
type pairedRunner struct{ engine *Engine }

func (p pairedRunner) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	l, err := p.engine.pairedHost()
	if err != nil {
		return nil, err
	}
	return l.Call(ctx, method, params)
}

func newHostRunner(e *Engine) *hostrunner.Client {
	return &hostrunner.Client{
		Life: e.ctx, Host: pairedRunner{e}, Clock: e.ports.Clock,
		Unanswered: func(err error) bool { return remote.IsOutage(err) || errors.Is(err, errNoHost) },
	}
}

// runnerOf is the runner that a thread's next command goes to.
func (e *Engine) runnerOf(id string, info store.Info) Runner {
	if info.HostRunner == nil {
		return e.ports.Runner
	}
	return hostrunner.Runner{Client: e.hostRunner, Info: *info.HostRunner, Learn: func(now api.RunnerInfo) {
		// Should this fail, the next command learns it again.
		_, _ = e.changeThread(id, func(c *change) error {
			if c.At.Info.HostRunner != nil {
				c.At.Info.HostRunner = bounded(now)
			}
			return nil
		})
	}}
}

// bounded keeps a host from swelling each of the thread's commits and requests.
func bounded(info api.RunnerInfo) *api.RunnerInfo {
	const descriptionBytes = 4 << 10
	return &api.RunnerInfo{Description: transcript.Clip(info.Description, descriptionBytes), NoSandbox: transcript.Clip(info.NoSandbox, api.MaxNameBytes)}
}

// placeCommands asks the host what it must, and returns the change that sends a thread's commands to a place.
func (e *Engine) placeCommands(ctx context.Context, place api.CommandPlace) (func(*change) error, error) {
	var runner *api.RunnerInfo
	switch {
	case place == "":
		return func(*change) error { return nil }, nil
	case place == api.CommandsHere:
	case place != api.CommandsOnHost:
		return nil, api.Errorf(api.Invalid, "Commands run here or on the host, and not %.40q.", place)
	case e.ports.Runner == nil:
		return nil, api.Errorf(api.Unavailable, "This engine has no commands.")
	default:
		info, err := e.hostRunner.Info(ctx)
		if err != nil {
			return nil, err
		}
		runner = bounded(info)
	}
	return func(c *change) error {
		if (runner == nil) != (c.At.Info.HostRunner == nil) && c.thread.runsCommands() {
			return api.Errorf(api.Conflict, "The thread has a command, a job or a terminal running. End that first.")
		}
		c.At.Info.HostRunner = runner
		return nil
	}, nil
}

// cutOffReceipt is that of a command whose host was lost while it ran.
func cutOffReceipt(cmd *command) store.Receipt {
	const text = "The connection to the user's computer was cut while the command ran there, so how far it got is unknown. It changed no file of the workspace."
	if cmd.job != 0 {
		return store.Receipt{Outcome: transcript.OutcomeUnknown, Ending: &store.JobEnding{Status: api.JobLost, Account: text}}
	}
	return store.Receipt{Outcome: transcript.OutcomeUnknown, Report: &transcript.Report{Outcome: transcript.OutcomeUnknown, Text: text}}
}
