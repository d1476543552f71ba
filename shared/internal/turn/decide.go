package turn

import (
	"slices"

	"bobbin/shared/transcript"
)

// Decide proposes the revision that follows from one observation.
//
// A user's message always has a revision to itself, so that a rewind can stop just
// before it or just after. If a proposal leaves the thread running with no open
// intent, the caller decides again with Proceed.
func Decide(head Head, observation Observation) (Proposal, error) {
	d := &decision{Head: head, out: Proposal{Expected: head.Revision}}
	d.State.Repeats = slices.Clone(d.State.Repeats)
	if !d.State.InScript() {
		d.State.Script = Script{}
	}
	if err := observation.apply(d); err != nil {
		return Proposal{}, err
	}
	if d.State.Status == Running {
		d.advance()
	}
	d.out.State, d.out.Workspace = d.State, d.Workspace
	return d.out, nil
}

// decision is a head that changes as its proposal is built.
type decision struct {
	Head
	out Proposal
	// first is merged into the first intent: an approval, or a wait.
	first Intent
	// account ends the next result.
	account string
	// about goes with the next result: the tasks that it names.
	about []int64
}

// Proceed lets a running thread with no open intent take its next step.
type Proceed struct{}

func (Proceed) apply(*decision) error { return nil }

// Steered withdraws a model request that has not been made, so that queued messages join before it.
type Steered struct{}

func (Steered) apply(d *decision) error {
	d.out.Close = CloseFirst
	return nil
}

func (d *decision) advance() {
	state := &d.State
	if state.Answered < state.Calls {
		d.issueCalls()
		return
	}
	// A wait must reach an intent now, so messages join once it is over.
	if d.QueueLength > 0 && d.first.NotBefore == 0 {
		if len(d.out.Entries) > 0 {
			return
		}
		d.joinQueued()
		if d.QueueLength > 0 {
			return
		}
	}
	if due := state.Packs.Due; len(due) > 0 && !state.Owed {
		d.intend(Intent{Kind: IntentPack, Pack: due[0]})
		return
	}
	if state.Owed = state.Owed || d.hasReports(); !state.Owed {
		state.Status, state.Progress, state.First = Idle, nil, 0
		return
	}
	d.requestModel()
}

func (d *decision) joinQueued() {
	state := &d.State
	d.passOverPacks()
	id := d.add(d.Queued)
	d.out.Dequeue = true
	d.QueueLength--
	if state.First == 0 {
		state.First = id
	}
	if state.Request == 0 {
		state.Request = id
	}
	if tab := d.Queued.Tab; tab != nil {
		state.Tab, state.TabMessage = tab.ID, id
	}
	state.Owed, state.Repeats, state.TasksStarted = true, nil, 0
}

func (d *decision) add(message transcript.Message) (id int64) {
	message.ID = d.NextMessage
	d.NextMessage++
	if message.Time == 0 {
		message.Time = d.Now
	}
	if message.Blocks == nil {
		message.Blocks = []transcript.Block{}
	}
	d.out.Entries = append(d.out.Entries, message)
	before := d.Context.Bytes
	d.Context = d.Context.With(message)
	d.countUse(message, before)
	return message.ID
}

func (d *decision) intend(intent Intent) {
	if len(d.out.Intents) == 0 {
		intent.Approval, intent.NotBefore, intent.Reason = d.first.Approval, d.first.NotBefore, d.first.Reason
	}
	d.out.Intents = append(d.out.Intents, intent)
}

// halt ends the work until the user acts.
func (d *decision) halt(status Status, reason string) {
	d.State.Status, d.State.Reason, d.State.Cause = status, reason, ""
	d.State.Question, d.State.Unknown = nil, nil
	d.State.Issued = d.State.Answered
	d.out.Close = CloseAll
}

// resume starts the work again, with the counts of failures cleared.
func (d *decision) resume() {
	state := &d.State
	state.Status, state.Reason, state.Cause = Running, "", ""
	state.Question, state.Unknown = nil, nil
	state.Waits, state.Overflows, state.StepsDone = 0, 0, 0
}

// Save proposes a revision in which only the files differ. A turn goes on undisturbed.
func Save(revision int64, state State, workspace string) Proposal {
	return Proposal{Expected: revision, State: state, Workspace: workspace}
}

// Deliver is Save for the agent's own work, which then counts among the changes of the turn that it falls in.
func Deliver(revision int64, state State, workspace string) Proposal {
	state.Deliveries++
	return Save(revision, state, workspace)
}
