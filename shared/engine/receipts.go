package engine

import (
	"cmp"

	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// hold keeps a receipt until a transaction has stored it, however long the disk stays full.
func (t *thread) hold(attempt store.Attempt, receipt store.Receipt) {
	if t.held == nil {
		t.held = map[string]store.Receipt{}
	}
	t.held[attempt.Name] = receipt
}

// settleAttempts gives a receipt to every attempt that is no longer under way. One
// that this engine knows nothing about was cut off by a crash, and so is unknown, unless the app knows better.
func (c *change) settleAttempts() error {
	open, err := c.OpenAttempts()
	if err != nil {
		return err
	}
	// A script that was cut off ends only once the app has answered for its last call.
	var awaitsApp int64
	for _, attempt := range open {
		if f := c.thread.flights[attempt.ID]; f != nil && f.asksOnly {
			awaitsApp = attempt.Parent
		}
		receipt, held := c.thread.held[attempt.Name]
		if !held {
			if attempt.IsTask() || c.thread.flights[attempt.ID] != nil || c.thread.flights[attempt.Parent] != nil || c.thread.commands[attempt.Name] != nil || attempt.ID == awaitsApp {
				continue
			}
			if asked, err := c.askApp(attempt); err != nil {
				return err
			} else if asked {
				awaitsApp = attempt.Parent
				continue
			}
			receipt, c.cutOff = store.Receipt{Outcome: transcript.OutcomeUnknown}, true
		}
		if err := c.settle(attempt, receipt); err != nil {
			return err
		}
		if err := c.recordInner(attempt.ID); err != nil {
			return err
		}
	}
	return nil
}

// settle stores a receipt. The turn adopts it only if its intent is still the one that is due.
func (c *change) settle(attempt store.Attempt, receipt store.Receipt) error {
	cmd := c.thread.commands[attempt.Name]
	if cmd != nil && cmd.ending == nil {
		cmd = nil
	}
	switch {
	case attempt.IsTask():
		return c.takeReport(attempt.ID, taskResult{outcome: receipt.Outcome, ending: notStarted(nil), wakes: true})
	case attempt.Job != nil:
		return c.settleJob(attempt, receipt, cmd)
	case cmd != nil:
		return c.settleBash(attempt, cmd)
	case c.At.State.AwaitsScript(attempt.ID):
		return c.settleScript(attempt, receipt)
	case (attempt.Parent != 0 && attempt.Call == nil) || receipt.Outcome == transcript.OutcomeUnsent || !c.At.IsFirst(attempt.Intent):
		return c.Settle(attempt.ID, receipt, 0)
	}
	intent, err := c.FirstIntent()
	if err != nil {
		return err
	}
	if receipt.Outcome == transcript.OutcomeUnknown {
		if again, err := c.isPackRun(intent); err != nil || again {
			return cmp.Or(err, c.Settle(attempt.ID, receipt, 0))
		}
	}
	switch intent.Kind {
	case turn.IntentTool:
		err = c.adoptCall(attempt, intent, receipt)
	case turn.IntentPack:
		err = c.adoptTurnEnd(attempt, receipt)
	default:
		err = c.adoptReply(attempt, intent, receipt.Reply)
	}
	if err != nil {
		return err
	}
	return c.Settle(attempt.ID, receipt, c.At.Head)
}

func (c *change) adoptCall(attempt store.Attempt, intent store.Intent, receipt store.Receipt) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	call := c.callOf(head, intent)
	reported := turn.Reported{
		Attempt: attempt.Name,
		Report:  transcript.Reportf(transcript.OutcomeUnknown, "Bobbin was shut down during this step, so it may or may not have taken effect."),
	}
	if reported.PackStates, err = c.keepPackState(receipt.Pack); err != nil {
		return err
	}
	if receipt.Report != nil {
		reported.Report = *receipt.Report
	} else if call.Name == tools.Bash.Spec.Name {
		reported.Report.Text = "Bobbin was shut down while the command ran, so how far it got is unknown. The workspace is as it was before."
	}
	// The turn knows only of the script, and not which of its calls was cut off.
	if inner := attempt.Call; inner != nil && reported.Report.Outcome == transcript.OutcomeUnknown && transcript.IsMCPTool(inner.Name) {
		reported.Report.Doubt = cmp.Or(reported.Report.Doubt, inner.Name)
	}
	if reported.Report.Outcome != transcript.OutcomeOK {
		if reported.StepsDone, err = c.StepsDone(intent); err != nil {
			return err
		}
	}
	return c.adoptReport(&tools.Files{Tree: c.Files(), Budget: head.ResultBudget()}, call, reported)
}

func (c *change) adoptReply(attempt store.Attempt, intent store.Intent, reply *transcript.Reply) error {
	replied := turn.Replied{Attempt: attempt.Name, Intent: intent.Intent, Reply: cutOffReply()}
	if reply != nil {
		replied.Reply = *reply
	}
	if replied.Reply.Outcome == transcript.OutcomeUnknown {
		settings, err := c.thread.engine.host.Settings()
		if err != nil {
			return err
		}
		replied.ResendUnknown = settings.ResendUnknown
	}
	return c.observe(replied)
}

func cutOffReply() transcript.Reply {
	return transcript.Reply{Outcome: transcript.OutcomeUnknown, Failure: &transcript.Failure{
		Kind:    transcript.FailureUnreachable,
		Message: "Bobbin was shut down while it waited for the model. The provider may have answered, and charged for it.",
	}}
}
