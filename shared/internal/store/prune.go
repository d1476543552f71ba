package store

import (
	"errors"
	"slices"
	"strconv"

	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/port"
)

// Prune deletes the revisions, messages and objects that no line reaches, and shrinks the file.
// The thread is sound after each of its transactions, so one that is cut off can be run again.
func (t *Thread) Prune(now int64, forgetLines bool) error {
	s, err := TakeSnapshot(t.Lend, false)
	if err != nil {
		return err
	}
	ends := []int64{s.Head.Revision}
	for _, line := range s.lines {
		if !forgetLines || line.Aside != "" {
			ends = append(ends, line.Revision)
		}
	}
	kept, err := s.ancestry(revisionLinks, ends...)
	if err != nil {
		return err
	}
	// Damage ends it here, since what a damaged tree needs cannot be known.
	needed, err := s.reach(kept, func(objects.Digest) error { return nil })
	if err != nil {
		return err
	}
	revisions, rowids, err := s.garbage(kept, needed)
	if err != nil {
		return err
	}
	p := pruner{Thread: t, now: now, step: 1}
	if forgetLines && len(s.lines) > 0 {
		if err := p.inSteps(1, func(tx *Tx, _, _ int) error { return tx.forgetLines() }); err != nil {
			return err
		}
	}
	// Children go before their parents, and objects after all that refers to them.
	slices.Reverse(revisions)
	if err := p.deleteAll(revisions, (*Tx).deleteRevision); err != nil {
		return err
	}
	if err := p.deleteAll(rowids, (*Tx).deleteObject); err != nil {
		return err
	}
	return p.shrink()
}

type objectName struct {
	rowid  int64
	digest []byte
}

var objectNames = table[objectName]{
	lostObjects, "SELECT rowid, 0, rowid, digest FROM objects WHERE rowid BETWEEN ? AND ? ORDER BY rowid",
	func(o *objectName) []any { return []any{&o.rowid, &o.digest} },
}

func (s *Snapshot) garbage(kept idSet, needed map[objects.Digest]bool) (revisions, rowids []int64, err error) {
	err = each(rows(s, revisionLinks, startRevision, s.counters.LastRevision), func(revision link) error {
		if !kept.has(revision.id) {
			revisions = append(revisions, revision.id)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	err = each(rows(s, objectNames, 1, s.lastObject), func(object objectName) error {
		if len(object.digest) != len(objects.Digest{}) || !needed[objects.Digest(object.digest)] {
			rowids = append(rowids, object.rowid)
		}
		return nil
	})
	return revisions, rowids, err
}

func (tx *Tx) forgetLines() error {
	// What follows the head goes too, so a later rewind must keep the head as a line.
	tx.At.Inner = false
	if tx.At.Undo > tx.At.Head {
		tx.At.Undo = 0
	}
	return tx.db.Exec("DELETE FROM lines WHERE aside IS NULL")
}

func (tx *Tx) deleteRevision(id int64) error {
	var message int64
	found, err := tx.db.Get("DELETE FROM revisions WHERE id = ? RETURNING tip", []any{id}, &message)
	if found {
		tx.At.Revisions--
	}
	if tx.At.Undo == id {
		tx.At.Undo = 0
	}
	for found && err == nil {
		found, err = tx.db.Get("DELETE FROM messages WHERE id = ? AND revision = ? RETURNING previous", []any{message, id}, &message)
	}
	return err
}

func (tx *Tx) deleteObject(rowid int64) error {
	var size int64
	_, err := tx.db.Get("DELETE FROM objects WHERE rowid = ? RETURNING octet_length(record)", []any{rowid}, &size)
	tx.At.ObjectBytes -= size
	return err
}

// pruner frees space in steps, because each needs room for its log first.
type pruner struct {
	*Thread
	now int64
	// step is how many rows or pages the next transaction takes on.
	step int
}

const longestStep = 1024

// inSteps covers count items. A step is doubled when it succeeds, and cut back when the disk is full.
func (p *pruner) inSteps(count int, work func(tx *Tx, from, to int) error) error {
	for done := 0; done < count; pace.Yield() {
		to := min(done+p.step, count)
		err := p.db.Checkpoint()
		if err == nil {
			err = p.Update(p.now, func(tx *Tx) error { return work(tx, done, to) })
		}
		switch {
		case err == nil:
			done, p.step = to, min(2*p.step, longestStep)
		case errors.Is(err, port.ErrDiskFull) && p.step > 1:
			p.step = max(p.step/4, 1)
		default:
			return err
		}
	}
	return nil
}

func (p *pruner) deleteAll(ids []int64, remove func(*Tx, int64) error) error {
	return p.inSteps(len(ids), func(tx *Tx, from, to int) error {
		for _, id := range ids[from:to] {
			if err := remove(tx, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// shrink moves the pages at the file's end into its holes, and cuts it.
func (p *pruner) shrink() error {
	var free int
	if _, err := p.db.Get("PRAGMA freelist_count", nil, &free); err != nil {
		return err
	}
	err := p.inSteps(free, func(tx *Tx, from, to int) error {
		return tx.db.Script("PRAGMA incremental_vacuum(" + strconv.Itoa(to-from) + ")")
	})
	if err != nil {
		return err
	}
	return p.db.Checkpoint()
}
