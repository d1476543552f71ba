package store

import (
	"slices"
	"testing"
	"time"

	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// quickSteps is a thread with two paid requests and a third that is reserved. The ledger has flushed only the first entry.
type quickSteps struct {
	*subject
	host     *Host
	hostDisk *crashdisk.Disk
	third    *Entry
}

func newQuickSteps(t *testing.T) *quickSteps {
	q := &quickSteps{subject: newSubject(t), hostDisk: crashdisk.New(1)}
	q.openHost()
	paid := Receipt{Outcome: transcript.OutcomeOK, Reply: &transcript.Reply{Outcome: transcript.OutcomeOK, Usage: &transcript.Usage{Cost: new(0.5)}}}
	for step := range int64(3) {
		q.update(func(tx *Tx) (err error) {
			q.third, err = q.host.Charge(tx, Charge{Time: time.Unix(1, 0)}, nil)
			q.must(err)
			_, err = tx.Reserve(Intent{})
			return err
		})
		if settlement, _ := paid.Settlement(); step < 2 {
			q.host.SettleLater(q.third, settlement)
			q.update(func(tx *Tx) error { return tx.Settle(step+1, paid, 0) })
		}
	}
	return q
}

func (q *quickSteps) openHost() {
	host, err := OpenHost(q.hostDisk, 1)
	q.must(err)
	q.host = host
	q.t.Cleanup(func() { _ = host.Close() })
}

func (q *quickSteps) kill() {
	q.restart(crashdisk.Drop)
	q.hostDisk = crashdisk.Holding(q.hostDisk.Files())
	q.openHost()
}

func (q *quickSteps) wantLedger(want ...transcript.Outcome) {
	q.t.Helper()
	page, err := q.host.Ledger(LedgerFilter{}, 0, 10)
	q.must(err)
	var got []transcript.Outcome
	for _, entry := range slices.Backward(page.Entries) {
		got = append(got, entry.Outcome)
	}
	if !slices.Equal(got, want) {
		q.t.Fatalf("the ledger has %q, want %q", got, want)
	}
}

func TestOnlyAThreadThatWasCutOffMayLackCosts(t *testing.T) {
	q := newQuickSteps(t)
	q.kill()
	if !q.host.MayLackCosts(subjectID) || q.host.MayLackCosts("other") {
		t.Fatal("the thread that was cut off is not told from one with no entries")
	}
	q.must(q.host.Reconcile(q.Thread))
	if q.host.MayLackCosts(subjectID) {
		t.Fatal("costs are lacking after their recovery")
	}
}

func TestARequestThatWasNotSentIsNotRecovered(t *testing.T) {
	q := newQuickSteps(t)
	q.update(func(tx *Tx) error { return tx.Settle(3, Receipt{Outcome: transcript.OutcomeUnsent}, 0) })
	q.kill()
	q.must(q.host.Reconcile(q.Thread))
	q.wantLedger(transcript.OutcomeOK, transcript.OutcomeOK)
}

func TestReopeningAThreadDoesNotReviveARequestThatWasStoppedUnsent(t *testing.T) {
	q := newQuickSteps(t)
	q.update(func(tx *Tx) error { return tx.Settle(3, Receipt{Outcome: transcript.OutcomeStopped}, 0) })
	q.host.SettleLater(q.third, Settlement{Outcome: transcript.OutcomeUnsent})
	q.restart(crashdisk.Keep)
	q.must(q.host.Reconcile(q.Thread))
	q.wantLedger(transcript.OutcomeOK, transcript.OutcomeOK)
}

func TestARecoveryThatFailsHalfwayCanBeRepeated(t *testing.T) {
	q := newQuickSteps(t)
	q.kill()
	q.update(func(tx *Tx) error { return tx.db.Exec("UPDATE attempts SET charge = '?' || charge WHERE id = 3") })
	if q.host.Reconcile(q.Thread) == nil {
		t.Fatal("an entry that cannot be read was passed over")
	}
	q.wantLedger(transcript.OutcomeUnknown)
	q.update(func(tx *Tx) error { return tx.db.Exec("UPDATE attempts SET charge = substr(charge, 2) WHERE id = 3") })
	q.must(q.host.Reconcile(q.Thread))
	q.wantLedger(transcript.OutcomeOK, transcript.OutcomeOK, transcript.OutcomeUnknown)
}
