package store

import (
	"fmt"
	"sync/atomic"

	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// Attempt is one try at an effect.
type Attempt struct {
	ID int64 `json:"id"`
	// Name is the id that travels with the effect. It is unique across threads and hosts.
	Name   string `json:"name"`
	Epoch  int64  `json:"epoch"`
	Intent int64  `json:"intent"`
	// Parent and Step are set for an attempt inside another.
	Parent int64  `json:"parent,omitempty"`
	Step   string `json:"step,omitempty"`
	Time   int64  `json:"time"`
	// Job is set for an attempt that outlives its intent.
	Job *JobStart `json:"job,omitempty"`
	// Call is set for an attempt at a script's call. Its Parent is the script's.
	Call *InnerCall `json:"call,omitempty"`
}

// Ticket is the right to perform one attempt's effect. It is worthless until the
// transaction that reserved the attempt is on the disk, and can be used once.
type Ticket struct {
	attempt Attempt
	valid   atomic.Bool
}

// Attempt is what the ticket is for.
func (t *Ticket) Attempt() Attempt { return t.attempt }

// Use spends the ticket, and reports whether the effect may happen.
func (t *Ticket) Use() bool { return t != nil && t.valid.CompareAndSwap(true, false) }

// Spent is the ticket of an attempt whose effect is in the past. It allows nothing.
func Spent(attempt Attempt) *Ticket { return &Ticket{attempt: attempt} }

// Reserve records an attempt at an intent.
func (tx *Tx) Reserve(intent Intent) (*Ticket, error) {
	return tx.reserve(Attempt{Intent: intent.ID})
}

// ReserveStep records an attempt inside an attempt at a tool call.
func (tx *Tx) ReserveStep(parent Attempt, call Intent, key string) (*Ticket, error) {
	return tx.reserve(Attempt{Intent: parent.Intent, Parent: parent.ID, Step: stepPrefix(call) + key})
}

// stepPrefix names a tool call, so that every try at it finds the steps of the earlier ones.
func stepPrefix(call Intent) string {
	if call.Inner != 0 {
		return fmt.Sprintf("%d/%d/%d/", call.Reply, call.Call, call.Inner)
	}
	return fmt.Sprintf("%d/%d/", call.Reply, call.Call)
}

// NextAttempt is the attempt that Reserve will make, less its intent.
func (tx *Tx) NextAttempt() Attempt {
	id, epoch := tx.At.LastAttempt+1, tx.At.Epoch
	return Attempt{ID: id, Name: fmt.Sprintf("%s-%d-%d", tx.id, epoch, id), Epoch: epoch, Time: tx.Now}
}

func (tx *Tx) reserve(of Attempt) (*Ticket, error) {
	attempt := tx.NextAttempt()
	attempt.Intent, attempt.Parent, attempt.Step, attempt.Job, attempt.Call = of.Intent, of.Parent, of.Step, of.Job, of.Call
	ticket := &Ticket{attempt: attempt}
	tx.tickets, tx.newest = append(tx.tickets, ticket), attempt
	return ticket, tx.insertAttempt(attempt)
}

func (tx *Tx) insertAttempt(a Attempt) error {
	tx.At.LastAttempt = max(tx.At.LastAttempt, a.ID)
	charge := jsonOrNull(tx.charge)
	tx.charge = nil
	return tx.db.Exec("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		a.ID, a.Name, a.Epoch, a.Intent, orNull(a.Parent), orNull(a.Step), a.Time, jsonOrNull(a.Job), jsonOrNull(a.Call), charge)
}

// Reserved lists the attempts that this transaction has reserved.
func (tx *Tx) Reserved() []Attempt {
	attempts := make([]Attempt, len(tx.tickets))
	for i, ticket := range tx.tickets {
		attempts[i] = ticket.attempt
	}
	return attempts
}

// OpenAttempts lists the attempts that have no receipt, newest first, so a step comes before its parent.
func (t *Thread) OpenAttempts() ([]Attempt, error) {
	at, err := t.Position()
	if err != nil || at.SettledAttempts == at.LastAttempt {
		return nil, err
	}
	if t.newest.ID == at.LastAttempt && at.isOnlyOpen(t.newest.ID) {
		return []Attempt{t.newest}, nil
	}
	var open []Attempt
	err = t.db.Query(`SELECT id, name, epoch, intent, parent, step, time, job, call FROM attempts
		WHERE id > ? AND NOT EXISTS (SELECT 1 FROM receipts WHERE attempt = id) ORDER BY id DESC`,
		[]any{at.SettledAttempts}, func(row sqlitedb.Row) error {
			var a Attempt
			err := row.Scan(&a.ID, &a.Name, &a.Epoch, &a.Intent, &a.Parent, &a.Step, &a.Time, asJSON(&a.Job), asJSON(&a.Call))
			open = append(open, a)
			return err
		})
	return open, err
}

func (p Position) isOnlyOpen(attempt int64) bool {
	return attempt == p.LastAttempt && p.SettledAttempts == attempt-1
}

// Receipt is what came of an attempt: a model's reply, a tool's report or a job's
// ending, or none of them when the engine knows no more than the outcome.
type Receipt struct {
	Outcome transcript.Outcome `json:"-"`
	Reply   *transcript.Reply  `json:"reply,omitempty"`
	Report  *transcript.Report `json:"report,omitempty"`
	Ending  *JobEnding         `json:"ending,omitempty"`
	Task    *TaskEnding        `json:"task,omitempty"`
	Pack    *PackReply         `json:"-"`
}

// PackReply is what a runtime's receipt brings besides its report. The revision that adopts it holds all of that.
type PackReply struct {
	Name string
	// State is nil if it stays as it is.
	State    []byte
	Continue string
}

// Settle stores an attempt's receipt. adopted is the revision that took it in, or 0.
func (tx *Tx) Settle(attempt int64, receipt Receipt, adopted int64) error {
	if receipt.Report != nil {
		report := *receipt.Report
		report.File, report.Whole, receipt.Report = nil, "", &report
	}
	if adopted != 0 && receipt.Outcome == transcript.OutcomeOK {
		receipt = receipt.withoutContent()
	}
	err := tx.db.Exec("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", attempt, string(receipt.Outcome), tx.Now, orNull(adopted), asJSON(receipt))
	if err != nil {
		return err
	}
	if tx.At.isOnlyOpen(attempt) {
		tx.At.SettledAttempts = attempt
		return nil
	}
	_, err = tx.db.Get(`SELECT coalesce((SELECT id - 1 FROM attempts WHERE id > ?
		AND NOT EXISTS (SELECT 1 FROM receipts WHERE attempt = id) ORDER BY id LIMIT 1), ?)`,
		[]any{tx.At.SettledAttempts, tx.At.LastAttempt}, &tx.At.SettledAttempts)
	return err
}

// withoutContent drops what the adopting revision already holds.
func (r Receipt) withoutContent() Receipt {
	if r.Reply != nil {
		reply := *r.Reply
		reply.Blocks, r.Reply = nil, &reply
	}
	r.Report = nil
	return r
}

// DoneStep returns the report of a step of a tool call, if any try at the call has done it.
func (t *Thread) DoneStep(call Intent, key string) (report *transcript.Report, err error) {
	var receipt Receipt
	_, err = t.db.Get("SELECT body FROM attempts JOIN receipts ON attempt = id WHERE step = ? AND outcome = 'ok'",
		[]any{stepPrefix(call) + key}, asJSON(&receipt))
	return receipt.Report, err
}

// DoneAttempt returns the report in an attempt's receipt, if it has one.
func (t *Thread) DoneAttempt(id int64) (*transcript.Report, error) {
	receipt, err := t.receiptOf(id)
	return receipt.Report, err
}

func (t *Thread) receiptOf(attempt int64) (receipt Receipt, err error) {
	_, err = t.db.Get("SELECT body FROM receipts WHERE attempt = ?", []any{attempt}, asJSON(&receipt))
	return receipt, err
}

// StepsDone counts the steps of a tool call that are known to be done.
func (t *Thread) StepsDone(call Intent) (count int, err error) {
	// '0' follows '/', so the range holds exactly the names with this prefix.
	prefix := stepPrefix(call)
	_, err = t.db.Get("SELECT count(*) FROM attempts JOIN receipts ON attempt = id WHERE step >= ? AND step < ? AND outcome = 'ok'",
		[]any{prefix, prefix[:len(prefix)-1] + "0"}, &count)
	return count, err
}
