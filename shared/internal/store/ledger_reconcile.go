package store

import (
	"slices"

	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// MayLackCosts reports whether a crash can have left entries or costs only in a thread's store.
func (h *Host) MayLackCosts(thread string) bool {
	var unsettled bool
	err := h.read(func() error {
		_, err := h.db.Get("SELECT outcome IS NULL FROM spend WHERE thread = ? ORDER BY number DESC LIMIT 1", []any{thread}, &unsettled)
		return err
	})
	return unsettled || err != nil
}

// Reconcile mends what a crash has left of a thread's entries. It takes what was held back from the thread's store,
// and removes the entries of attempts that never reached that, and so the provider. Once it has succeeded, it does nothing.
func (h *Host) Reconcile(thread *Thread) error {
	if thread.reconciled {
		return nil
	}
	at, err := thread.Position()
	if err != nil {
		return err
	}
	newest := &Entry{}
	newest.record.Thread = thread.id
	var known, unsettled, unsent bool
	err = h.read(func() error {
		// If this run of the engine holds the thread's entries, it knows more of them than the thread's store.
		known = slices.ContainsFunc(h.open, func(e *Entry) bool { return e.record.Thread == thread.id })
		_, err := h.db.Get("SELECT attempt, number, outcome IS NULL FROM spend WHERE thread = ? AND number <= ? ORDER BY number DESC LIMIT 1",
			[]any{thread.id, at.LastAttempt}, &newest.record.Attempt, &newest.record.Number, &unsettled)
		if err == nil {
			unsent, err = h.db.Get("SELECT 1 FROM spend "+unreserved, []any{thread.id, at.LastAttempt + 1})
		}
		return err
	})
	if err == nil && unsettled && !known {
		err = h.recoverHeld(thread, newest)
	}
	if err == nil && unsent {
		err = h.write(func() error { return h.withdraw(thread.id, at.LastAttempt+1) })
	}
	thread.reconciled = err == nil
	return err
}

// recoverHeld settles the ledger's newest entry from its receipt, and each later one that an attempt carries.
func (h *Host) recoverHeld(thread *Thread, newest *Entry) error {
	var held []*Entry
	err := thread.db.Query(`SELECT id, charge, outcome, body FROM attempts LEFT JOIN receipts ON attempt = id
		WHERE id >= ?1 AND (id = ?1 OR charge IS NOT NULL) ORDER BY id`,
		[]any{newest.record.Number}, func(row sqlitedb.Row) error {
			var id int64
			var receipt Receipt
			entry := &Entry{}
			if err := row.Scan(&id, asJSON(&entry.record), (*string)(&receipt.Outcome), asJSON(&receipt)); err != nil {
				return err
			}
			if id == newest.record.Number {
				entry = newest
			}
			entry.settle(receipt.recovered())
			held = append(held, entry)
			return nil
		})
	if err != nil {
		return err
	}
	h.mu.Lock()
	h.open = append(h.open, held...)
	h.mu.Unlock()
	h.StoreHeld()
	return nil
}

func (r Receipt) recovered() Settlement {
	if settlement, whole := r.Settlement(); whole {
		return settlement
	} else if r.Outcome == transcript.OutcomeUnsent {
		return Settlement{Outcome: transcript.OutcomeUnsent}
	}
	return Settlement{Outcome: transcript.OutcomeUnknown}
}
