package store

import (
	"errors"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

func TestAMalformedCostIsRefusedAndNotTakenForDamageToTheLedger(t *testing.T) {
	host, err := OpenHost(crashdisk.Holding(nil), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	sound := SpendRecord{Number: 1, Day: "2026-01-02", LedgerEntry: api.LedgerEntry{Attempt: "a", Time: 1, Outcome: transcript.OutcomeOK, Cost: new(0.5)}}
	spent := func() float64 {
		report, err := host.Spend(LedgerFilter{}, "")
		if err != nil {
			t.Fatal(err)
		}
		return report.Total.Cost
	}
	for name, spoil := range map[string]func(*SpendRecord){
		"a day that names a thread": func(r *SpendRecord) { r.Day = "other" },
		"negative tokens":           func(r *SpendRecord) { r.Usage = &transcript.Usage{Output: -1} },
		"no number":                 func(r *SpendRecord) { r.Number = 0 },
		"a time before 1970":        func(r *SpendRecord) { r.Time = -1 },
		"no outcome":                func(r *SpendRecord) { r.Outcome = "" },
		"an unsent request":         func(r *SpendRecord) { r.Outcome = transcript.OutcomeUnsent },
		"a long name":               func(r *SpendRecord) { r.Model = strings.Repeat("m", api.MaxNameBytes+1) },
	} {
		spoiled := sound
		spoil(&spoiled)
		err := host.AddSpend("thread", []SpendRecord{sound, spoiled})
		if err == nil || !strings.Contains(err.Error(), "malformed") || errors.Is(err, ErrHostDamaged) || spent() != 0 {
			t.Errorf("A cost with %s gave %v, and the ledger has $%g.", name, err, spent())
		}
	}
	if err := host.AddSpend("thread", []SpendRecord{sound}); err != nil || spent() != 0.5 {
		t.Errorf("A sound cost gave %v, and the ledger has $%g.", err, spent())
	}
}
