package store

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/transcript"
)

type objectRow struct{ digest, record []byte }

type attemptRow struct {
	AttemptRecord
	outcome string
}

var (
	objectRows = table[objectRow]{
		lostObjects, "SELECT rowid, octet_length(record), digest, record FROM objects WHERE rowid BETWEEN ? AND ? ORDER BY rowid",
		func(o *objectRow) []any { return []any{&o.digest, &o.record} },
	}
	revisionRows = table[Revision]{
		lostRevisions, "SELECT id, octet_length(state), id, parent, time, tip, workspace, state FROM revisions WHERE id BETWEEN ? AND ? ORDER BY id",
		func(r *Revision) []any {
			return []any{&r.ID, &r.Parent, &r.Time, &r.Tip, &r.Workspace, asJSON(&r.State)}
		},
	}
	messageRows = table[LinkedMessage]{
		lostMessages, "SELECT id, octet_length(body), octet_length(body), previous, body FROM messages WHERE id BETWEEN ? AND ? ORDER BY id",
		func(m *LinkedMessage) []any { return []any{&m.bytes, &m.Previous, asJSON(&m.Body)} },
	}
	intentRows = table[IntentRecord]{
		lostAttempts, "SELECT id, octet_length(body), id, revision, body FROM intents WHERE id BETWEEN ? AND ? ORDER BY id",
		func(i *IntentRecord) []any { return []any{&i.ID, &i.Revision, asJSON(&i.Body)} },
	}
	attemptRows = table[attemptRow]{
		lostAttempts, `SELECT id, octet_length(body), id, name, epoch, intent, parent, step, attempts.time, job, call, outcome, receipts.time, adopted, body
			FROM attempts LEFT JOIN receipts ON attempt = id WHERE id BETWEEN ? AND ? ORDER BY id`,
		func(a *attemptRow) []any {
			return []any{&a.ID, &a.Name, &a.Epoch, &a.Intent, &a.Parent, &a.Step, &a.Time, asJSON(&a.Job), asJSON(&a.Call), &a.outcome, &a.Settled, &a.Adopted, asJSON(&a.Receipt)}
		},
	}
)

// Records emits the whole thread, in the order that Record describes.
func (s *Snapshot) Records(emit func(Record) error) error {
	if err := emit(Record{Head: &s.Head}); err != nil {
		return err
	}
	for _, part := range []func(func(Record) error) error{s.objects, s.history, s.linesAndQueue, s.attempts} {
		if err := part(emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) objects(emit func(Record) error) error {
	var size int64
	err := each(rows(s, objectRows, 1, s.lastObject), func(row objectRow) error {
		object := Object{Record: row.record}
		copy(object.Digest[:], row.digest)
		if err := objects.Verify(object.Digest, object.Record); err != nil {
			return s.tolerate(lostObjects, err)
		}
		size += int64(len(row.record))
		return emit(Record{Object: &object})
	})
	return cmp.Or(err, s.tally(err, lostObjects, "bytes of files", size, s.counters.ObjectBytes))
}

// tally finds rows that are missing although no read failed.
func (s *Snapshot) tally(failure error, part, what string, found, counted int64) error {
	if failure != nil || found == counted || s.Head.Revision == 0 {
		return nil
	}
	return s.tolerate(part, api.Errorf(api.Corrupt, "its store is damaged: it holds %d %s, and has counted %d", found, what, counted))
}

// history merges the revisions with their messages, whose ids rise together.
func (s *Snapshot) history(emit func(Record) error) error {
	nextMessage, stop := iter.Pull2(rows(s, messageRows, 1, s.counters.LastMessage))
	defer stop()
	message, failure, more := nextMessage()
	var emitted int64
	messagesBefore := func(revision int64) error {
		for ; more && failure == nil && message.Body.Revision < revision; message, failure, more = nextMessage() {
			if err := emit(Record{Message: new(message), Bytes: message.bytes}); err != nil {
				return err
			}
			emitted = message.Body.ID
		}
		return failure
	}
	count, tip := int64(1), int64(0)
	upTo := func(revision int64) error {
		if err := messagesBefore(revision); err != nil || emitted >= tip {
			return err
		}
		return s.tolerate(lostMessages, api.Errorf(api.Corrupt, "its store is damaged: message %d is missing", tip))
	}
	err := each(rows(s, revisionRows, startRevision+1, s.counters.LastRevision), func(revision Revision) error {
		if err := upTo(revision.ID); err != nil {
			return err
		}
		count, tip = count+1, revision.Tip
		return emit(Record{Revision: &revision})
	})
	if err == nil {
		err = upTo(math.MaxInt64)
	}
	return cmp.Or(err, s.tally(err, lostRevisions, "revisions", count, s.counters.Revisions))
}

func (s *Snapshot) linesAndQueue(emit func(Record) error) error {
	for _, line := range s.lines {
		if err := emit(Record{Line: &line}); err != nil {
			return err
		}
	}
	for _, message := range s.queue {
		if err := emit(Record{Queued: &message}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) attempts(emit func(Record) error) error {
	err := each(rows(s, intentRows, 1, s.counters.LastIntent), func(intent IntentRecord) error {
		intent.Body.Approval = ""
		return emit(Record{Intent: &intent})
	})
	if err != nil {
		return err
	}
	return each(rows(s, attemptRows, 1, s.counters.LastAttempt), func(row attemptRow) error {
		row.Outcome = transcript.Outcome(row.outcome)
		if slices.ContainsFunc(s.open, func(open Attempt) bool { return open.ID == row.ID }) {
			row.AttemptRecord = AttemptRecord{Attempt: row.Attempt} // Its receipt came after the snapshot.
		}
		return emit(Record{Attempt: &row.AttemptRecord})
	})
}
