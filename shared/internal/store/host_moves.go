package store

import "bobbin/shared/api"

// Move is one side's record of a move. It is never deleted, so a step that comes late finds the outcome.
type Move struct {
	ID     string `json:"id"`
	Thread string `json:"thread"`
	// Time is when this side first heard of it, in Unix milliseconds.
	Time int64 `json:"time"`
	// Leaving means that this side is the source.
	Leaving bool `json:"leaving,omitempty"`
	// Peer is the other side's store, if this side drives the move.
	Peer string `json:"peer,omitempty"`

	// Staged means that the destination has the whole thread, checked and on its disk.
	Staged  bool            `json:"staged,omitempty"`
	Outcome api.MoveOutcome `json:"outcome,omitempty"`
	// Applied means that this side has acted on the outcome, and Told that the peer has.
	Applied bool `json:"applied,omitempty"`
	Told    bool `json:"told,omitempty"`
}

// Open reports whether anything is left to do for the move.
func (m Move) Open() bool { return !m.Applied || (m.Peer != "" && !m.Told) }

// ChangeMove applies change to a move's record, which is zero at first. What it returns is on the disk, changed or not.
func (h *Host) ChangeMove(id string, change func(*Move) error) (move Move, err error) {
	err = h.write(func() error {
		if _, err := h.db.Get("SELECT body FROM moves WHERE id = ?", []any{id}, asJSON(&move)); err != nil {
			return err
		}
		before := move
		if err := change(&move); err != nil || move == before {
			return err
		}
		return h.db.Exec("INSERT INTO moves VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET open = excluded.open, body = excluded.body",
			id, move.Thread, move.Open(), asJSON(move))
	})
	return move, err
}

// OpenMoves lists the moves that are not over, oldest first.
func (h *Host) OpenMoves() ([]Move, error) {
	return listedOpen[Move](h, "moves", "rowid")
}

// LastMove is the latest of a thread's moves that was activated, or zero.
func (h *Host) LastMove(thread string) (move Move, err error) {
	err = h.read(func() error {
		_, err := h.db.Get("SELECT body FROM moves WHERE thread = ? AND body ->> 'outcome' = ? ORDER BY rowid DESC LIMIT 1",
			[]any{thread, string(api.MoveActivated)}, asJSON(&move))
		return err
	})
	return move, err
}
