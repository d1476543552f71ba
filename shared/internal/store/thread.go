package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/turn"
)

// Thread is the store of one thread. It is not safe for concurrent use.
type Thread struct {
	db *sqlitedb.DB
	id string
	// position mirrors the thread's row, as of the connection generation in readAt.
	position Position
	readAt   int64
	// first and newest save a step from reading back the intent and the attempt that it has just written. They last as long as position.
	first  Intent
	newest Attempt
	// claimedAt is the connection generation under which this owner committed its epoch.
	claimedAt int64
	// reconciled means that the ledger has all that this store knows of its requests.
	reconciled bool
}

// never is no connection's generation.
const never = -1

// Info is what the user has set for a thread. A rewind leaves it alone.
type Info struct {
	Title         string `json:"title,omitempty"`
	Pinned        bool   `json:"pinned,omitempty"`
	Connection    string `json:"connection"`
	Model         string `json:"model"`
	ContextTokens int64  `json:"contextTokens,omitempty"`
	Created       int64  `json:"created"`
	Updated       int64  `json:"updated"`

	Effort     api.Effort `json:"effort,omitempty"`
	Prompt     string     `json:"prompt,omitempty"`
	SpendLimit float64    `json:"spendLimit,omitempty"`
	// Sites holds what the user has named or shared here. It is authority, so no bundle or fork carries it.
	Sites []string `json:"sites,omitempty"`
	// Folder is authority too.
	Folder Link `json:"folder,omitzero"`
	// So is HostRunner, which is set while the thread's commands go to the paired host.
	HostRunner *api.RunnerInfo `json:"hostRunner,omitempty"`
	// And Agent, which lets other agents reach the thread.
	Agent api.Agent `json:"agent,omitzero"`

	// Errand is set in a task. A copy of a task is a thread of the user's own.
	Errand Errand `json:"errand,omitzero"`

	Departure Departure `json:"departure,omitzero"`
	Guidance  Guidance  `json:"guidance,omitzero"`
}

// Position is where a thread stands.
type Position struct {
	Epoch int64
	Head  int64
	// State is the head revision's state, or that state at rest after a rewind.
	State turn.State
	// Tip and Workspace are the head revision's last message and root.
	Tip       int64
	Workspace string
	Info      Info
	Counters
}

// Counters save the hot path from counting rows. An id is never given out twice.
type Counters struct {
	LastRevision int64 `json:"lastRevision"`
	LastMessage  int64 `json:"lastMessage"`
	LastIntent   int64 `json:"lastIntent"`
	LastAttempt  int64 `json:"lastAttempt"`
	LastQueued   int64 `json:"lastQueued"`
	// ClosedIntents is the id up to which intents are closed. They close in order.
	ClosedIntents int64 `json:"closedIntents"`
	// SettledAttempts is an id up to which every attempt has a receipt.
	SettledAttempts int64 `json:"settledAttempts"`

	Revisions   int64 `json:"revisions"`
	Queued      int   `json:"queued"`
	ObjectBytes int64 `json:"objectBytes"`
	// Undo is the head before the last rewind, until a revision is added.
	Undo int64 `json:"undo,omitempty"`
	// Inner means that the head has descendants, so some line already reaches it.
	Inner bool `json:"inner,omitempty"`
}

// Create makes a thread with one empty revision. A crash can leave it half made,
// so the caller first lists it in the host store as being built.
func Create(disk port.Disk, id string, info Info) (*Thread, error) {
	return create(disk, FileName(id), id, info)
}

func create(disk port.Disk, file, id string, info Info) (*Thread, error) {
	db, err := sqlitedb.Open(disk, file, threadSchema, true)
	if err != nil {
		return nil, err
	}
	err = db.Tx(func() error {
		start := asJSON(turn.Start())
		if err := db.Exec("INSERT INTO revisions VALUES (1, NULL, ?, NULL, '', ?)", info.Created, start); err != nil {
			return err
		}
		return db.Exec("INSERT INTO thread VALUES (?, 0, 1, ?, ?, ?)", id, start, asJSON(info), asJSON(Counters{LastRevision: 1, Revisions: 1}))
	})
	return opened(db, id, err)
}

// Open opens a thread. It writes nothing, unless the format must be migrated.
func Open(disk port.Disk, id string) (*Thread, error) {
	db, err := sqlitedb.Open(disk, FileName(id), threadSchema, false)
	if err != nil {
		return nil, err
	}
	return opened(db, id, nil)
}

func opened(db *sqlitedb.DB, id string, err error) (*Thread, error) {
	thread := &Thread{db: db, id: id, readAt: never, claimedAt: never}
	if err == nil {
		_, err = thread.Position()
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return thread, nil
}

// Close closes the store.
func (t *Thread) Close() error { return t.db.Close() }

// Flush makes all that can be read durable. After a commit, it has nothing to do.
func (t *Thread) Flush() error { return t.db.Flush() }

// Position returns where the thread stands; inside Update, where it will stand.
func (t *Thread) Position() (Position, error) {
	if t.readAt == t.db.Generation() {
		return t.position, nil
	}
	var p Position
	found, err := t.db.Get(`SELECT epoch, head, thread.state, info, counters, tip, workspace
		FROM thread JOIN revisions ON revisions.id = head WHERE thread.id = ?`, []any{t.id},
		&p.Epoch, &p.Head, asJSON(&p.State), asJSON(&p.Info), asJSON(&p.Counters), &p.Tip, &p.Workspace)
	if err == nil && !found {
		err = t.damaged("it does not hold this thread's head")
	}
	if err != nil {
		return Position{}, err
	}
	t.position, t.readAt, t.first, t.newest = p, t.db.Generation(), Intent{}, Attempt{}
	return p, nil
}

func (t *Thread) damaged(how string) error {
	return api.Errorf(api.Corrupt, "%s is damaged: %s", FileName(t.id), how)
}

// Tx is a transaction on a thread.
type Tx struct {
	*Thread
	// At is the position, which the methods of Tx keep current.
	At *Position
	// Now is the time of the transaction, in Unix milliseconds.
	Now     int64
	tickets []*Ticket
	// charge is the entry of the ledger that the next attempt carries.
	charge *SpendRecord
}

// Update runs work in one durable transaction: one flush. The first one on each
// connection also takes the thread over, under a new epoch.
func (t *Thread) Update(now int64, work func(*Tx) error) error {
	tx := &Tx{Thread: t, At: &t.position, Now: now}
	err := t.db.Tx(func() error {
		before, err := t.Position()
		if err != nil {
			return err
		}
		if t.claimedAt != t.db.Generation() {
			tx.At.Epoch++
		}
		if err := work(tx); err != nil {
			return err
		}
		return tx.save(before)
	})
	if err != nil {
		t.readAt = never
		return err
	}
	t.claimedAt = t.db.Generation()
	for _, ticket := range tx.tickets {
		ticket.valid.Store(true)
	}
	return nil
}

func (tx *Tx) save(before Position) error {
	at := tx.At
	owned, err := tx.db.Change("UPDATE thread SET epoch = ?, head = ?, state = ?, info = ?, counters = ? WHERE epoch = ? AND head = ?",
		at.Epoch, at.Head, asJSON(at.State), asJSON(at.Info), asJSON(at.Counters), before.Epoch, before.Head)
	if err == nil && !owned {
		return api.Errorf(api.Conflict, "Another engine has taken this thread over. Open the thread again.")
	}
	return err
}
