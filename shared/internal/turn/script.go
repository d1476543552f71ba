package turn

import (
	"strings"

	"bobbin/shared/transcript"
)

// Script is where the call that is due stands, once it has begun to run a script. It is never begun again.
//
// Until it ends, the turn's intents and results are those of the script's own calls. Each is an intent like
// any other, and can ask a question, but its result goes to the script and not into the transcript.
type Script struct {
	// Attempt is the id of the script's own.
	Attempt int64 `json:"attempt"`
	// Calls counts its calls that have a result.
	Calls int `json:"calls,omitempty"`
	// Barred is the outcome after which it makes no outside call: unknown, or the user's refusal.
	Barred transcript.Outcome `json:"barred,omitempty"`
}

// InScript reports whether the call that is due has begun a script.
func (s State) InScript() bool { return s.Script.Attempt != 0 && s.Answered < s.Calls }

// AwaitsScript reports whether the script of an attempt may go on.
func (s State) AwaitsScript(attempt int64) bool {
	return s.InScript() && s.Script.Attempt == attempt && (s.Status == Running || s.Status == Waiting || s.Status == Failed)
}

// ScriptBegan says that the call that is due has an attempt to run its script. Attempt 0 takes that back, for one that never began.
type ScriptBegan struct{ Attempt int64 }

func (b ScriptBegan) apply(d *decision) error {
	d.State.Script, d.State.Issued, d.out.Close = Script{Attempt: b.Attempt}, d.State.Answered, CloseAll
	return nil
}

// ScriptEnded is the receipt of the script's own attempt. If that is unknown, its first line is for the user.
type ScriptEnded Reported

func (e ScriptEnded) apply(d *decision) error {
	state := &d.State
	d.Workspace = e.Workspace
	if e.Report.Outcome == transcript.OutcomeUnknown {
		reason, _, _ := strings.Cut(e.Report.Text, "\n")
		d.halt(Interrupted, reason)
		state.Unknown, state.StepsDone = &Unknown{Attempt: e.Attempt, Tool: d.nextCall().Name, Text: e.Report.Text}, 0
		return nil
	}
	state.Script, state.Issued, d.out.Close = Script{}, state.Answered, CloseAll
	if state.Status != Running {
		d.resume()
	}
	d.adoptResult(e.Report)
	return nil
}

// answerScript gives a result to the script's call.
func (d *decision) answerScript(report transcript.Report) {
	state := &d.State
	d.dropHeldTasks()
	d.out.Inner, d.about, state.Answers = &report, nil, nil
	state.Script.Calls++
	state.Issued, state.StepsDone = state.Answered, 0
	if report.Outcome == transcript.OutcomeUnknown {
		state.Script.Barred = report.Outcome
	}
}

// decline is the user's no. A script hears it as an exception, and may not then try another way.
func (d *decision) decline(denial string) {
	state := &d.State
	if !state.InScript() {
		d.abandonCalls(denial)
		return
	}
	if !state.Question.WantsAnswer() {
		state.Script.Barred = transcript.OutcomeDenied
	}
	d.answerScript(transcript.Reportf(transcript.OutcomeDenied, "%s%s The question was: %s", denial, stepsDone(state.StepsDone), state.Question.Text))
}

// leaveScript makes the next result that of the script's call itself, and has it say what the script did.
func (d *decision) leaveScript() {
	if d.State.InScript() {
		d.State.StepsDone, d.account = 0, "\n"+d.ScriptAccount
	}
	d.State.Script = Script{}
}
