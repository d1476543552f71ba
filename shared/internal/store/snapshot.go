package store

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// Lender runs work with a thread's store to itself. It must fail once the thread has been pruned.
type Lender func(work func(*Thread) error) error

// Lend is the Lender of a caller that has the store to itself.
func (t *Thread) Lend(work func(*Thread) error) error { return work(t) }

// Snapshot reads a thread as it stood at one moment, a batch at a time, while the thread
// goes on. It holds the few things that can change; all else is only added to, under rising ids.
type Snapshot struct {
	// Head is zero if the thread's row is lost.
	Head      Head
	Departure Departure
	// Lost names the parts that could not be read whole so far, and Damage is the first fault.
	Lost   []string
	Damage error

	lend       Lender
	link       Link
	salvage    bool
	counters   Counters
	lastObject int64
	lines      []Line
	queue      []transcript.Message
	open       []Attempt
}

// The parts of a thread that can be lost, in the user's words.
const (
	lostHead      = "its settings and its current position"
	lostObjects   = "the content of some files"
	lostRevisions = "some points that it could be rewound to"
	lostMessages  = "some messages"
	lostLines     = "the times at which lines were left"
	lostQueue     = "queued messages"
	lostAttempts  = "the record of some steps"
)

// TakeSnapshot fixes the moment. With salvage, damage is passed over and noted; without, it is an error.
func TakeSnapshot(lend Lender, salvage bool) (*Snapshot, error) {
	s := &Snapshot{lend: lend, salvage: salvage}
	return s, lend(func(t *Thread) error {
		return cmp.Or(
			s.tolerate(lostHead, s.readHead(t)),
			s.tolerate(lostObjects, s.readLastObject(t)),
			s.tolerate(lostQueue, s.readQueue(t)),
			s.tolerate(lostLines, func() (err error) { s.lines, err = t.Lines(); return err }()),
			s.tolerate(lostAttempts, func() (err error) { s.open, err = t.OpenAttempts(); return err }()),
		)
	})
}

// readHead does without Position, which also needs the head's revision.
func (s *Snapshot) readHead(t *Thread) error {
	s.counters = Counters{LastRevision: maxID, LastMessage: maxID, LastIntent: maxID, LastAttempt: maxID}
	var at Position
	found, err := t.db.Get("SELECT head, info, counters FROM thread", nil, &at.Head, asJSON(&at.Info), asJSON(&at.Counters))
	if err != nil || !found {
		return cmp.Or(err, t.damaged("it has no head"))
	}
	s.link, s.Departure = at.Info.Folder, at.Info.Departure
	at.Info.Sites, at.Info.Folder, at.Info.Departure, at.Info.HostRunner = nil, Link{}, Departure{}, nil
	at.Info.Errand, at.Info.Agent = Errand{}, api.Agent{}
	s.Head, s.counters = Head{Info: at.Info, Revision: at.Head, Undo: at.Undo}, at.Counters
	if at.IsFirst(at.ClosedIntents + 1) {
		s.Head.Intent = at.ClosedIntents + 1
	}
	return nil
}

func (s *Snapshot) readLastObject(t *Thread) error {
	s.lastObject = maxID
	_, err := t.db.Get("SELECT max(rowid) FROM objects", nil, &s.lastObject)
	return err
}

func (s *Snapshot) readQueue(t *Thread) error {
	return t.db.Query("SELECT body FROM queue ORDER BY id", nil, func(row sqlitedb.Row) error {
		var message transcript.Message
		err := row.Scan(asJSON(&message))
		if err == nil {
			s.queue = append(s.queue, message)
		}
		return err
	})
}

// tolerate notes damage that a salvage goes on past, and returns any other error.
func (s *Snapshot) tolerate(part string, err error) error {
	if !s.salvage || api.KindOf(err) != api.Corrupt {
		return err
	}
	if s.Damage = cmp.Or(s.Damage, err); !slices.Contains(s.Lost, part) {
		s.Lost = append(s.Lost, part)
	}
	return nil
}

// table says how to read rows of one kind.
type table[T any] struct {
	part string
	// query takes the first and last id, and selects each row's id and size before its columns.
	query   string
	columns func(*T) []any
}

// rows yields a table's rows from one id to another. The store is not held while they are used.
func rows[T any](s *Snapshot, from table[T], next, last int64) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var pacer pace.Pacer
		for skipped := int64(0); next <= last; {
			var batch []T
			err := s.lend(func(t *Thread) (err error) {
				for len(batch) == 0 && next <= last {
					if batch, next, err = from.read(t, next, last); err == nil {
						break
					} else if err = s.tolerate(from.part, err); err != nil {
						return err
					}
					if len(batch) > 0 {
						skipped = 0
					} else {
						// The stride grows slowly: little that reads is missed, and a table that is lost whole soon ends.
						stride := 1 + skipped/128
						next, skipped = next+stride, skipped+stride
					}
				}
				return nil
			})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range batch {
				if pacer.Step(); !yield(row, nil) {
					return
				}
			}
		}
	}
}

// read returns a batch, even beside an error, and the id to go on from.
func (from table[T]) read(t *Thread, first, last int64) (batch []T, next int64, err error) {
	next, total := first, 0
	err = t.db.Query(from.query, []any{first, last}, func(row sqlitedb.Row) error {
		var id int64
		var size int
		var value T
		if err := row.Scan(append([]any{&id, &size}, from.columns(&value)...)...); err != nil {
			return err
		}
		batch, next = append(batch, value), max(next, id)+1
		if total += size + rowBytes; total >= batchBytes {
			return sqlitedb.ErrStop
		}
		return nil
	})
	if err == nil && total < batchBytes {
		next = last + 1
	}
	return batch, next, err
}

// each calls use for every row, until either fails.
func each[T any](all iter.Seq2[T, error], use func(T) error) error {
	for row, err := range all {
		if err == nil {
			err = use(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lentObjects is a read-only objects.Backend that holds the store for one object at a time.
type lentObjects struct{ lend Lender }

func (o lentObjects) Get(id objects.Digest) (record []byte, err error) {
	err = o.lend(func(t *Thread) (err error) {
		record, err = objectTable{thread: t}.Get(id)
		return err
	})
	return record, err
}

func (lentObjects) Has(objects.Digest) (bool, error) { return false, errors.ErrUnsupported }
func (lentObjects) Put(objects.Digest, []byte) error { return errors.ErrUnsupported }
