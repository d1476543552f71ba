package store

import (
	"fmt"
	"math"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Charge is a model request that is about to be made.
type Charge struct {
	api.ModelRef
	// Host.Charge fills in Thread and Attempt. A test of a connection has no thread.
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

// Allow decides whether a request may be made. It is nil where there is no limit.
type Allow func(Counted) error

// Entry is a request that is under way, or that the host store does not yet have whole. The Host's lock guards it.
type Entry struct {
	// record has no outcome until the request is settled.
	record SpendRecord
	// stored means that the host store has all of record.
	stored bool
}

func newEntry(charge Charge) *Entry {
	return &Entry{record: SpendRecord{
		LedgerEntry: api.LedgerEntry{
			Attempt: charge.Attempt.Name, Thread: charge.Thread, Time: charge.Time.UnixMilli(), ModelRef: charge.ModelRef, Estimate: charge.Estimate,
		},
		Number: charge.Attempt.ID, Day: charge.Time.Format(time.DateOnly),
	}}
}

func (e *Entry) settle(s Settlement) {
	e.record.Outcome, e.record.Usage, e.record.Cost, e.stored = s.Outcome, s.Usage, s.Cost, false
}

func (e *Entry) settled() bool { return e.record.Outcome != "" }

// Settlement is what came of a request. Usage and Cost are nil when unknown.
type Settlement struct {
	Outcome transcript.Outcome
	Usage   *transcript.Usage
	Cost    *float64
}

// Charge enters the attempt that tx reserves next in the ledger if allow agrees, and otherwise returns its error.
func (h *Host) Charge(tx *Tx, charge Charge, allow Allow) (*Entry, error) {
	// A newer entry would hide those that a crash left only in the thread's store.
	if err := h.Reconcile(tx.Thread); err != nil {
		return nil, err
	}
	charge.Thread, charge.Attempt = tx.id, tx.NextAttempt()
	if allow == nil {
		if entry := h.hold(tx, charge); entry != nil {
			return entry, nil
		}
	}
	return h.enter(charge, allow)
}

// enter checks and stores an entry in one transaction, so threads cannot pass a limit together.
func (h *Host) enter(charge Charge, allow Allow) (*Entry, error) {
	entry := newEntry(charge)
	return entry, h.transact(func() error {
		if err := h.withdraw(charge.Thread, charge.Attempt.ID); err != nil {
			return err
		}
		if allow != nil {
			counted, err := h.counted(charge.Thread, entry.record.Day)
			if err != nil {
				return err
			}
			if err := allow(counted); err != nil {
				return err
			}
		}
		return h.put(entry.record)
	}, func() { h.open, entry.stored, h.charged = append(h.open, entry), true, charge.Time })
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
func (h *Host) ChargeTest(charge Charge, allow Allow) (*Entry, *Ticket, error) {
	entry, err := h.enter(charge, allow)
	ticket := &Ticket{attempt: charge.Attempt}
	ticket.valid.Store(err == nil)
	return entry, ticket, err
}

// Settle records what came of a request; one that was unsent leaves the ledger.
// If the disk does not take that now, it goes with the next write.
func (h *Host) Settle(entry *Entry, settlement Settlement) {
	h.SettleLater(entry, settlement)
	h.StoreHeld()
}

const unreserved = "WHERE thread = ? AND number >= ? AND outcome IS NULL"

func (h *Host) withdraw(thread string, from int64) error {
	if thread == "" {
		return nil
	}
	return h.db.Exec("DELETE FROM spend "+unreserved, thread, from)
}

// The key makes each write of an entry safe to repeat, as a commit that failed may be on the disk.
const insertSpend = `INSERT OR FAIL INTO spend (thread, number, attempt, time, day, connection, model, estimate, outcome, cost, input, output, cache_read, cache_write, reasoning)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?10, ?11, ?12, ?13, ?14, ?15) ON CONFLICT (thread, number, attempt) DO `

func (h *Host) put(r SpendRecord) error {
	if r.Outcome == transcript.OutcomeUnsent {
		return h.db.Exec("DELETE FROM spend WHERE thread = ? AND number = ? AND attempt = ?", r.Thread, r.Number, r.Attempt)
	}
	return h.db.Exec(insertSpend+`UPDATE SET outcome = ?9, cost = ?10, input = ?11, output = ?12, cache_read = ?13, cache_write = ?14, reasoning = ?15
		WHERE outcome IS NULL`, r.columns()...)
}

func (r SpendRecord) columns() []any {
	tokens := make([]any, 5)
	if u := r.Usage; u != nil {
		tokens = []any{u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Reasoning}
	}
	return append([]any{
		r.Thread, r.Number, r.Attempt, r.Time, r.Day, r.Connection, r.Model, money(r.Estimate), orNull(string(r.Outcome)), money(r.Cost),
	}, tokens...)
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
