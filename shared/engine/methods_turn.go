package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/question"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.TurnStop, (*Engine).stop)
	handle(api.TurnRetry, (*Engine).retry)
	handle(api.TurnContinue, (*Engine).proceed)
	handle(api.TurnAnswer, (*Engine).answer)
}

func (e *Engine) stop(_ context.Context, ref api.ThreadRef) (api.Thread, error) {
	return e.threadAfter(ref.Thread, func(t *thread) error {
		if t.shown.Ended != "" {
			return nil
		}
		err := t.change(func(c *change) error { return c.stop() })
		t.cancelUnlessRecorded(err)
		return err
	})
}

// cancelUnlessRecorded follows a stop. Even when that cannot be recorded, nothing more may happen in the world.
func (t *thread) cancelUnlessRecorded(failure error) {
	if failure == nil {
		return
	}
	t.stopWanted = t.stalled()
	t.giveUpWaiting(func(cmd *command) bool { return cmd.job == 0 })
	for _, flight := range t.flights {
		flight.cancel()
	}
	for _, task := range t.shown.Tasks {
		t.engine.visitSoon(task)
	}
}

func (c *change) stop() error {
	// Stop is also how the user gives up a task that has failed, or that waits for its own.
	status := c.At.State.Status
	if status != turn.Running && status != turn.Waiting && status != turn.Interrupted && (!isTask(c.thread.id) || isOver(c.At.State)) {
		return nil
	}
	intent, err := c.FirstIntent()
	if err != nil {
		return err
	}
	stop := turn.Stop{By: c.stopper}
	if flight := c.thread.flightOf(intent.ID); flight != nil {
		stop.Underway, stop.Partial = true, flight.streamed()
		if cmd := c.thread.commands[flight.ticket.Attempt().Name]; cmd != nil {
			head, err := c.head()
			if err != nil {
				return err
			}
			stop.Result = stoppedReport(cmd, head.ResultBudget())
		}
	}
	if intent.Kind == turn.IntentTool {
		if stop.StepsDone, err = c.StepsDone(intent); err != nil {
			return err
		}
	}
	return c.observe(stop)
}

func (e *Engine) retry(_ context.Context, params api.ResumeParams) (api.Thread, error) {
	return e.resumeTurn(params.Thread, turn.Retry{Attempt: params.Attempt})
}

func (e *Engine) proceed(_ context.Context, params api.ResumeParams) (api.Thread, error) {
	return e.resumeTurn(params.Thread, turn.Continue{Attempt: params.Attempt})
}

func (e *Engine) resumeTurn(id string, observation turn.Observation) (api.Thread, error) {
	return e.changeThread(id, func(c *change) error {
		if err := c.checkRoom(); err != nil {
			return err
		}
		return c.observe(observation)
	})
}

func (e *Engine) answer(_ context.Context, params api.AnswerParams) (api.Thread, error) {
	answer := turn.Answer{Question: params.Question, Allow: params.Allow}
	return e.changeThread(params.Thread, func(c *change) (err error) {
		if err := answer.Check(c.At.State); err != nil {
			return asConflict(err)
		}
		asked := c.At.State.Question
		if asked.Paired && answer.Allow && e.pages.relay != nil {
			return api.Errorf(api.Forbidden, "This is about a browser's pages, so allow it in Bobbin's panel in that browser.")
		}
		if answer.Value, err = question.Answer(*asked, params); err != nil {
			return err
		}
		if err := e.grant(*asked, params); err != nil {
			return err
		}
		return c.observe(answer)
	})
}

// grant changes the settings as an answer says. It comes first: after a crash, the question is merely still open.
func (e *Engine) grant(question transcript.Question, answer api.AnswerParams) error {
	if answer.Always && answer.Allow && question.Trust != nil {
		return e.trustMCP(answer.Thread, *question.Trust)
	}
	if answer.Always && (!answer.Allow || question.Always == nil) {
		return api.Errorf(api.Invalid, "Give always only with allow, and only for a question that offers it.")
	}
	if !answer.Always && (!answer.Allow || question.Kind != transcript.QuestionSwitch) {
		return nil
	}
	_, err := e.changeSettings(func(settings *api.Settings) {
		settings.PageRead = settings.PageRead || slices.Contains(question.Switches, "pageRead")
		settings.PageAct = settings.PageAct || slices.Contains(question.Switches, "pageAct")
		if answer.Always {
			settings.Grants = withOnce(settings.Grants, *question.Always)
		}
	})
	return err
}
