package store

import (
	"slices"
	"time"

	"bobbin/shared/transcript"
)

// To save a flush, the ledger holds back what a thread's store has too, until the next write to the host store.
// It does so only behind an entry that is stored without its outcome, which is how Reconcile knows to look.

// These bound what is lost if a crash also damages the thread's store.
const (
	longestHeld = time.Second
	mostHeld    = 64
)

// SettleLater leaves a settlement to the next write. It is for one that the request's receipt has whole.
func (h *Host) SettleLater(entry *Entry, settlement Settlement) {
	h.mu.Lock()
	defer h.mu.Unlock()
	entry.settle(settlement)
}

// Settlement is what the ledger keeps of the request, if the receipt holds all of that.
func (r Receipt) Settlement() (settlement Settlement, whole bool) {
	if r.Reply == nil || r.Reply.Outcome != transcript.OutcomeOK || r.Reply.Usage == nil {
		return Settlement{}, false
	}
	return Settlement{Outcome: transcript.OutcomeOK, Usage: r.Reply.Usage, Cost: r.Reply.Usage.Cost}, true
}

// hold is enter, with no limit and no flush, for a request that closely follows one that was settled later.
// The attempt that tx reserves next carries the entry. For any other request it gives nil.
func (h *Host) hold(tx *Tx, charge Charge) *Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	follows := slices.ContainsFunc(h.open, func(e *Entry) bool { return e.record.Thread == charge.Thread && e.settled() })
	if !follows || len(h.open) >= mostHeld || charge.Time.Sub(h.charged).Abs() >= longestHeld {
		return nil
	}
	entry := newEntry(charge)
	h.open, tx.charge = append(h.open, entry), new(entry.record)
	return entry
}

// StoreHeld flushes what is held back, if the disk takes it.
func (h *Host) StoreHeld() {
	h.mu.Lock()
	held := slices.ContainsFunc(h.open, func(e *Entry) bool { return !e.stored })
	h.mu.Unlock()
	if held {
		_ = h.transact(func() error { return nil }, func() {})
	}
}

func (h *Host) putHeld() error {
	for _, entry := range h.open {
		if !entry.stored {
			if err := h.put(entry.record); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Host) heldAreStored() {
	h.open = slices.DeleteFunc(h.open, (*Entry).settled)
	for _, entry := range h.open {
		entry.stored = true
	}
}
