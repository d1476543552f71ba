package turn

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"bobbin/shared/transcript"
)

// Reported is the receipt of the tool call that is first in line.
type Reported struct {
	// Attempt is empty for a tool that touches only the store.
	Attempt   string
	Report    transcript.Report
	StepsDone int
	// Workspace is the root after the call.
	Workspace string
	// PackStates, if set, is the root of the packs' states after it.
	PackStates string
}

func (r Reported) apply(d *decision) error {
	state := &d.State
	d.out.Close = CloseFirst
	if r.Workspace != d.Workspace {
		// With other files, the same call may well end differently.
		if d.Workspace, state.Repeats = r.Workspace, nil; state.InScript() {
			state.Deliveries++
		}
	}
	state.Progress, state.Packs.States = cmp.Or(r.Report.Progress, state.Progress), cmp.Or(r.PackStates, state.Packs.States)
	state.doubt(r.Report.Doubt)
	switch outcome := r.Report.Outcome; {
	case outcome == transcript.OutcomeQuestion:
		d.ask(*r.Report.Question, r.Attempt)
		state.StepsDone = r.StepsDone
	case state.InScript():
		d.answerScript(r.Report)
	case outcome == transcript.OutcomeUnknown:
		d.halt(Interrupted, r.Report.Text+stepsDone(r.StepsDone))
		state.Unknown = &Unknown{Attempt: r.Attempt, Tool: d.nextCall().Name, Text: r.Report.Text}
		state.StepsDone = r.StepsDone
	default:
		d.adoptResult(r.Report)
	}
	return nil
}

func (s *State) doubt(tool string) {
	if transcript.IsMCPTool(tool) && !slices.Contains(s.Doubts, tool) {
		s.Doubts = append(slices.Clone(s.Doubts), tool)
	}
}

// doubtUnknown is for a cut-off call that the user leaves behind. One that they retry has their leave.
func (s *State) doubtUnknown() {
	if s.Unknown != nil {
		s.doubt(s.Unknown.Tool)
	}
}

// ask holds the turn for an answer. A question with no attempt is named after its revision, which asks no other.
func (d *decision) ask(question transcript.Question, attempt string) {
	question.ID = cmp.Or(attempt, fmt.Sprintf("q%d", d.Revision))
	d.halt(Waiting, "")
	d.State.Question = &question
}

// A call that fails in the same way this many times earns a warning, and then a pause.
const (
	warnAtRepeats  = 3
	pauseAtRepeats = 5
	// maxRepeats bounds how many different failures the state remembers.
	maxRepeats = 8
)

// Repeat counts the times that one call has failed in one way.
type Repeat struct {
	Call    uint32 `json:"call"`
	Failure uint32 `json:"failure"`
	Count   int    `json:"count"`
}

func (d *decision) adoptResult(report transcript.Report) {
	call := d.nextCall()
	count := d.countRepeat(call, report)
	if count >= warnAtRepeats {
		report.Text += fmt.Sprintf("\n\nThis same call has now failed %d times in the same way. Do not repeat it: try something different, or tell the user what is wrong.", count)
	}
	d.addResult(report)
	// A queued message may be the user's correction, so it gets its chance.
	if count >= pauseAtRepeats && d.QueueLength == 0 {
		d.skipCalls("the turn was paused for the user")
		d.halt(Stopped, fmt.Sprintf("Paused: the model made the same failing %.64s call %d times. Tell it what to do instead, or continue.", call.Name, count))
	}
}

func (d *decision) countRepeat(call transcript.Call, report transcript.Report) int {
	repeats := &d.State.Repeats
	if report.Outcome == transcript.OutcomeOK && len(*repeats) == 0 {
		return 0
	}
	repeat := Repeat{Call: fingerprint(call.Name + call.Arguments)}
	var before Repeat
	if at := slices.IndexFunc(*repeats, func(r Repeat) bool { return r.Call == repeat.Call }); at >= 0 {
		before = (*repeats)[at]
		*repeats = slices.Delete(*repeats, at, at+1)
	}
	if report.Outcome == transcript.OutcomeOK {
		return 0
	}
	repeat.Failure, repeat.Count = fingerprint(report.Text), 1
	if before.Failure == repeat.Failure {
		repeat.Count += before.Count
	}
	*repeats = append((*repeats)[max(0, len(*repeats)+1-maxRepeats):], repeat)
	return repeat.Count
}

func fingerprint(text string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum32()
}

// issueCalls proposes the next batch, once the one before is finished.
func (d *decision) issueCalls() {
	state := &d.State
	if state.Issued > state.Answered {
		return
	}
	if state.InScript() {
		state.Issued++
		d.intend(Intent{Kind: IntentTool, Reply: state.Reply, Call: state.Answered, Inner: state.Script.Calls + 1})
		return
	}
	for state.Issued = state.Answered; state.Issued < min(state.Calls, state.Answered+d.Limits.Intents); state.Issued++ {
		d.intend(Intent{Kind: IntentTool, Reply: state.Reply, Call: state.Issued})
	}
}

func (d *decision) nextCall() transcript.Call {
	return d.Context.Call(d.State.Reply, d.State.Answered)
}

func (d *decision) addResult(report transcript.Report) {
	if d.State.InScript() {
		d.answerScript(report)
		return
	}
	report.Text, d.account = report.Text+d.account, ""
	call := d.nextCall()
	d.dropHeldTasks()
	d.add(transcript.Message{Role: transcript.RoleTool, Tasks: d.about, Blocks: append([]transcript.Block{{
		Type:   transcript.BlockResult,
		Text:   report.ForModel(),
		Result: &transcript.Result{Call: call.ID, Name: call.Name, Outcome: report.Outcome, Page: report.Page},
	}}, transcript.ImageBlocks(report.Images)...)})
	d.about = nil
	state := &d.State
	state.Answered++
	state.Answers = nil
	state.Issued, state.StepsDone = max(state.Issued, state.Answered), 0
}

func (d *decision) skipCalls(because string) {
	d.leaveScript()
	for d.State.Answered < d.State.Calls {
		d.addResult(transcript.Reportf(transcript.OutcomeStopped, "Not run, because %s.", because))
	}
}
