package store

import (
	"cmp"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
)

// begin starts a revision, whose messages follow.
func (r *restorer) begin(revision Revision) error {
	switch {
	case r.At.Revisions >= api.MaxRevisions:
		return api.Errorf(api.Limit, "it has more than the limit of %d revisions", api.MaxRevisions)
	case !validID(revision.ID) || revision.ID <= r.At.LastRevision:
		return broken("revision %d is out of order", revision.ID)
	}
	if revision.Parent == 0 || revision.Parent != r.revision.ID {
		parent, err := r.existing(revision.Parent, fmt.Sprintf("the parent of revision %d", revision.ID))
		if err != nil {
			return err
		}
		if r.end, err = r.lineEndAt(parent); err != nil {
			return err
		}
		revision.Parent = parent.ID
	}
	r.revision, r.unsealed = revision, true
	return nil
}

func (r *restorer) addMessage(next LinkedMessage) error {
	message := next.Body
	if !validID(message.ID) || message.ID <= r.At.LastMessage {
		return broken("message %d is out of order", message.ID)
	}
	if err := checkMessage(message); err != nil {
		return err
	}
	if r.mending {
		if err := r.mendBefore(next); err != nil {
			return err
		}
		next.Previous = r.end.tip
	}
	if !r.unsealed || message.Revision != r.revision.ID {
		return broken("message %d does not follow its revision", message.ID)
	}
	if err := r.checkLink(r.end, next); err != nil {
		return r.passOver(err)
	}
	r.end.add(message)
	return r.insertMessage(message, next.Previous)
}

// seal stores the revision whose messages have all come.
func (r *restorer) seal() (err error) {
	if !r.unsealed {
		return nil
	}
	r.unsealed = false
	revision := r.revision
	if r.mending {
		revision.Tip, revision.State = r.end.tip, r.end.mended(revision.State)
		if revision.Workspace, err = r.trees.Salvage(revision.Workspace); err != nil {
			return err
		}
		if revision.State.Packs.States, err = r.trees.Salvage(revision.State.Packs.States); err != nil {
			return err
		}
	}
	if err := r.end.checkRevision(revision); err != nil {
		return err
	}
	if r.origin != FromThread {
		if err := cmp.Or(r.trees.Verify(revision.Workspace), r.trees.Verify(revision.State.Packs.States)); err != nil {
			return fmt.Errorf("revision %d: %w", revision.ID, err)
		}
	}
	stripped := withoutAuthority(revision.State)
	if r.origin == FromMove {
		// The browser checks this against its own record of what the user has shared.
		stripped.Tab, stripped.TabMessage = revision.State.Tab, revision.State.TabMessage
		stripped.Packs, stripped.Answers = revision.State.Packs, revision.State.Answers
	}
	revision.State = stripped
	return r.insertRevision(revision)
}

// withoutAuthority is applied to every revision, since a rewind can make any of them the head.
// A summary in the making is begun again, which costs less than proving it sound.
func withoutAuthority(state turn.State) turn.State {
	state = state.AtRest()
	state.Tab, state.TabMessage = 0, 0
	if state.Packs = (turn.Packs{States: state.Packs.States}); state.Answered == state.Calls {
		state.Answers = nil
	}
	state.Draft, state.Repeats, state.Waits, state.Overflows = nil, nil, 0, 0
	return state
}
