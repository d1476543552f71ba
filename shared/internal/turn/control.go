package turn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"bobbin/shared/transcript"
)

// Sent says that a message was queued for a thread that is not running.
type Sent struct{}

func (Sent) apply(d *decision) error {
	if d.State.Status != Waiting {
		d.State.First, d.State.Progress, d.State.Doubts = 0, nil, nil
	}
	denial := "The user sent a message instead of allowing this."
	if question := d.State.Question; question != nil && question.WantsAnswer() {
		denial = "The user replied with a message instead."
	}
	d.abandonCalls(denial)
	d.resume()
	return nil
}

// Stop is the user's Stop. The thread must not be stopped already.
type Stop struct {
	// By begins a sentence that names who stopped it, if not the user.
	By string
	// Underway means that the first open intent's effect had begun.
	Underway bool
	// StepsDone counts that effect's finished steps.
	StepsDone int
	// Partial is what the model had streamed.
	Partial []transcript.Block
	// Result is set if it is known what a call that is under way has done.
	Result *transcript.Report
}

func (s Stop) apply(d *decision) error {
	state, who := &d.State, cmp.Or(s.By, "The user")
	if state.InScript() {
		s = Stop{Result: &transcript.Report{Outcome: transcript.OutcomeStopped, Text: who + " stopped the script."}}
		d.leaveScript()
	}
	switch {
	case state.Status == Interrupted:
		state.doubtUnknown()
		d.abandonCalls("")
	case state.Answered == state.Calls:
		d.addPartial(s.Partial, nil)
	case s.Result != nil:
		d.addResult(*s.Result)
	case s.Underway:
		d.addResult(transcript.Reportf(transcript.OutcomeStopped,
			"%s stopped this call while it ran, so it may have taken effect.%s Check before doing it again.", who, stepsDone(s.StepsDone)))
	default:
		d.addResult(transcript.Reportf(transcript.OutcomeStopped, "%s stopped the turn before this could finish.%s", who, stepsDone(max(s.StepsDone, state.StepsDone))))
	}
	d.skipCalls("the user stopped the turn")
	d.halt(Stopped, "")
	return nil
}

// Retry sends the unknown or failed attempt once more.
type Retry struct{ Attempt string }

func (r Retry) apply(d *decision) error {
	if status := d.State.Status; status != Interrupted && status != Failed {
		return ConflictError(fmt.Sprintf("There is nothing to retry: the thread is %s.", status))
	}
	if d.State.Status == Interrupted && d.State.InScript() {
		return ConflictError("A script is never run again, as that would repeat its calls. Continue instead: the model is told which were done.")
	}
	if err := d.checkAttempt(r.Attempt); err != nil {
		return err
	}
	d.resume()
	return nil
}

// Continue goes on without repeating a call.
type Continue struct{ Attempt string }

func (c Continue) apply(d *decision) error {
	state := &d.State
	if state.Status == Running || state.Status == Waiting || (state.Status == Idle && d.QueueLength == 0) {
		return ConflictError(fmt.Sprintf("There is nothing to continue: the thread is %s.", state.Status))
	}
	if err := d.checkAttempt(c.Attempt); err != nil {
		return err
	}
	if state.Unknown != nil && state.Unknown.Tool == "" && state.Draft == nil {
		d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(
			"The last request to the model was cut off, and its outcome is unknown. No tool ran because of it. Go on from here.")})
	}
	state.doubtUnknown()
	d.abandonCalls("")
	state.Repeats = nil
	d.resume()
	return nil
}

func (d *decision) checkAttempt(attempt string) error {
	if unknown := d.State.Unknown; attempt != "" && (unknown == nil || unknown.Attempt != attempt) {
		return ConflictError("That attempt is no longer the one that holds the thread. Read the thread again.")
	}
	return nil
}

// Answer is the user's answer to a question.
type Answer struct {
	Question string
	Allow    bool
	// Value is the answer as JSON, for a question that wants one.
	Value json.RawMessage
}

// Check reports whether the answer is to the question that is open.
func (a Answer) Check(state State) error {
	if state.Question == nil || state.Question.ID != a.Question {
		return ConflictError("That question is no longer open. Read the thread again.")
	}
	return nil
}

func (a Answer) apply(d *decision) error {
	if err := a.Check(d.State); err != nil {
		return err
	}
	switch question := d.State.Question; {
	case question.WantsAnswer() && (a.Allow || question.Pack != ""):
		d.State.Answers = append(slices.Clone(d.State.Answers), a.Value)
	case question.Kind == transcript.QuestionConfirm:
		d.decline("The user answered no.")
	case question.WantsAnswer():
		d.decline("The user chose not to answer. Go on without it, or say why you cannot.")
	case a.Allow:
		d.first.Approval = question.Token
	default:
		d.decline("The user did not allow this. Do not try it another way; say what you need, or do what you can without it.")
	}
	d.resume()
	return nil
}

// abandonCalls gives a result to each call that a halted turn left open, and runs none.
func (d *decision) abandonCalls(denial string) {
	d.leaveScript()
	state := &d.State
	switch {
	case state.Answered == state.Calls:
	case state.Question != nil:
		d.addResult(transcript.Reportf(transcript.OutcomeDenied, "%s%s The question was: %s", denial, stepsDone(state.StepsDone), state.Question.Text))
		d.skipCalls("the user declined an earlier call")
	case state.Unknown != nil:
		d.addResult(transcript.Reportf(transcript.OutcomeUnknown,
			"%s%s It was not repeated. Check what happened before doing it again.", state.Unknown.Text, stepsDone(state.StepsDone)))
		d.skipCalls("the outcome of an earlier call is unknown")
	case state.Cause == transcript.FailureFolder:
		d.addResult(transcript.Reportf(transcript.OutcomeUnknown,
			"The turn was held at this call, because the user's folder could not be reached. Check what happened before doing it again."))
		d.skipCalls("the user's folder could not be reached")
	default:
		for state.Answered < state.Calls {
			d.addResult(transcript.Reportf(transcript.OutcomeUnknown,
				"The thread was rewound or copied to a point before this call's result. It may have run; check before doing it again."))
		}
	}
}

func stepsDone(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return " Its first step was done."
	}
	return fmt.Sprintf(" Its first %d steps were done.", count)
}
