package store

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Charge is a model request that is about to be made.
type Charge struct {
	api.ModelRef
	// Thread is empty for a test of a connection.
	Thread  string
	Attempt Attempt
	// Time is in the zone whose days the ledger counts.
	Time time.Time
	// Estimate is in US dollars, and nil when the price is unknown.
	Estimate *float64
}

// Counted is what the limits count, in US dollars: each request at its cost, or else at its estimate.
// Thread is the sum for the user's own thread and all its tasks.
type Counted struct{ Thread, Day float64 }

// Allow decides whether a request may be made. count reads the ledger, which only a limit needs.
type Allow func(count func() (Counted, error)) error

// Entry is the id of a request in the ledger.
type Entry int64

// Settlement is what came of a request. Usage and Cost are nil when unknown.
type Settlement struct {
	Outcome transcript.Outcome
	Usage   *transcript.Usage
	Cost    *float64
}

// Charge enters a request in the ledger if allow agrees, and otherwise returns its error.
// The two are one transaction, so threads cannot pass a limit together.
func (h *Host) Charge(charge Charge, allow Allow) (entry Entry, err error) {
	day := charge.Time.Format(time.DateOnly)
	err = h.transact(func() error {
		if err := h.withdraw(charge.Thread, charge.Attempt.ID); err != nil {
			return err
		}
		if err := allow(func() (Counted, error) { return h.counted(charge.Thread, day) }); err != nil {
			return err
		}
		id, err := h.db.Insert("INSERT OR FAIL INTO spend (attempt, thread, number, time, day, connection, model, estimate) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			charge.Attempt.Name, charge.Thread, charge.Attempt.ID, charge.Time.UnixMilli(), day, charge.Connection, charge.Model, money(charge.Estimate))
		entry = Entry(id)
		return err
	}, func() { h.open[entry] = nil })
	return entry, err
}

func (h *Host) counted(thread, day string) (Counted, error) {
	var ofThread, ofDay int64
	_, err := h.db.Get("SELECT (SELECT total(amount) FROM counted WHERE "+withTasks("scope", "?1")+"), (SELECT amount FROM counted WHERE scope = ?2)",
		[]any{api.RootOf(thread), day}, &ofThread, &ofDay)
	return Counted{Thread: dollars(ofThread), Day: dollars(ofDay)}, err
}

// withTasks is the condition that a column names a thread or a task below it. '`' follows '_'.
func withTasks(column, thread string) string {
	return fmt.Sprintf("(%[1]s = %[2]s OR (%[1]s > %[2]s || '_' AND %[1]s < %[2]s || '`'))", column, thread)
}

// ChargeTest enters a request that belongs to no thread, and gives its ticket.
func (h *Host) ChargeTest(charge Charge, allow Allow) (Entry, *Ticket, error) {
	entry, err := h.Charge(charge, allow)
	ticket := &Ticket{attempt: charge.Attempt}
	ticket.valid.Store(err == nil)
	return entry, ticket, err
}

// Settle records what came of a request; one that was unsent leaves the ledger.
// If the disk does not take that now, it goes with the next write.
func (h *Host) Settle(entry Entry, settlement Settlement) {
	h.SettleLater(entry, settlement)
	h.StoreSettlements()
}

// SettleLater leaves a settlement to the next write, which saves a flush. It is for one that Reconcile can find again.
func (h *Host) SettleLater(entry Entry, settlement Settlement) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.open[entry] = &settlement
}

// Settlement is what the ledger keeps of the request, if the receipt holds all of that.
func (r Receipt) Settlement() (settlement Settlement, whole bool) {
	if r.Reply == nil || r.Reply.Outcome != transcript.OutcomeOK || r.Reply.Usage == nil {
		return Settlement{}, false
	}
	return Settlement{Outcome: transcript.OutcomeOK, Usage: r.Reply.Usage, Cost: r.Reply.Usage.Cost}, true
}

// StoreSettlements flushes those that are held, if the disk takes them.
func (h *Host) StoreSettlements() {
	h.mu.Lock()
	held := slices.ContainsFunc(slices.Collect(maps.Values(h.open)), func(s *Settlement) bool { return s != nil })
	h.mu.Unlock()
	if held {
		_ = h.transact(func() error { return nil }, func() {})
	}
}

// Reconcile mends what a crash has left of a thread's entries. It settles the newest request from its receipt,
// and removes the entries of attempts that never reached the thread's store, and so the provider.
func (h *Host) Reconcile(thread *Thread) error {
	at, err := thread.Position()
	if err != nil {
		return err
	}
	var newest, attempt int64
	var unsettled, unsent bool
	err = h.read(func() error {
		_, err := h.db.Get("SELECT id, number, outcome IS NULL FROM spend WHERE thread = ? AND number <= ? ORDER BY number DESC LIMIT 1",
			[]any{thread.id, at.LastAttempt}, &newest, &attempt, &unsettled)
		if err == nil {
			unsent, err = h.db.Get("SELECT 1 FROM spend "+unreserved, []any{thread.id, at.LastAttempt + 1})
		}
		return err
	})
	if err == nil && unsettled {
		var receipt Receipt
		receipt, err = thread.receiptOf(attempt)
		if settlement, whole := receipt.Settlement(); whole {
			h.Settle(Entry(newest), settlement)
		}
	}
	if err != nil || !unsent {
		return err
	}
	return h.write(func() error { return h.withdraw(thread.id, at.LastAttempt+1) })
}

const unreserved = "WHERE thread = ? AND number >= ? AND outcome IS NULL"

func (h *Host) withdraw(thread string, from int64) error {
	if thread == "" {
		return nil
	}
	return h.db.Exec("DELETE FROM spend "+unreserved, thread, from)
}

func (h *Host) settleHeld() error {
	for _, entry := range slices.Sorted(maps.Keys(h.open)) {
		if settlement := h.open[entry]; settlement != nil {
			if err := h.settle(entry, *settlement); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Host) settle(entry Entry, s Settlement) error {
	if s.Outcome == transcript.OutcomeUnsent {
		return h.db.Exec("DELETE FROM spend WHERE id = ?", int64(entry))
	}
	tokens := make([]any, 5)
	if u := s.Usage; u != nil {
		tokens = []any{u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Reasoning}
	}
	return h.db.Exec("UPDATE OR FAIL spend SET input = ?, output = ?, cache_read = ?, cache_write = ?, reasoning = ?, outcome = ?, cost = ? WHERE id = ?",
		append(tokens, string(s.Outcome), money(s.Cost), int64(entry))...)
}

// Whole numbers add up exactly, however many requests there are.
const unitsInDollar = 1e9

// money is an amount as the ledger stores it. A server could claim any cost, so there is a cap.
func money(amount *float64) any {
	if amount == nil {
		return nil
	}
	return int64(math.Round(min(max(*amount, 0), api.MaxDollars) * unitsInDollar))
}

func dollars(units int64) float64 { return float64(units) / unitsInDollar }
