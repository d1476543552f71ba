package engine_test

import (
	"context"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

const clickCost = 0.03

func paidClick() enginetest.Reply {
	click := enginetest.Call("page_act", clickOnce)
	click.Usage = &transcript.Usage{Input: 5000, Output: 2000}
	return click
}

// paying is scripted with a price, at which a paidClick costs clickCost.
func (r *rig) paying(replies ...enginetest.Reply) string {
	r.Helper()
	thread := r.scripted(replies...)
	price := api.ModelOverride{Price: &api.Price{Rates: api.Rates{Input: 2, Output: 10}}}
	do(r, api.ModelsSet, api.OverrideParams{ModelRef: api.ModelRef{Connection: "model", Model: enginetest.ModelName}, ModelOverride: price})
	return thread
}

func (r *rig) spent() float64 {
	r.Helper()
	return do(r, api.SpendGet, api.SpendParams{}).Total.Cost
}

func TestAKillDuringACallKeepsTheCostOfTheReplyThatMadeIt(t *testing.T) {
	r := openRig(t, nil)
	thread := r.paying(paidClick(), enginetest.Say("Done."))
	var atKill files
	r.pages.during = func() { atKill = r.disk.Files() }
	r.ask(thread, "Click.")
	unbroken := do(r, api.SpendList, api.LedgerParams{}).Entries[1:]
	same(r, "the cost", *unbroken[0].Cost, clickCost)

	r = openRig(t, atKill)
	same(r, "the ledger, before the thread is looked at", do(r, api.SpendList, api.LedgerParams{}).Entries, unbroken)
	same(r, "the status", r.rest(thread).Status, api.StatusInterrupted)
}

// ledgerOnDisk counts the entries that a kill leaves if it also takes the thread's store.
func ledgerOnDisk(t *testing.T, atKill files) int {
	t.Helper()
	maps.DeleteFunc(atKill, func(name string, _ []byte) bool { return strings.HasPrefix(name, "thread-") })
	return len(do(openRig(t, atKill), api.SpendList, api.LedgerParams{}).Entries)
}

func TestQuickStepsShareAFlushOfTheLedgerUnlessThereIsALimit(t *testing.T) {
	for name, c := range map[string]struct {
		pause   time.Duration
		limit   float64
		flushed int
	}{"quick": {0, 0, 1}, "slow": {time.Second, 0, 4}, "limited": {0, 100, 4}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := openRig(t, nil)
				last := enginetest.Say("Done.")
				last.Hold = enginetest.NewGate()
				defer last.Hold.Open()
				thread := r.paying(paidClick(), paidClick(), paidClick(), last)
				do(r, api.SettingsSet, api.SettingsChange{DayLimit: &c.limit})
				r.pages.during = func() { time.Sleep(c.pause) }
				do(r, api.TurnSend, api.SendParams{Thread: thread, Text: "Click."})
				<-last.Hold.Reached()
				atKill := r.disk.Files()
				same(r, "the entries in the host store", ledgerOnDisk(t, maps.Clone(atKill)), c.flushed)

				unbroken := do(r, api.SpendList, api.LedgerParams{}).Entries
				same(r, "the entries", len(unbroken), 4)
				unbroken[0].Outcome = transcript.OutcomeUnknown
				same(r, "the ledger after a kill", do(openRig(t, atKill), api.SpendList, api.LedgerParams{}).Entries, unbroken)
			})
		})
	}
}

func TestACrashAnywhereInADeletionKeepsTheLastCost(t *testing.T) {
	for pass, crashed := 0, true; crashed; pass++ {
		r := openRig(t, nil)
		thread, left := r.paying(paidClick(), enginetest.Say("Done.")), make(chan files)
		r.pages.during = func() {
			r.disk.Plan(crashdisk.Crash, pass)
			_, _ = api.ThreadsDelete.Call(r.Context(), r, api.ThreadRef{Thread: thread})
			crashed = r.disk.Active() == crashdisk.Crash
			left <- r.disk.Flushed("").Files()
		}
		do(r, api.TurnSend, api.SendParams{Thread: thread, Text: "Click."})
		same(r, "the spend", openRig(t, <-left).spent(), clickCost)
	}
}

// unstoppable is a model whose replies arrive whole, even after a Stop.
type unstoppable struct{ *enginetest.Model }

func (u unstoppable) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	return u.Model.Do(context.WithoutCancel(ctx), request)
}

func TestAKillKeepsTheCostOfAReplyThatCameAfterTheNextRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{TB: t, disk: crashdisk.New(0), model: enginetest.NewModel(done)}
		var err error
		r.Engine, err = engine.Open(engine.Ports{Disk: r.disk, HTTP: unstoppable{r.model}, App: &pages{}}, nil)
		r.must(err)
		defer r.Close()
		late, next := paidClick(), enginetest.Say("Done.")
		late.Hold, next.Hold = enginetest.NewGate(), enginetest.NewGate()
		defer next.Hold.Open()
		thread := r.paying(late, next)
		do(r, api.TurnSend, api.SendParams{Thread: thread, Text: "Click."})
		<-late.Hold.Reached()
		do(r, api.TurnStop, api.ThreadRef{Thread: thread})
		do(r, api.TurnSend, api.SendParams{Thread: thread, Text: "Do not."})
		late.Hold.Open()
		synctest.Wait()
		same(r, "the spend", openRig(t, r.disk.Files()).spent(), clickCost)
	})
}
