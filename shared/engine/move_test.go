package engine_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/store"
)

func TestAMoveIsCheckedFirst(t *testing.T) {
	onThread(t, func(m *moving) {
		refuse(m.rig, api.Invalid, "host or browser", api.ThreadsMove, m.to("cloud"))
		refuse(m.rig, api.NotFound, "absent", api.ThreadsMove, api.MoveParams{Thread: "absent", To: api.PlaceHost})
		refuse(m.rig, api.Conflict, "already lives there", api.ThreadsCheckMove, m.to(api.PlaceBrowser))
		elsewhere := storyConnection
		elsewhere.BaseURL = "https://elsewhere.example/v1"
		do(m.host, api.ConnectionsPut, elsewhere)
		refuse(m.rig, api.Conflict, "elsewhere.example", api.ThreadsMove, m.to(api.PlaceHost))
		do(m.host, api.ConnectionsPut, storyConnection)
		m.move(api.PlaceHost)
		m.move(api.PlaceHost)

		m.room.Store(1000)
		do(m.rig, api.ConnectionsDelete, api.ConnectionRef{Connection: storyConnection.ID})
		same(m.rig, "the obstacles", m.obstacles(api.PlaceBrowser), []api.ObstacleKind{api.ObstacleConnection, api.ObstacleRoom})
		m.wire.lie(`"bytes":`, `"bytes":100000`)
		refuse(m.rig, api.Limit, "1 GB", api.ThreadsMove, m.to(api.PlaceBrowser))
		same(m.rig, "the thread after that", m.send(m.rig, "Still there?").Status, api.StatusIdle)
	})
}

func TestAMoveNeverRaisesALimit(t *testing.T) {
	onThread(t, func(m *moving) {
		limitAfter := func(to api.Place) float64 { return do(m.rig, api.ThreadsMove, m.to(to)).SpendLimit }
		do(m.host, api.SettingsSet, api.SettingsChange{ThreadLimit: new(10.0)})
		do(m.rig, api.ThreadsUpdate, api.UpdateParams{Thread: m.thread, SpendLimit: new(50.0)})
		same(m.rig, "its own limit, above the host's", []float64{limitAfter(api.PlaceHost), limitAfter(api.PlaceBrowser)}, []float64{0, 50})

		do(m.rig, api.SettingsSet, api.SettingsChange{ThreadLimit: new(2.0)})
		do(m.rig, api.ThreadsUpdate, api.UpdateParams{Thread: m.thread, SpendLimit: new(0.0)})
		same(m.rig, "the browser's limit on the host", limitAfter(api.PlaceHost), 2)
		do(m.host, api.ThreadsUpdate, api.UpdateParams{Thread: m.thread, SpendLimit: new(999.0)})
		same(m.rig, "a limit that the host has raised", limitAfter(api.PlaceBrowser), 0)
	})
}

func TestAMoveCanBeCancelledWhileItWaits(t *testing.T) {
	onThread(t, func(m *moving) {
		for _, to := range []api.Place{api.PlaceHost, api.PlaceBrowser} {
			held := enginetest.Call("write", `{"path":"a","content":"a"}`)
			held.Hold = enginetest.NewGate()
			m.model.SetScript(enginetest.Sequence(held, enginetest.Say("Done.")))
			do(m.rig, api.TurnSend, m.hello())
			failed := make(chan error)
			go func() {
				_, err := api.ThreadsMove.Call(m.Context(), m, m.to(to))
				failed <- err
			}()
			time.Sleep(20 * time.Second)
			same(m.rig, "the move", []any{m.get(m.thread).Moving, do(m.rig, api.HostsGet, api.Empty{}).Moves[0].Step}, []any{to, api.MoveWaiting})
			refuse(m.rig, api.Conflict, "already moving", api.ThreadsMove, m.to(to))
			refuse(m.rig, api.Conflict, "is moving", api.ThreadsDelete, api.ThreadRef{Thread: m.thread})
			do(m.rig, api.ThreadsCancelMove, api.ThreadRef{Thread: m.thread})
			same(m.rig, "the move's error", api.KindOf(<-failed), api.Conflict)
			held.Hold.Open()
			after := m.rest(m.thread)
			same(m.rig, "the thread", []any{after.Status, after.Moving, after.Place == to}, []any{api.StatusIdle, api.Place(""), false})
			m.move(to)
		}
	})
}

func TestAHostThawsAThreadWhoseBrowserIsGone(t *testing.T) {
	onThread(t, func(m *moving) {
		m.move(api.PlaceHost)
		m.cutOff(api.PlaceBrowser, api.MovesExport.Name, "rolled back")
		refuse(m.host, api.Conflict, "is moving", api.TurnSend, m.hello())
		time.Sleep(11 * time.Minute)
		same(m.rig, "the thread on the host", m.send(m.host, "Thawed?").Status, api.StatusIdle)
	})
}

func TestAStagedCopyIsGivenUpAfterADay(t *testing.T) {
	onThread(t, func(m *moving) {
		m.cutOff(api.PlaceHost, api.MovesActivate.Name, "by itself")
		m.must(m.Close())
		time.Sleep(25 * time.Hour)
		for name := range m.host.disk.Files() {
			same(m.rig, "whether "+name+" is a copy", strings.HasPrefix(name, "move-"), false)
		}
		m.startBrowser()
		refuse(m.rig, api.Conflict, "is moving", api.TurnSend, m.hello())
		m.away.Store(false)
		time.Sleep(time.Minute)
		same(m.rig, "the thread's place", m.ask(m.thread, "Revived?").Place, "")
	})
}

func TestOnlyItsOwnDestinationRevivesASealedCopy(t *testing.T) {
	onThread(t, func(m *moving) {
		m.cutOff(api.PlaceHost, api.MovesActivate.Name, "by itself")
		first := m.host.closed()
		m.host.disk = crashdisk.New(3)
		m.startHost()
		m.away.Store(false)
		m.pair()
		time.Sleep(time.Hour)
		same(m.rig, "the status beside another host", m.get(m.thread).Status, api.StatusMoved)
		refuse(m.rig, api.Unavailable, "fork", api.ThreadsMove, m.to(api.PlaceHost))
		forked := do(m.rig, api.ThreadsFork, api.ForkParams{Thread: m.thread})
		same(m.rig, "the fork", m.line(m.ask(forked.ID, "After.").ID), []string{"user: Before.", "assistant: Done.", "user: After.", "assistant: Done."})

		m.must(m.host.Close())
		m.host.disk = crashdisk.Holding(first)
		m.startHost()
		m.pair()
		time.Sleep(time.Minute)
		same(m.rig, "the place beside its own host", m.get(m.thread).Place, api.PlaceHost)
	})
}

func TestALostHostStoreRevivesNoSealedCopy(t *testing.T) {
	onThread(t, func(m *moving) {
		lose := func(side *rig, start func()) {
			stored := side.closed()
			delete(stored, store.HostFile)
			side.disk = crashdisk.Holding(stored)
			start()
			do(side, api.ConnectionsPut, storyConnection)
		}
		m.move(api.PlaceHost)
		lose(m.rig, m.startBrowser)
		refuse(m.rig, api.Conflict, "sealed copy", api.TurnSend, m.hello())
		m.pair()
		same(m.rig, "the place once it is paired again", m.get(m.thread).Place, api.PlaceHost)

		m.cutOff(api.PlaceBrowser, api.MovesExport.Name, "rolled back")
		lose(m.host, m.startHost)
		m.host.get(m.thread)
		synctest.Wait()
		same(m.rig, "a thread that was only frozen", m.send(m.host, "Thawed?").Status, api.StatusIdle)
	})
}

func TestAHostThatFallsSilentHoldsNothingUp(t *testing.T) {
	onThread(t, func(m *moving) {
		m.move(api.PlaceHost)
		m.ask(m.thread, "Afterwards.")
		same(m.rig, "the hits on the host", len(do(m.rig, api.ThreadsSearch, api.SearchParams{Query: "afterwards"}).Hits), 1)
		m.silent = true
		m.away.Store(true)
		for _, patience := range []time.Duration{10 * time.Second, 2 * time.Second} {
			began := time.Now()
			refuse(m.rig, api.Unavailable, "bobbin serve", api.TurnSend, m.hello())
			same(m.rig, "whether the refusal is quick", time.Since(began) <= patience, true)
		}
		m.must(m.Close())
		m.startBrowser()
		time.Sleep(10 * time.Second)
		began, listed := time.Now(), m.titled("Moving")
		same(m.rig, "the list", []any{listed.Place, listed.Status, listed.Problem.Kind, time.Since(began)}, []any{api.PlaceHost, api.StatusIdle, api.Unavailable, time.Duration(0)})
		forked := do(m.rig, api.ThreadsFork, api.ForkParams{Thread: m.thread, Sealed: true, Title: "Fork"})
		same(m.rig, "the sealed copy's fork", m.line(forked.ID), []string{"user: Before.", "assistant: Done."})

		do(m.rig, api.HostsDisconnect, api.Empty{})
		same(m.rig, "the status with no host", m.titled("Moving").Status, api.StatusMoved)
		do(m.rig, api.ThreadsDelete, api.ThreadRef{Thread: m.thread})
		m.away.Store(false)
		m.pair()
		same(m.rig, "the line once the host is back", len(m.line(m.thread)), 4)
	})
}

func TestAStageTakesOnlyItsOwnMovesBundle(t *testing.T) {
	onThread(t, func(m *moving) {
		exported, _, err := m.export(m.thread, api.FormatBundle)
		m.must(err)
		ref := api.MoveRef{Thread: m.thread, Move: "one", Store: do(m.host, api.MetaGet, api.Empty{}).Store}
		refuse(m.host, api.Conflict, "not this move's", api.MovesStage, api.StageParams{MoveRef: ref, Transfer: m.host.upload(exported).Transfer})
		refuse(m.host, api.Conflict, "no checked copy", api.MovesActivate, ref)
		refuse(m.host, api.Invalid, "id", api.MovesGiveUp, api.MoveRef{Thread: m.thread, Move: "../one", Store: ref.Store})
		refuse(m.host, api.Forbidden, "another store", api.MovesGiveUp, api.MoveRef{Thread: m.thread, Move: "one", Store: "other"})
		do(m.host, api.MovesGiveUp, ref)
		same(m.rig, "the verdict from then on", do(m.host, api.MovesActivate, ref).Outcome, api.MoveGivenUp)
	})
}
