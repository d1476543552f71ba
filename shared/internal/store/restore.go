package store

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// Origin is where records come from, which decides how Restore treats a fault in them.
type Origin int

// The origins.
const (
	// FromBundle is untrusted: any fault is refused.
	FromBundle Origin = iota
	// FromDamagedBundle is as untrusted, but has gaps, which are closed.
	FromDamagedBundle
	// FromThread is a store of this engine, so its files are not read again version by version.
	FromThread
	// FromMove is as untrusted as FromBundle, but is the same thread: its turn goes on, and its ids count on.
	FromMove
)

// Restore fills a thread that Create has just made with the records that produce emits,
// and leaves it at rest, without questions, approvals or a shared tab. The head's Info is
// left to the caller. It takes many transactions, so after an error the thread must be discarded.
func (t *Thread) Restore(ctx context.Context, now int64, origin Origin, produce func(emit func(Record) error) error) error {
	r := &restorer{origin: origin, mending: origin == FromDamagedBundle}
	r.objects = &restoredObjects{ctx: ctx}
	r.trees = workspace.NewVerifier(r.objects)
	var batch []Record
	var size int
	commit := func(last bool) error {
		return t.Update(now, func(tx *Tx) error {
			r.Tx, r.objects.objectTable = tx, objectTable{thread: t, tx: tx}
			var pacer pace.Pacer
			for _, record := range batch {
				pacer.Step()
				if err := r.add(record); err != nil {
					return err
				}
			}
			if batch, size = nil, 0; last {
				return r.finish()
			}
			return nil
		})
	}
	err := produce(func(record Record) error {
		batch = append(batch, record)
		if size += rowBytes + record.Size(); size >= batchBytes {
			if err := commit(false); err != nil {
				return err
			}
		}
		return cancelled(ctx)
	})
	if err != nil {
		return err
	}
	return commit(true)
}

func cancelled(ctx context.Context) error {
	if ctx.Err() != nil {
		return api.Errorf(api.Unavailable, "The call was cancelled, and nothing was kept.")
	}
	return nil
}

// restoredObjects is the objects of whichever transaction is under way. Verifying
// files can take far longer than storing them, so each read can be cancelled.
type restoredObjects struct {
	objectTable
	ctx context.Context
}

func (o *restoredObjects) Get(id objects.Digest) ([]byte, error) {
	if err := cancelled(o.ctx); err != nil {
		return nil, err
	}
	return o.objectTable.Get(id)
}

type restorer struct {
	*Tx
	origin  Origin
	mending bool
	objects *restoredObjects
	trees   *workspace.Verifier

	head *Head
	// revision is the newest one. Until sealed, it is not stored and takes messages.
	revision Revision
	unsealed bool
	end      lineEnd
	// cutOff is the attempt that was open at the head's first intent.
	cutOff Attempt
	// lastCalled is the newest message that an intent names, which a prune may have removed.
	lastCalled int64
}

func (r *restorer) add(record Record) error {
	switch {
	case (record.Head != nil) != (r.head == nil):
		return broken("it must have one head, as its first record")
	case record.Head != nil:
		if r.head = record.Head; r.origin == FromMove {
			return r.beginMove()
		}
		return nil
	case record.Message != nil:
		return r.addMessage(*record.Message)
	}
	if err := r.seal(); err != nil {
		return err
	}
	switch {
	case record.Object != nil:
		if err := objects.Verify(record.Object.Digest, record.Object.Record); err != nil {
			return err
		}
		return r.objects.Put(record.Object.Digest, record.Object.Record)
	case record.Revision != nil:
		return r.begin(*record.Revision)
	case record.Line != nil:
		return r.passOver(r.addLine(*record.Line))
	case record.Queued != nil:
		return r.addQueued(*record.Queued)
	case record.Intent != nil:
		return r.addIntent(*record.Intent)
	case record.Attempt != nil:
		return r.passOver(r.addAttempt(*record.Attempt))
	case record.Request != nil && r.origin == FromMove:
		return r.addRequest(*record.Request)
	case record.Request != nil, record.Spend != nil:
		return broken("it is part of a move")
	}
	return broken("it has an empty record")
}

// passOver lets the import of a damaged thread drop a record that needs one that was lost.
func (r *restorer) passOver(err error) error {
	if r.mending && api.KindOf(err) == api.Corrupt {
		return nil
	}
	return err
}

// nearestRevision is the revision with an id, or else the one below it, or else 0.
func (r *restorer) nearestRevision(id int64) (nearest int64, err error) {
	_, err = r.db.Get("SELECT max(id) FROM revisions WHERE id <= ?", []any{id}, &nearest)
	return nearest, err
}

func (r *restorer) addLine(line Line) error {
	nearest, err := r.nearestRevision(line.Revision)
	if err != nil {
		return err
	}
	if nearest == 0 || nearest != line.Revision || !validTime(line.Time) {
		return broken("a line ends at revision %d, which is missing, or has an impossible time", line.Revision)
	}
	line.Aside = transcript.Clip(line.Aside, api.MaxNameBytes)
	return r.insertLine(line)
}

func (r *restorer) addQueued(message transcript.Message) error {
	switch {
	case r.At.Queued >= api.MaxQueued:
		return api.Errorf(api.Limit, "it has more than the limit of %d queued messages", api.MaxQueued)
	case message.Role != transcript.RoleUser:
		return broken("a queued message is not the user's")
	}
	if err := checkMessage(message); err != nil {
		return err
	}
	if r.origin != FromMove {
		message.Tab = nil // It would be shared with the thread as the message joins.
	}
	return r.Enqueue(message)
}

func (r *restorer) finish() error {
	if r.head == nil {
		return broken("it has no head")
	}
	if err := r.seal(); err != nil {
		return err
	}
	if r.mending && r.head.Revision == 0 {
		r.head.Revision = r.At.LastRevision
	}
	head, err := r.existing(r.head.Revision, "the head")
	if err != nil {
		return err
	}
	r.moveHead(head, head.State)
	at := r.At
	at.ClosedIntents, at.SettledAttempts = at.LastIntent, at.LastAttempt
	// A new call under an old id would find the old call's steps done.
	at.LastMessage = max(at.LastMessage, r.lastCalled)
	if r.head.Undo != 0 {
		undo, err := r.existing(r.head.Undo, "the undo of the last rewind")
		if at.Undo = undo.ID; err != nil {
			return err
		}
	}
	if err := r.checkAsides(); err != nil {
		return err
	}
	at.Inner, err = r.db.Get("SELECT 1 FROM revisions WHERE parent = ? AND id NOT IN (SELECT revision FROM lines WHERE aside IS NOT NULL)", []any{at.Head})
	if err != nil {
		return err
	}
	// Every line but the head's must be listed, or a prune would take it for forgotten.
	err = r.db.Exec(`INSERT OR IGNORE INTO lines SELECT id, time, NULL FROM revisions
		WHERE id NOT IN (SELECT parent FROM revisions WHERE parent IS NOT NULL)`)
	if err == nil {
		err = r.db.Exec("DELETE FROM lines WHERE revision = ?", at.Head)
	}
	switch {
	case err != nil:
		return err
	case r.cutOff.ID != 0 && r.origin == FromMove:
		return broken("attempt %d is still open", r.cutOff.ID)
	case r.cutOff.ID != 0:
		return r.interrupt()
	case r.origin == FromMove:
		return r.finishMove()
	}
	return nil
}

// existing returns a revision that a record names. In a damaged thread, the nearest one stands in.
func (r *restorer) existing(id int64, what string) (Revision, error) {
	nearest, err := r.nearestRevision(id)
	if err != nil {
		return Revision{}, err
	}
	if nearest == 0 || (nearest != id && !r.mending) {
		return Revision{}, broken("revision %d, %s, is missing", id, what)
	}
	return r.Revision(nearest)
}
