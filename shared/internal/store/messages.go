package store

import (
	"fmt"
	"iter"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func (tx *Tx) insertMessage(message transcript.Message, previous int64) error {
	tx.At.LastMessage = max(tx.At.LastMessage, message.ID)
	return tx.db.Exec("INSERT INTO messages VALUES (?, ?, ?, ?)", message.ID, orNull(previous), message.Revision, asJSON(message))
}

// Message returns a message of any line, and the id of the one before it.
func (t *Thread) Message(id int64) (message transcript.Message, previous int64, err error) {
	found, err := t.db.Get("SELECT previous, body FROM messages WHERE id = ?", []any{id}, &previous, asJSON(&message))
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "This thread has no message %d. Use an id from messages.list.", id)
	}
	return message, previous, err
}

// referenced returns a message that another record names, or the zero message for id 0.
func (t *Thread) referenced(id int64) (message transcript.Message, previous int64, err error) {
	if id == 0 {
		return message, 0, nil
	}
	message, previous, err = t.Message(id)
	if api.KindOf(err) == api.NotFound {
		err = t.damaged(fmt.Sprintf("message %d is missing", id))
	}
	return message, previous, err
}

// Backward yields the line that ends at a message, newest first.
func (t *Thread) Backward(tip int64) iter.Seq2[transcript.Message, error] {
	return func(yield func(transcript.Message, error) bool) {
		var pacer pace.Pacer
		for id := tip; id != 0; pacer.Step() {
			message, previous, err := t.referenced(id)
			if !yield(message, err) || err != nil {
				return
			}
			id = previous
		}
	}
}

// Context loads what a model is sent at the head. It reads nothing before the newest summary's watermark.
func (t *Thread) Context() (turn.Context, error) {
	at, err := t.Position()
	if err != nil {
		return turn.Context{}, err
	}
	setup, _, err := t.referenced(at.State.Setup)
	if err != nil {
		return turn.Context{}, err
	}
	summary, _, err := t.referenced(at.State.Summary)
	if err != nil {
		return turn.Context{}, err
	}
	var entries []transcript.Message
	var pacer pace.Pacer
	for id := at.Tip; id != 0 && (summary.Summary == nil || id > summary.Summary.Through); pacer.Step() {
		message, previous, err := t.referenced(id)
		if err != nil {
			return turn.Context{}, err
		}
		// No model reads a thread that another agent drives, so only its last call counts.
		if at.Info.Agent.Drives && message.ID < at.State.Reply {
			break
		}
		if entries, id = append(entries, message), previous; message.Run != nil {
			id = message.Run.After
		}
	}
	slices.Reverse(entries)
	return turn.NewContext(setup, summary, entries), nil
}
