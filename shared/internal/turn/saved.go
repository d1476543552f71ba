package turn

import (
	"fmt"
	"slices"

	"bobbin/shared/transcript"
)

// RunSaved starts a turn that makes one call, and owes the model nothing.
type RunSaved struct {
	Run  transcript.Run
	Call transcript.Call
	// Note tells a model, later, whose call it was.
	Note string
	// Tip is the id of the line's last message.
	Tip int64
}

func (r RunSaved) apply(d *decision) error {
	state := &d.State
	switch {
	case state.Status == Running:
		return ConflictError("The script's thread was at work.")
	case state.Status == Waiting:
		return ConflictError("The script's thread was waiting for an answer.")
	case state.Status == Interrupted:
		return ConflictError("The script's thread is interrupted. Check what was done there, and choose Continue.")
	case state.Status == Failed && state.Answered < state.Calls:
		return ConflictError("The script's thread is held in the middle of a turn. " + state.Reason)
	case d.QueueLength > 0:
		return ConflictError("A message is queued in the script's thread. Continue there, or take it back.")
	}
	if d.abandonCalls(""); len(d.out.Entries) > 0 {
		r.Tip = d.NextMessage - 1
	}
	if r.Run.After = r.Tip; d.Context.endsWithRun(r.Tip) {
		r.Run.After = d.Context.Messages[len(d.Context.Messages)-3].Run.After
		r.Note += " The runs directly before it are left out."
	}
	// Neither a pack nor a report that is already here may turn the run into a model request.
	d.Listeners, d.State = nil, state.WithTasks(func(task *Task) { task.Passed = d.Reports[task.ID] != "" })
	d.finish()
	d.resume()
	state.Draft, state.Progress, state.Answers, state.Doubts, state.TasksStarted = nil, nil, nil, nil, 0
	// No model is replying, so only a change during the run can be one that it has not seen. The notes still wait.
	state.Untold = Untold{}
	state.First = d.add(transcript.Message{Role: transcript.RoleNote, Blocks: transcript.TextBlocks(r.Note), Run: &r.Run})
	r.Call.ID = fmt.Sprintf("run_%d", state.First)
	state.Reply = d.add(transcript.Message{Role: transcript.RoleAssistant, Blocks: []transcript.Block{{Type: transcript.BlockCall, Call: &r.Call}}})
	state.Calls = 1
	return nil
}

// endsWithRun reports whether the message with an id is the last, and the result of a run.
func (c Context) endsWithRun(id int64) bool {
	at := len(c.Messages) - 3
	return at >= 0 && c.Messages[at].Run != nil && c.Messages[at].ID == id-2 && c.Messages[at+2].ID == id
}

// withoutRunsAfter drops runs that no request has held, so that a schedule cannot fill the model's window.
func (c Context) withoutRunsAfter(id int64) Context {
	return c.filled(c.summary(), slices.DeleteFunc(slices.Clone(c.Messages), func(m transcript.Message) bool { return m.ID > id }))
}
