package engine

import (
	"fmt"

	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// hostFunction starts a call that only a script can make, and that reaches outside. Like a tool's
// start, it reserves an effect whose receipt has a report, or refuses the call.
type hostFunction func(c *change, intent store.Intent, call transcript.Call, files *tools.Files) error

func hostFunctionNamed(name string) hostFunction {
	return map[string]hostFunction{"model.ask": (*change).startModelAsk, "fetch": (*change).startFetch}[name]
}

// script is the one that the turn waits for, if it is alive.
func (c *change) script() *scriptRun {
	if f := c.thread.flights[c.At.State.Script.Attempt]; f != nil {
		return f.script
	}
	return nil
}

// awaitsScript reports whether an intent is for a call that the script has yet to ask for.
func (c *change) awaitsScript(intent store.Intent) bool {
	run := c.script()
	return intent.Inner != 0 && run != nil && (run.call == nil || run.number != intent.Inner)
}

// callOf is the call that a tool's intent is for: the model's, or its script's.
func (c *change) callOf(head turn.Head, intent store.Intent) transcript.Call {
	if intent.Inner == 0 {
		return head.Context.Call(intent.Reply, intent.Call)
	}
	if run := c.script(); run != nil && run.call != nil {
		return *run.call
	}
	return transcript.Call{}
}

// toolFor is findTool, with the file functions for a script.
func (c *change) toolFor(intent store.Intent, call transcript.Call) (tools.Tool, transcript.Report) {
	if tool, found := tools.FindForScript(call.Name); found && intent.Inner != 0 {
		return tool, transcript.Report{}
	}
	return c.thread.findTool(call.Name)
}

// barredReport is the result of an outside call from a script that may make no more. Unlike a stop, a denial leaves no doubt.
func barredReport(after transcript.Outcome) transcript.Report {
	cause := "the user declined an earlier call of the script"
	if after == transcript.OutcomeUnknown {
		cause = "the outcome of an earlier call of the script is unknown"
	}
	return transcript.Reportf(transcript.OutcomeDenied, "Not run, because %s. It can now only work on files.", cause)
}

// innerResult is the result that a proposal gave to a script's call, until it is recorded.
type innerResult struct {
	script int64
	intent store.Intent
	report transcript.Report
}

// noteInner comes before the proposal is applied.
func (c *change) noteInner(report transcript.Report) {
	state := c.At.State
	// After a question no intent is open, and the last one was the call's.
	intent := store.Intent{ID: c.At.LastIntent, Intent: turn.Intent{Reply: state.Reply, Call: state.Answered, Inner: state.Script.Calls + 1}}
	c.inner = &innerResult{script: state.Script.Attempt, intent: intent, report: report}
}

// recordInner stores the result that was noted, if any, under the call's attempt, or under a new one for 0.
func (c *change) recordInner(attempt int64) error {
	result := c.inner
	if result == nil {
		return nil
	}
	c.inner = nil
	var call transcript.Call
	if run := c.script(); run != nil && run.call != nil {
		call, run.result = *run.call, result.report
	}
	return c.RecordInner(result.script, result.intent, call, attempt, result.report)
}

// lostScript ends a script that the state has and no flight does, as in a thread that was copied while it ran.
func (c *change) lostScript() error {
	return c.endScript(fmt.Sprintf("%s-%d", c.thread.id, c.At.State.Script.Attempt), nil)
}
