package engine_test

import (
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func TestAKillDuringACallKeepsTheCostOfTheReplyThatMadeIt(t *testing.T) {
	r := openRig(t, nil)
	click := enginetest.Call("page_act", clickOnce)
	click.Usage = &transcript.Usage{Input: 5000, Output: 2000}
	thread := r.scripted(click, enginetest.Say("Done."))
	price := api.ModelOverride{Price: &api.Price{Rates: api.Rates{Input: 2, Output: 10}}}
	do(r, api.ModelsSet, api.OverrideParams{ModelRef: api.ModelRef{Connection: "model", Model: enginetest.ModelName}, ModelOverride: price})
	var atKill files
	r.pages.during = func() { atKill = r.disk.Files() }
	r.ask(thread, "Click.")
	unbroken := do(r, api.SpendList, api.LedgerParams{}).Entries[1:]
	same(r, "the cost", *unbroken[0].Cost, 0.03)

	r = openRig(t, atKill)
	same(r, "the ledger, before the thread is looked at", do(r, api.SpendList, api.LedgerParams{}).Entries, unbroken)
	same(r, "the status", r.rest(thread).Status, api.StatusInterrupted)
}
