package store

import (
	"fmt"
	"slices"

	"bobbin/shared/internal/pace"
)

// Version is the files at one revision.
type Version struct {
	Revision  int64
	Workspace string
}

// Stretch is a run of revisions in which only a turn changed the files.
type Stretch struct{ From, To Version }

// TurnStretches finds the first message of a message's turn, and the stretches of that turn up to
// the message, oldest first. What the user saved meanwhile parts two stretches.
func (t *Thread) TurnStretches(message int64) (first int64, stretches []Stretch, err error) {
	last, _, err := t.Message(message)
	if err != nil {
		return 0, nil, err
	}
	at, err := t.Revision(last.Revision)
	if first = at.State.First; err == nil && first == 0 && at.Parent != 0 {
		var parent Revision
		parent, err = t.Revision(at.Parent)
		first = parent.State.First
	}
	if err != nil || first == 0 {
		return message, nil, err
	}
	var pacer pace.Pacer
	for joins := false; at.Tip >= first; pacer.Step() {
		parent, err := t.outline(at.Parent)
		if err != nil {
			return 0, nil, err
		}
		own, err := t.isAgentsOwn(at, parent)
		switch from := (Version{parent.ID, parent.Workspace}); {
		case err != nil:
			return 0, nil, err
		case parent.Workspace == at.Workspace:
		case !own:
			joins = false
		case joins:
			stretches[len(stretches)-1].From = from
		default:
			stretches, joins = append(stretches, Stretch{From: from, To: Version{at.ID, at.Workspace}}), true
		}
		at = parent
	}
	slices.Reverse(stretches)
	return first, stretches, nil
}

// isAgentsOwn reports whether a revision changed the files with a tool's result, or by a delivery.
func (t *Thread) isAgentsOwn(revision, parent Revision) (bool, error) {
	if revision.Workspace == parent.Workspace || revision.Tip != parent.Tip {
		return revision.Workspace != parent.Workspace, nil
	}
	revision, err := t.Revision(revision.ID)
	if err == nil {
		parent, err = t.Revision(parent.ID)
	}
	return revision.State.Deliveries != parent.State.Deliveries, err
}

// outline is a revision without its time and state, which are slow to read.
func (t *Thread) outline(id int64) (Revision, error) {
	r := Revision{ID: id}
	found, err := t.db.Get("SELECT parent, tip, workspace FROM revisions WHERE id = ?", []any{id}, &r.Parent, &r.Tip, &r.Workspace)
	if err == nil && !found {
		err = t.damaged(fmt.Sprintf("revision %d is missing", id))
	}
	return r, err
}
