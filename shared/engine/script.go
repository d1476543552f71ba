package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/script"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// scriptRun is a script that is alive. Its attempt stays open, as a flight, while the turn
// makes its calls. The thread's lock guards the fields.
type scriptRun struct {
	// call is the one that the script waits for, and number its place from 1.
	call   *transcript.Call
	number int
	// result goes to answers once the store is known to have it.
	result  transcript.Report
	answers chan transcript.Report
}

// startScript reserves a script's attempt, and notes in the same flush that it has begun.
func (c *change) startScript(intent store.Intent, call transcript.Call, files *tools.Files) error {
	args, err := tools.ParseCode(call.Arguments)
	switch {
	case intent.Inner != 0:
		err = api.Errorf(api.Invalid, "a script cannot start another; call a function instead")
	case api.MaxRevisions-c.At.Revisions < 2*api.MaxCalls+4*api.MaxScriptCalls:
		err = api.Errorf(api.Limit, "this thread is too near its limit of revisions for a script; ask the user to start a new one")
	}
	if err != nil {
		return c.refuseCall(files, call, err)
	}
	run := &scriptRun{answers: make(chan transcript.Report, 1)}
	if err := c.reserve(intent, c.thread.scriptEffect(run, args)); err != nil {
		return err
	}
	c.launch.script = run
	return c.observe(turn.ScriptBegan{Attempt: c.launch.ticket.Attempt().ID})
}

func (t *thread) scriptEffect(run *scriptRun, args tools.CodeCall) effect {
	return func(ctx context.Context, f *flight) store.Receipt {
		if !f.ticket.Use() {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		}
		output, err := script.Script{
			Modules: t.engine.ports.Modules, Clock: t.engine.ports.Clock, Source: args.Source, Time: args.Limit(),
			Call: func(name, arguments string) (transcript.Report, error) {
				return t.callFromScript(ctx, run, transcript.Call{Name: name, Arguments: arguments})
			},
		}.Run(ctx)
		report := transcript.Report{Outcome: transcript.OutcomeOK, Text: output}
		switch {
		case err != nil && t.engine.ctx.Err() != nil:
			return store.Receipt{Outcome: transcript.OutcomeUnknown}
		case err != nil && ctx.Err() != nil:
			return store.Receipt{Outcome: transcript.OutcomeStopped}
		case err != nil:
			report = transcript.Reportf(transcript.OutcomeError, "The script ended early: %s.", strings.TrimSuffix(err.Error(), "."))
			if output != "" {
				report.Text += "\nIt had logged:\n" + output
			}
		}
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	}
}

// callFromScript hands a call to the turn, and waits for its result, however long a question or a full disk holds that up.
func (t *thread) callFromScript(ctx context.Context, run *scriptRun, call transcript.Call) (transcript.Report, error) {
	t.mu.Lock()
	if ctx.Err() == nil {
		run.call, run.number = &call, run.number+1
		_ = t.change(nil) // A failure is published as the thread's problem, and the call stays due.
	}
	t.unlock()
	select {
	case report := <-run.answers:
		return report, nil
	case <-ctx.Done():
		return transcript.Report{}, ctx.Err()
	}
}

// followScript ends, after a commit, a script that the turn has left, or gives it its call's result.
func (c *change) followScript(f *flight) {
	switch run := f.script; {
	case c.rewound || !c.At.State.AwaitsScript(f.ticket.Attempt().ID):
		f.cancel()
	case run.call != nil && c.At.State.Script.Calls >= run.number:
		run.answers <- run.result
		run.call, run.result = nil, transcript.Report{}
	}
}

// settleScript adopts the receipt of the script that the turn waits for.
func (c *change) settleScript(attempt store.Attempt, receipt store.Receipt) error {
	var err error
	if receipt.Outcome == transcript.OutcomeUnsent {
		err = c.observe(turn.ScriptBegan{})
	} else {
		err = c.endScript(attempt.Name, receipt.Report)
	}
	if err != nil {
		return err
	}
	return c.Settle(attempt.ID, store.Receipt{Outcome: receipt.Outcome}, c.At.Head)
}

// endScript gives the script's call its result. Without a report, the script was cut off.
func (c *change) endScript(attempt string, ended *transcript.Report) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	calls, err := c.ScriptCalls(head.State.Reply, head.State.Answered, 0)
	if err != nil {
		return err
	}
	barred := head.State.Script.Barred
	head.State.Script = turn.Script{}
	files := &tools.Files{Tree: c.Files(), Budget: head.ResultBudget()}
	report := transcript.Reportf(transcript.OutcomeUnknown, "Bobbin was shut down while the script ran, and a script cannot go on from the middle.")
	var note string
	switch {
	case ended == nil:
	case barred == transcript.OutcomeUnknown:
		// The account joins it when the user continues.
		files.Budget = min(files.Budget/2, tools.ShownOutputBytes)
		report.Text = fmt.Sprintf("One of the script's calls may or may not have taken effect, so it made no further outside call.\n%s\n", ended.Text)
	case ended.Outcome == transcript.OutcomeOK:
		report, note = *ended, tools.CaughtFailures(calls)
		report.Text = cmp.Or(report.Text, "The script ended, and returned and logged nothing.")
	default:
		if report = *ended; len(calls) > 0 {
			note = tools.ScriptAccount(calls, min(files.Budget/4, 2000))
		}
	}
	files.Budget -= len(note) + 1
	if report, err = tools.Fit(files, tools.Code.Spec.Name, report); err != nil {
		return err
	}
	if note != "" {
		report.Text += "\n" + note
	}
	return c.observe(turn.ScriptEnded{Attempt: attempt, Report: report, Workspace: files.Tree.Root()})
}

// withScriptAccount adds what the turn needs if the observation abandons a script.
func (c *change) withScriptAccount(head turn.Head, observation turn.Observation) (turn.Head, error) {
	switch observation.(type) {
	case turn.Reported, turn.Proceed, turn.ScriptEnded:
	default:
		if state := head.State; state.InScript() {
			calls, err := c.ScriptCalls(state.Reply, state.Answered, 0)
			// A call that waits for the tasks which it has started has no attempt of its own, and so no record yet.
			if held := untoldTasks(state, func(task turn.Task) bool { return task.Held }); len(held) > 0 {
				calls = append(calls, api.ScriptCall{Number: state.Script.Calls + 1, Name: tools.Task.Spec.Name, Arguments: fmt.Sprint("that started ", held)})
			}
			head.State.Script = turn.Script{}
			head.ScriptAccount, head.State = tools.ScriptAccount(calls, head.ResultBudget()/3), state
			return head, err
		}
	}
	return head, nil
}
