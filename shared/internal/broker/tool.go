package broker

import (
	"context"
	"encoding/json"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

// ToolCall is a call of an outside tool, with what its attempts carry.
type ToolCall struct {
	Thread    string
	Tool      tools.Tool
	Arguments string
	Shared    *port.SharedTab
	Sites     []string
	Hosts     []string
	Approval  string
	Budget    int
}

// Steps is the thread's record of the attempts inside one tool call.
type Steps interface {
	// Reserve returns the report of a step that is already done, or else a ticket for it.
	Reserve(key string) (*transcript.Report, *store.Ticket, error)
	// Settle hands over a step's receipt, to be stored before the next attempt or result.
	// It returns the report as it is stored, which names any file that was saved with it.
	Settle(attempt store.Attempt, report transcript.Report) transcript.Report
	// Load reads a workspace file of at most so many bytes.
	Load(path string, most int) ([]byte, error)
}

// Run runs an outside tool under a ticket.
func (b Broker) Run(ctx context.Context, ticket *store.Ticket, call ToolCall, steps Steps) transcript.Report {
	if !ticket.Use() {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	return call.Tool.Outside(&toolRun{ctx: ctx, app: b.App, call: call, attempt: ticket.Attempt(), steps: steps}, call.Arguments)
}

// Perform runs a tool of the app's own under a ticket.
func Perform(ticket *store.Ticket, run func() transcript.Report) transcript.Report {
	if !ticket.Use() {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	return Checked(run())
}

// toolRun is the tools.App of one tool call.
type toolRun struct {
	ctx     context.Context
	app     port.App
	call    ToolCall
	attempt store.Attempt
	steps   Steps
	called  bool
	loaded  int
}

func (r *toolRun) Budget() int { return r.call.Budget }

func (r *toolRun) Call(name string, args any) transcript.Report {
	if r.called {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	r.called = true
	return r.perform(r.attempt, name, args)
}

func (r *toolRun) Step(key, name string, args any) transcript.Report {
	done, ticket, err := r.steps.Reserve(key)
	switch {
	case err != nil:
		return transcript.Reportf(transcript.OutcomeError, "The step was not started: %v", err)
	case done != nil:
		return *done
	case !ticket.Use():
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	return r.steps.Settle(ticket.Attempt(), r.perform(ticket.Attempt(), name, args))
}

func (r *toolRun) Load(path string) ([]byte, error) {
	data, err := r.steps.Load(path, api.MaxPageFileBytes-r.loaded)
	r.loaded += len(data)
	return data, err
}

func (r *toolRun) perform(attempt store.Attempt, name string, args any) transcript.Report {
	encoded, err := json.Marshal(args)
	if err != nil {
		return transcript.Reportf(transcript.OutcomeError, "The arguments cannot be sent: %v", err)
	}
	call := port.AppCall{
		Thread: r.call.Thread, Attempt: attempt.Name, Epoch: attempt.Epoch,
		Name: name, Args: encoded, Shared: r.call.Shared, Sites: r.call.Sites, Hosts: r.call.Hosts, Approval: r.call.Approval,
	}
	r.call.Approval = "" // It was given for the first thing that the call would do.
	report, err := r.app.Call(r.ctx, call)
	if err != nil {
		return transcript.Reportf(transcript.OutcomeUnknown, "The call was cut off (%s), so it may or may not have taken effect.", strings.TrimSuffix(err.Error(), "."))
	}
	return Checked(report)
}

// Checked keeps a faulty executor from putting the thread into a state that has no way out.
func Checked(report transcript.Report) transcript.Report {
	if len(report.Text) > api.MaxStepBytes {
		report.Text = transcript.Clip(report.Text, api.MaxStepBytes) + "\n[The rest was over the limit for one result, and was dropped.]"
	}
	switch report.Outcome {
	case transcript.OutcomeOK, transcript.OutcomeError, transcript.OutcomeDenied, transcript.OutcomeStopped, transcript.OutcomeUnknown:
		return report
	case transcript.OutcomeQuestion:
		if report.Question != nil {
			return report
		}
	case transcript.OutcomeUnsent:
	}
	return transcript.Reportf(transcript.OutcomeUnknown, "The tool's answer made no sense (outcome %.40q), so it may or may not have taken effect.", report.Outcome)
}
