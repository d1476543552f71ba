package turn

import (
	"fmt"

	"bobbin/shared/transcript"
)

// AgentCalled starts a turn that makes another agent's call, and owes the model nothing. The thread must be at rest.
type AgentCalled struct {
	Call transcript.Call
	// Note, if set, tells a model, in a later fork, whose calls these were.
	Note transcript.Message
}

func (a AgentCalled) apply(d *decision) error {
	d.abandonCalls("")
	d.finish()
	d.resume()
	state := &d.State
	// No model request would ever clear these.
	state.Notes, state.Untold = nil, Untold{}
	if a.Note.Role != "" {
		d.add(a.Note)
	}
	a.Call.ID = fmt.Sprintf("agent_%d", d.NextMessage)
	state.Reply, state.Calls = d.add(transcript.Message{Role: transcript.RoleAssistant, Blocks: []transcript.Block{{Type: transcript.BlockCall, Call: &a.Call}}}), 1
	return nil
}
