package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// Revision is one state of a thread: its transcript up to Tip, and its files.
type Revision struct {
	ID        int64      `json:"id"`
	Parent    int64      `json:"parent,omitempty"`
	Time      int64      `json:"time"`
	Tip       int64      `json:"tip,omitempty"`
	Workspace string     `json:"workspace,omitempty"`
	State     turn.State `json:"state"`
}

// Revision returns a revision of any line.
func (t *Thread) Revision(id int64) (Revision, error) {
	r := Revision{ID: id}
	found, err := t.db.Get("SELECT parent, time, tip, workspace, state FROM revisions WHERE id = ?", []any{id},
		&r.Parent, &r.Time, &r.Tip, &r.Workspace, asJSON(&r.State))
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "This thread has no revision %d. Use one from messages.list or threads.lines.", id)
	}
	return r, err
}

// Apply appends a proposal as the next revision, and returns its entries as stored.
func (tx *Tx) Apply(proposal turn.Proposal) ([]transcript.Message, error) {
	at := tx.At
	switch {
	case proposal.Expected != at.Head:
		return nil, api.Errorf(api.Conflict, "The thread is at revision %d, not %d. Read it again.", at.Head, proposal.Expected)
	case at.Revisions >= api.MaxRevisions:
		return nil, api.Errorf(api.Limit, "This thread has reached its limit of %d revisions. Start a new thread.", api.MaxRevisions)
	case len(proposal.Intents) > api.MaxIntents:
		return nil, api.Errorf(api.Limit, "A proposal has %d intents; the limit is %d.", len(proposal.Intents), api.MaxIntents)
	}
	revision := Revision{ID: at.LastRevision + 1, Parent: at.Head, Time: tx.Now, Tip: at.Tip, Workspace: proposal.Workspace, State: proposal.State}
	for i := range proposal.Entries {
		entry := &proposal.Entries[i]
		entry.Revision = revision.ID
		if err := tx.insertMessage(*entry, revision.Tip); err != nil {
			return nil, err
		}
		revision.Tip = entry.ID
	}
	if err := tx.insertRevision(revision); err != nil {
		return nil, err
	}
	tx.moveHead(revision, revision.State)
	at.Undo, at.Inner = 0, false
	if proposal.Dequeue {
		if err := tx.dequeueOldest(); err != nil {
			return nil, err
		}
	}
	return proposal.Entries, tx.changeIntents(proposal)
}

func (tx *Tx) insertRevision(r Revision) error {
	tx.At.LastRevision = max(tx.At.LastRevision, r.ID)
	tx.At.Revisions++
	return tx.db.Exec("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?)", r.ID, orNull(r.Parent), r.Time, orNull(r.Tip), r.Workspace, asJSON(r.State))
}

func (tx *Tx) moveHead(to Revision, state turn.State) {
	at := tx.At
	at.Head, at.Tip, at.Workspace, at.State, at.Info.Updated = to.ID, to.Tip, to.Workspace, state, tx.Now
}

// Rewind moves the head to a revision and cancels the open intents. The line that it leaves stays reachable.
func (tx *Tx) Rewind(id int64) error {
	to, err := tx.Revision(id)
	if err != nil {
		return err
	}
	at := tx.At
	if id != at.Head {
		if !at.Inner {
			if err := tx.insertLine(Line{Revision: at.Head, Time: tx.Now}); err != nil {
				return err
			}
		}
		wasLine, err := tx.db.Change("DELETE FROM lines WHERE revision = ?", id)
		if err != nil {
			return err
		}
		at.Undo, at.Inner = at.Head, !wasLine
	}
	if link := &at.Info.Folder; link.ID != "" {
		link.Rewound, link.Declined, link.Unasked = id, false, false
		// What waited for the user's word at that revision must not be written without it now.
		if then := link.Synced(to.State); !then.AtOnce && then.Base != to.Workspace {
			link.AtOnce = false
		}
	}
	at.ClosedIntents = at.LastIntent
	tx.moveHead(to, to.State.AtRest())
	return nil
}

// Line is the last revision of a line that a rewind has left.
type Line struct {
	Revision int64 `json:"revision"`
	Time     int64 `json:"time"`
	// Aside is set for changes that are kept aside, and says why.
	Aside string `json:"aside,omitempty"`
}

// Lines lists the lines that were left, the latest first.
func (t *Thread) Lines() ([]Line, error) {
	var lines []Line
	err := t.db.Query("SELECT revision, time, aside FROM lines ORDER BY time DESC, revision DESC", nil, func(row sqlitedb.Row) error {
		var line Line
		err := row.Scan(&line.Revision, &line.Time, &line.Aside)
		lines = append(lines, line)
		return err
	})
	return lines, err
}
