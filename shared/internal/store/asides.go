package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

// Changes that are kept aside are a line of one revision, which differs from its parent only
// in its files. So bundles carry them, and a prune keeps them, as they do any line.

// KeepAside stores a workspace as a change to that of a revision, and returns its own revision.
func (tx *Tx) KeepAside(parent int64, root, reason string) (int64, error) {
	aside, err := tx.Revision(parent)
	if err != nil {
		return 0, err
	}
	aside.ID, aside.Parent, aside.Time, aside.Workspace, aside.State = tx.At.LastRevision+1, parent, tx.Now, root, aside.State.AtRest()
	if err := tx.insertRevision(aside); err != nil {
		return 0, err
	}
	return aside.ID, tx.insertLine(Line{Revision: aside.ID, Time: tx.Now, Aside: reason})
}

func (tx *Tx) insertLine(line Line) error {
	return tx.db.Exec("INSERT OR REPLACE INTO lines VALUES (?, ?, nullif(?, ''))", line.Revision, line.Time, line.Aside)
}

// Aside gives the files as they were when changes were kept aside, and with those changes.
func (t *Thread) Aside(id int64) (before, after workspace.Tree, err error) {
	var from, to string
	found, err := t.db.Get(`SELECT parent.workspace, aside.workspace FROM lines
		JOIN revisions AS aside ON aside.id = revision JOIN revisions AS parent ON parent.id = aside.parent
		WHERE revision = ? AND lines.aside IS NOT NULL`, []any{id}, &from, &to)
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "No changes are kept aside as %d. They may have been applied or discarded.", id)
	}
	return t.FilesAt(from), t.FilesAt(to), err
}

// DropAside forgets changes that were kept aside.
func (tx *Tx) DropAside(id int64) error {
	if _, _, err := tx.Aside(id); err != nil {
		return err
	}
	if err := tx.db.Exec("DELETE FROM lines WHERE revision = ?", id); err != nil {
		return err
	}
	return tx.deleteRevision(id)
}

// checkAsides refuses an aside that is more than one revision of files, since dropping it would break a line.
func (r *restorer) checkAsides() error {
	misused, err := r.db.Get(`SELECT 1 FROM lines JOIN revisions AS aside ON aside.id = revision
		LEFT JOIN revisions AS parent ON parent.id = aside.parent
		WHERE lines.aside IS NOT NULL AND (parent.id IS NULL OR parent.tip IS NOT aside.tip
			OR revision IN (SELECT parent FROM revisions WHERE parent IS NOT NULL))`, nil)
	if err == nil && misused {
		if r.mending {
			return r.db.Exec("UPDATE lines SET aside = NULL")
		}
		err = broken("it has changes kept aside that are part of a line")
	}
	return err
}
