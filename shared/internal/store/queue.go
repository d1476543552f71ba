package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

const previewBytes = 2000

// Enqueue stores a message from the user. It joins the transcript when a proposal dequeues it.
func (tx *Tx) Enqueue(message transcript.Message) error {
	at := tx.At
	at.LastQueued++
	at.Queued++
	return tx.db.Exec("INSERT INTO queue VALUES (?, ?, ?)", at.LastQueued, transcript.Clip(message.Label(), previewBytes), asJSON(message))
}

// Queue lists the queued messages, oldest first.
func (t *Thread) Queue() ([]api.QueuedMessage, error) {
	queue := []api.QueuedMessage{}
	if at, err := t.Position(); err != nil || at.Queued == 0 {
		return queue, err
	}
	err := t.db.Query("SELECT id, preview FROM queue ORDER BY id", nil, func(row sqlitedb.Row) error {
		var queued api.QueuedMessage
		err := row.Scan(&queued.ID, &queued.Text)
		queue = append(queue, queued)
		return err
	})
	return queue, err
}

// OldestQueued is the next message to join, or the zero message.
func (tx *Tx) OldestQueued() (message transcript.Message, err error) {
	if tx.At.Queued > 0 {
		_, err = tx.db.Get("SELECT body FROM queue ORDER BY id LIMIT 1", nil, asJSON(&message))
	}
	return message, err
}

func (tx *Tx) dequeueOldest() error {
	tx.At.Queued--
	return tx.db.Exec("DELETE FROM queue WHERE id = (SELECT min(id) FROM queue)")
}

// Withdraw removes a queued message, or with id 0 the newest, and returns it.
func (tx *Tx) Withdraw(id int64) (message transcript.Message, err error) {
	found, err := tx.db.Get("DELETE FROM queue WHERE id = coalesce(?, (SELECT max(id) FROM queue)) RETURNING body", []any{orNull(id)}, asJSON(&message))
	if err == nil && !found {
		err = api.Errorf(api.Conflict, "That message is no longer queued: it has joined the turn, or was already taken back.")
	}
	tx.At.Queued--
	return message, err
}

// NoteRequest records a client's request id, and reports whether it is new.
func (tx *Tx) NoteRequest(id string) (isNew bool, err error) {
	return tx.db.Change("INSERT OR IGNORE INTO requests VALUES (?)", id)
}
