package store

import (
	"fmt"

	"bobbin/shared/internal/turn"
)

// Intent is a stored intent.
type Intent struct {
	ID int64
	turn.Intent
}

// FirstIntent is the open intent that is next to run. Its ID is 0 if none is open.
func (t *Thread) FirstIntent() (Intent, error) {
	at, err := t.Position()
	if err != nil || at.ClosedIntents == at.LastIntent {
		return Intent{}, err
	}
	if at.IsFirst(t.first.ID) {
		return t.first, nil
	}
	intent, found, err := t.readIntent(at.ClosedIntents + 1)
	if err == nil && !found {
		err = t.damaged(fmt.Sprintf("intent %d is missing", intent.ID))
	}
	return intent, err
}

func (t *Thread) readIntent(id int64) (intent Intent, found bool, err error) {
	intent.ID = id
	found, err = t.db.Get("SELECT body FROM intents WHERE id = ?", []any{id}, asJSON(&intent.Intent))
	return intent, found, err
}

// IsFirst reports whether an intent is open and next to run. Only then is its receipt adopted.
func (p Position) IsFirst(intent int64) bool {
	return intent == p.ClosedIntents+1 && intent <= p.LastIntent
}

func (tx *Tx) changeIntents(proposal turn.Proposal) error {
	at := tx.At
	switch proposal.Close {
	case turn.CloseNone:
	case turn.CloseFirst:
		at.ClosedIntents++
	case turn.CloseAll:
		at.ClosedIntents = at.LastIntent
	}
	for _, intent := range proposal.Intents {
		if at.LastIntent++; at.IsFirst(at.LastIntent) {
			tx.first = Intent{ID: at.LastIntent, Intent: intent}
		}
		if err := tx.db.Exec("INSERT INTO intents VALUES (?, ?, ?)", at.LastIntent, at.Head, asJSON(intent)); err != nil {
			return err
		}
	}
	return nil
}
