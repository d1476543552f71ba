package store

import (
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// mendBefore makes up for what a damaged thread has lost just before a message: its revision,
// or earlier messages. What stands in for those takes the ids that they have left free.
func (r *restorer) mendBefore(next LinkedMessage) error {
	message := next.Body
	if message.Revision > max(r.revision.ID, startRevision) {
		if err := r.beginLost(next); err != nil {
			return err
		}
	}
	if !r.unsealed {
		return nil
	}
	standIn := func(role transcript.Role, block transcript.Block) error {
		entry := transcript.Message{ID: r.At.LastMessage + 1, Revision: r.revision.ID, Role: role, Time: message.Time, Blocks: []transcript.Block{block}}
		previous := r.end.tip
		r.end.add(entry)
		return r.insertMessage(entry, previous)
	}
	hasRoom := func() bool { return r.At.LastMessage+1 < message.ID }
	if next.Previous != r.end.tip && !r.end.awaitsResult() && hasRoom() && message.Role != transcript.RoleTool {
		return standIn(transcript.RoleNote, transcript.Block{Type: transcript.BlockText, Text: "Some messages here were lost when the thread was damaged."})
	}
	for r.end.awaitsResult() && !r.end.admits(message) && hasRoom() {
		call := r.end.calls[r.end.answered]
		report := transcript.Reportf(transcript.OutcomeUnknown, "The result was lost when the thread was damaged. Check what happened before doing it again.")
		result := &transcript.Result{Call: call.ID, Name: call.Name, Outcome: report.Outcome}
		if err := standIn(transcript.RoleTool, transcript.Block{Type: transcript.BlockResult, Text: report.ForModel(), Result: result}); err != nil {
			return err
		}
	}
	return nil
}

// beginLost stands in for a message's lost revision, with the files of the one before.
func (r *restorer) beginLost(next LinkedMessage) error {
	if err := r.seal(); err != nil {
		return err
	}
	id := r.At.LastRevision
	if next.Previous != r.end.tip {
		// The message starts another line, unless the one before it is lost too.
		if _, err := r.db.Get("SELECT revision FROM messages WHERE id = ?", []any{next.Previous}, &id); err != nil {
			return err
		}
	}
	parent, err := r.existing(id, "the one before a lost revision")
	if err != nil {
		return err
	}
	return r.begin(Revision{ID: next.Body.Revision, Parent: parent.ID, Time: next.Body.Time, Workspace: parent.Workspace, State: turn.Start()})
}

// mended fits a state to what is left of its line.
func (l lineEnd) mended(state turn.State) turn.State {
	state = state.AtRest()
	state.Setup, state.Summary = l.setup, l.summary
	state.Reply, state.Calls, state.Answered, state.Issued = l.reply, len(l.calls), l.answered, l.answered
	state.First, state.Request = min(state.First, l.tip), min(state.Request, l.tip)
	// Retry skips the steps that are known to be done, and that record may be lost. So a call is never run again.
	if l.awaitsResult() || (state.Unknown != nil && state.Unknown.Tool != "") {
		state.Status, state.Unknown, state.Owed = turn.Stopped, nil, true
		state.Reason = "The thread was recovered from a damaged copy, and the outcome of its last call is unknown."
	}
	return state
}
