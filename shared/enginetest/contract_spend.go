package enginetest

import (
	"math"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var spendChecks = []func(*trial){
	cachedTokensHaveTheirOwnPrice,
	providersOwnCostIsKept,
	unknownCostIsNotZero,
	threadLimitStopsBeforeTheRequest,
	dayLimitCountsOpenRequests,
	limitNeedsAPrice,
	dayTotalOutlivesItsThreads,
}

// pricedThread is on a model at $2, $10, $0.20 and $2.50 for a million tokens in, out, read and written.
// A request's estimate is then between $0.04 and $0.05.
func pricedThread(t *trial, replies ...Reply) subject {
	t.Helper()
	s := t.thread(replies...)
	s.setPrice(api.Rates{Input: 2, Output: 10, CacheRead: new(0.2), CacheWrite: new(2.5)})
	return s
}

func (s subject) setPrice(rates api.Rates) {
	ref := api.ModelRef{Connection: s.get().Connection, Model: ModelName}
	do(s.t, api.ModelsSet, api.OverrideParams{ModelRef: ref, ModelOverride: api.ModelOverride{Price: &api.Price{Rates: rates}}})
}

func using(usage transcript.Usage, reply Reply) Reply {
	reply.Usage = &usage
	return reply
}

// threeCents is what a reply of a pricedThread uses to cost $0.03.
var threeCents = transcript.Usage{Input: 5000, Output: 2000}

func (s subject) spend() api.Spend {
	return do(s.t, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: s.id}}).Total
}

func (s subject) ledger() []api.LedgerEntry {
	return do(s.t, api.SpendList, api.LedgerParams{SpendFilter: api.SpendFilter{Thread: s.id}}).Entries
}

func (t *trial) today() api.Spend {
	return do(t, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Days: 1}}).Total
}

func (t *trial) wantDollars(what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Fatalf("%s: got $%v, want $%v", what, got, want)
	}
}

func cachedTokensHaveTheirOwnPrice(t *trial) {
	s := pricedThread(t, using(transcript.Usage{Input: 100_000, Output: 1000, CacheRead: 90_000}, Say("Hi.")))
	same(t, "the context used", s.ask("Hello.").ContextUsed, 101_000)
	const cost = 0.02 + 0.01 + 0.018
	same(t, "the total", s.spend(), api.Spend{Requests: 1, Input: 100_000, Output: 1000, CacheRead: 90_000, Cost: cost})
	t.wantDollars("the message's cost", *s.messages()[1].Usage.Cost, cost)
	entry := s.ledger()[0]
	same(t, "the entry", []any{entry.Outcome, entry.Model, entry.Thread, *entry.Cost}, []any{transcript.OutcomeOK, ModelName, s.id, cost})

	byModel := do(t, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: s.id}, By: api.ByModel})
	same(t, "the models", byModel.Groups, []api.SpendGroup{{Spend: s.spend(), Connection: entry.Connection, Model: ModelName}})
	week := do(t, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: s.id, Days: 7}, By: api.ByDay}).Groups
	same(t, "the week", []any{len(week), week[0].Spend, week[5].Cost + week[6].Cost}, []any{7, api.Spend{}, cost})
	refuse(t, api.Invalid, api.SpendGet, api.SpendParams{By: "moon"}, `"moon"`)
	refuse(t, api.Invalid, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Days: 400}}, "366")
}

func providersOwnCostIsKept(t *trial) {
	s := pricedThread(t, using(transcript.Usage{Input: 10, Output: 10, Cost: new(0.5)}, Say("Hi.")))
	s.ask("Hello.")
	t.wantDollars("the cost", s.spend().Cost, 0.5)
}

func unknownCostIsNotZero(t *trial) {
	unpriced := t.thread(Say("Hi."))
	unpriced.ask("Hello.")
	same(t, "with no price", []any{unpriced.spend().Unknown, unpriced.ledger()[0].Cost, unpriced.messages()[1].Usage.Cost}, []any{int64(1), (*float64)(nil), (*float64)(nil)})

	gate := NewGate()
	s := pricedThread(t, Reply{Text: []string{"Half"}, Break: true}, Reply{Status: 400, Error: "no"}, Reply{Text: []string{"Hi."}, NoUsage: true}, heldAt(gate, Say("Never.")))
	s.send("Hello.")
	s.settle(api.StatusInterrupted)
	do(t, api.TurnRetry, s.resume())
	s.settle(api.StatusFailed)
	do(t, api.TurnRetry, s.resume())
	s.settle(api.StatusIdle)
	s.sendUntil("More.", gate)
	same(t, "the open requests", s.spend().Open, 1)
	do(t, api.TurnStop, s.ref())
	t.eventually("the stopped request", func() bool { return s.spend().Open == 0 })

	var outcomes []any
	for _, entry := range s.ledger() {
		outcomes = append(outcomes, string(entry.Outcome), entry.Cost != nil)
	}
	same(t, "each outcome, and whether its cost is known", outcomes, []any{"stopped", false, "ok", false, "error", true, "unknown", false})
	total := s.spend()
	same(t, "the total", []any{total.Requests, total.Unknown, total.Cost, total.Estimated > 0.12}, []any{int64(4), int64(3), 0.0, true})
	older := do(t, api.SpendList, api.LedgerParams{SpendFilter: api.SpendFilter{Thread: s.id}, Before: s.ledger()[0].ID, Limit: 2})
	same(t, "a page", older, api.LedgerPage{Entries: s.ledger()[1:3], More: true})
}

func threadLimitStopsBeforeTheRequest(t *trial) {
	t.change(api.SettingsChange{ThreadLimit: new(0.1)}, api.SettingsChange{ThreadLimit: new(0.0)})
	s := pricedThread(t, using(threeCents, callWrite("a", "A")), using(threeCents, callWrite("b", "B")), using(threeCents, Say("Done.")))
	s.send("Work.")
	stopped := s.settle(api.StatusStopped)
	same(t, "the cause", stopped.Cause, transcript.FailureSpend)
	t.wantText(stopped.Reason, "$0.06", "$0.10")
	s.wantRequests(2)
	same(t, "the entries", len(s.ledger()), 2)

	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, SpendLimit: new(1.0)})
	do(t, api.TurnContinue, s.resume())
	s.settle(api.StatusIdle)
	s.wantFiles("a", "A", "b", "B")
	same(t, "a fork's own limit", do(t, api.ThreadsFork, api.ForkParams{Thread: s.id}).SpendLimit, 0)
	refuse(t, api.Invalid, api.SettingsSet, api.SettingsChange{ThreadLimit: new(-1.0)}, "limit")
}

func dayLimitCountsOpenRequests(t *trial) {
	before, gate := t.today(), NewGate()
	t.change(api.SettingsChange{DayLimit: new(before.Cost + before.Estimated + 0.06)}, api.SettingsChange{DayLimit: new(0.0)})
	first, second := pricedThread(t, heldAt(gate, using(transcript.Usage{Input: 10, Output: 10}, Say("One.")))), pricedThread(t, Say("Two."))
	first.sendUntil("Go.", gate)
	second.send("Go.")
	t.wantText(second.settle(api.StatusStopped).Reason, "daily limit")
	second.wantRequests(0)

	gate.Open()
	first.settle(api.StatusIdle)
	do(t, api.TurnContinue, second.resume())
	second.settle(api.StatusIdle)
}

func limitNeedsAPrice(t *trial) {
	t.change(api.SettingsChange{ThreadLimit: new(0.000001)}, api.SettingsChange{ThreadLimit: new(0.0)})
	s := t.thread(Say("Free."))
	s.send("Hello.")
	t.wantText(s.settle(api.StatusStopped).Reason, "does not know the price of "+ModelName)
	s.setPrice(api.Rates{})
	do(t, api.TurnContinue, s.resume())
	s.settle(api.StatusIdle)
	s.wantLine("user: Hello.", "assistant: Free.")
}

func dayTotalOutlivesItsThreads(t *trial) {
	s := pricedThread(t, using(threeCents, Say("Hi.")))
	s.ask("Hello.")
	before := t.today()
	do(t, api.ThreadsFork, api.ForkParams{Thread: s.id})
	s.throughBundle()
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: 1})
	do(t, api.ThreadsDelete, s.ref())
	same(t, "the day's total", t.today(), before)
	t.wantDollars("the deleted thread's total", s.spend().Cost, 0.03)
}
