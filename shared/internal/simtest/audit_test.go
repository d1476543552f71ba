package simtest

import (
	"slices"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

// audit ends a run: with no more faults, it checks all that is too slow to check at each step.
func (s *sim) audit() {
	s.crashed = func() {}
	s.disk.Plan("", 0)
	s.disk.Heal()
	s.pass(10 * time.Second) // Held results are stored.
	rows, ok := s.list()
	if !ok {
		s.failf("the threads cannot be listed")
	}
	effects := s.world.count
	for _, row := range rows {
		t := s.thread(row.ID)
		switch s.look(t); {
		case !t.shown:
			s.failf("%s has not recovered: %w", t.title, t.view.Problem)
		case s.world.count != effects:
			s.failf("%s did not go on until it was read", t.title)
		case row != t.view.ThreadSummary:
			s.failf("the list shows %+v of a thread that is %+v", row, t.view.ThreadSummary)
		}
		s.auditSearch(t)
	}
	if settings := insist(s, api.SettingsGet, api.Empty{}); !settings.PageAct {
		s.failf("%s: the settings are %+v", lost, settings)
	}
	if report := insist(s, api.StorageCheck, api.CheckParams{}); len(report.Findings) > 0 {
		s.failf("the store is damaged: %+v", report.Findings)
	}
	if !s.trusting {
		s.auditLedger()
	}
	s.auditFiles()
}

func (s *sim) auditSearch(t *thread) {
	for _, entry := range slices.Backward(t.line) {
		if entry.Role != model.User {
			continue
		}
		hits := insist(s, api.ThreadsSearch, api.SearchParams{Query: entry.Text, Limit: 200}).Hits
		if !slices.ContainsFunc(hits, func(hit api.SearchHit) bool { return hit.Thread == t.id }) {
			s.failf("a search does not find %s in %s", entry.Text, t.title)
		}
		return
	}
}

// inLedger is what a request's entry may say besides unknown, which is left when a crash takes its outcome.
var inLedger = map[string]transcript.Outcome{
	model.OK: transcript.OutcomeOK, model.Summarised: transcript.OutcomeOK, model.Unknown: transcript.OutcomeStopped,
	model.Error: transcript.OutcomeError, model.Refused: transcript.OutcomeError, model.Overflow: transcript.OutcomeError,
}

// auditLedger allows an entry without a request only as unknown: a crash may have come just before it was sent.
func (s *sim) auditLedger() {
	entries := map[string][]api.LedgerEntry{}
	for page := (api.LedgerPage{More: true}); page.More; {
		params := api.LedgerParams{Limit: 1000}
		if len(page.Entries) > 0 {
			params.Before = page.Entries[len(page.Entries)-1].ID
		}
		page = insist(s, api.SpendList, params)
		for _, entry := range page.Entries {
			entries[entry.Attempt] = append(entries[entry.Attempt], entry)
		}
	}
	for _, request := range s.requests {
		found := entries[request.attempt]
		if len(found) != 1 {
			s.failf("the request of attempt %s has %d entries in the ledger: %+v", request.attempt, len(found), found)
		}
		if entered := found[0].Outcome; entered != transcript.OutcomeUnknown && entered != inLedger[request.outcome] {
			s.failf("a request that ended as %q is in the ledger as %q", request.outcome, entered)
		}
		delete(entries, request.attempt)
	}
	for _, found := range entries {
		if len(found) > 1 || found[0].Outcome != transcript.OutcomeUnknown {
			s.failf("the ledger has a request that no server saw: %+v", found)
		}
		s.counts["unknown ledger entries that no server saw"]++
	}
}

// auditFiles finds what a deleted or unfinished thread, or an upload, has left behind.
func (s *sim) auditFiles() {
	names, err := s.disk.List()
	s.must(err)
	for _, name := range names {
		owned := slices.ContainsFunc(s.threads, func(t *thread) bool { return strings.HasPrefix(name, "thread-"+t.id+".db") })
		if !owned && !strings.HasPrefix(name, "host.db") && !strings.HasPrefix(name, "index.db") {
			s.failf("the file %s belongs to nothing", name)
		}
	}
}

// powerOff loses all that was not flushed, and starts the engine again.
func (s *sim) powerOff() {
	s.loss, s.crashed = func() crashdisk.Loss { return crashdisk.Drop }, func() {}
	s.disk.Plan("", 0)
	s.disk.Crash()
	s.settle()
}
