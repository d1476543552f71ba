package engine

import (
	"context"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// startBash reserves a command's attempt. A job's call has its result at once.
func (c *change) startBash(intent store.Intent, call transcript.Call, files *tools.Files) error {
	args, err := tools.ParseBash(call.Arguments)
	runner := c.thread.engine.runnerOf(c.thread.id, c.At.Info)
	switch cause := noSandbox(runner); {
	case err != nil:
		return c.refuseCall(files, call, err)
	case cause != "" && intent.Approval != leaveToRun:
		return c.askToRun(files, args.Command, cause)
	case args.Background:
		return c.startJob(intent, call, files, jobLaunch{runner: runner, args: args})
	}
	t, revision, root := c.thread, c.At.Head, c.At.Workspace
	return c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		t.mu.Lock()
		var cmd *command
		if ctx.Err() == nil {
			cmd = t.newCommand(ctx, runner, f.ticket.Attempt().Name, args.Command, revision, root)
		}
		if t.mu.Unlock(); cmd == nil {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		}
		return t.execute(cmd, f.ticket, args.Limit())
	})
}

// leaveToRun is the token of the question that comes before a command with no sandbox.
const leaveToRun = "run"

func noSandbox(runner Runner) string {
	if unconfined, may := runner.(Unconfined); may {
		return unconfined.NoSandbox()
	}
	return ""
}

func (c *change) askToRun(files *tools.Files, line, cause string) error {
	id, err := c.thread.engine.newID()
	if err != nil {
		return err
	}
	return c.observe(turn.Reported{Attempt: id, Workspace: files.Tree.Root(), Report: transcript.Report{
		Outcome: transcript.OutcomeQuestion,
		Question: &transcript.Question{
			Kind: transcript.QuestionApproval, Detail: line, Token: leaveToRun,
			Text: "Run this command with no sandbox? It can reach all your files and keys, and the network. There is no sandbox because " + cause + ".",
		},
	}})
}

// execute runs a command under its ticket. The rest of its receipt is written with its changes.
func (t *thread) execute(cmd *command, ticket *store.Ticket, limit time.Duration) store.Receipt {
	e := t.engine
	ending := cmd.run(e, limit, Command{Epoch: ticket.Attempt().Epoch, Output: cmd.output}, func(ctx context.Context, run Command) (Exit, error) {
		return e.broker.Execute(ctx, ticket, cmd.runner, run)
	})
	if e.ctx.Err() != nil && ending.Status != api.JobExited {
		return store.Receipt{Outcome: transcript.OutcomeUnknown}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if ending.Status == api.JobLost {
		return cutOffReceipt(cmd)
	}
	cmd.ending = &ending
	return store.Receipt{Outcome: ending.Outcome()}
}

// settleBash stores a command's result and its changes as one revision.
func (c *change) settleBash(attempt store.Attempt, cmd *command) error {
	if !c.At.IsFirst(attempt.Intent) {
		return c.settleStopped(attempt, cmd)
	}
	head, err := c.head()
	if err != nil {
		return err
	}
	saved, err := c.saveChanges(cmd, cmd.ending.Status == api.JobExited)
	if err != nil {
		return err
	}
	outcome, account := cmd.ending.Outcome(), saved.String()
	if outcome != transcript.OutcomeOK || cmd.ending.LeftRunning {
		account = tools.Sentences(cmd.ending.String(), account)
	}
	if saved.Lost() {
		outcome = transcript.OutcomeError
	}
	files := &tools.Files{Tree: saved.next, Budget: head.ResultBudget()}
	output, err := tools.FitOutput(files, account, cmd.output.all())
	if err != nil {
		return err
	}
	report := tools.CommandReport(outcome, account, output)
	if err := c.observe(turn.Reported{Attempt: attempt.Name, Report: report, Workspace: files.Tree.Root()}); err != nil {
		return err
	}
	return c.Settle(attempt.ID, store.Receipt{Outcome: outcome}, c.At.Head)
}

// settleStopped keeps aside the changes of a command whose call already has its result.
func (c *change) settleStopped(attempt store.Attempt, cmd *command) error {
	onLine, err := c.OnLine(cmd.revision)
	if err != nil {
		return err
	}
	if onLine {
		saved, err := c.saveChanges(cmd, false)
		if err == nil && saved.Aside != 0 {
			err = c.apply(turn.Save(c.At.Head, c.At.State.Noting("On the command that was stopped: "+saved.String()), c.At.Workspace))
		}
		if err != nil {
			return err
		}
	}
	return c.Settle(attempt.ID, store.Receipt{Outcome: transcript.OutcomeStopped}, 0)
}

// stoppedReport is the result of a bash call that the user stops.
func stoppedReport(cmd *command, budget int) *transcript.Report {
	return new(tools.CommandReport(transcript.OutcomeStopped, "The user stopped the command, so it changed no file.", tools.OutputSoFar(cmd.output.all(), budget)))
}
