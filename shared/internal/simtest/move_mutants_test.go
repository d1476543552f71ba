package simtest

import (
	"strings"
	"testing"

	"bobbin/shared/api"
)

func TestMovesFailWithoutFlushes(t *testing.T) {
	if testing.Short() {
		t.Skip("It takes several runs.")
	}
	for seed := range uint64(20) {
		if _, err := simulateMoves(t, moveOptions{seed: seed, noFlushes: true}, (*moveRun).wander); err != nil {
			return
		}
	}
	t.Error("flushes that do nothing went unnoticed")
}

// A random run too seldom repeats a call that only its stamp protects, so this one repeats every send.
func TestMovesFailWithoutStamps(t *testing.T) {
	sendTwice := func(r *moveRun) {
		need(r, r.browser, api.ThreadsMove, api.MoveParams{Thread: r.thread, To: api.PlaceHost})
		for range 2 {
			r.send(r.browser, "spawn")
			for p := r.net.take(&r.net.moving, 0); p != nil; p = r.net.take(&r.net.moving, 0) {
				if p.response == nil && p.method == api.TurnSend.Name {
					r.duplicate(p)
				} else {
					r.deliver(p)
				}
			}
		}
	}
	if _, err := simulateMoves(t, moveOptions{}, sendTwice); err != nil {
		t.Errorf("with stamps: %v", err)
	}
	if _, err := simulateMoves(t, moveOptions{unstamped: true}, sendTwice); err == nil || !strings.Contains(err.Error(), lostWrite) {
		t.Errorf("without stamps: %v", err)
	}
}

var moveBugs = map[string]plantedBug{
	"activates before the seal": {
		edit{"../../engine/move_settle.go", "_, err = api.MovesSeal.Call(ctx, l, peerRef(move))", "if !IF { _, err = api.MovesSeal.Call(ctx, l, peerRef(move)) }"}, twoLiveCopies,
	},
	"revives a sealed copy unasked": {
		edit{"../../engine/move_settle.go", "if isRefusal(err) {", "if IF && remote.IsOutage(err) { verdict.Outcome, err = api.MoveGivenUp, nil }\nif isRefusal(err) {"}, twoLiveCopies,
	},
	"takes writes while frozen": {
		edit{"../../engine/change.go", "checkHere(c.At.Info.Departure); err != nil", "checkHere(c.At.Info.Departure); err != nil && !IF"}, lostWrite,
	},
	"freezes for a move that is over": {
		edit{"../../engine/move_source.go", `case move.Outcome != "":`, `case move.Outcome != "" && !IF:`}, "the browser lists",
	},
	"never gives the source the verdict": {
		edit{"../../engine/move_settle.go", "if move.Told {", "if move.Told || (IF && !move.Leaving) {"}, "the browser lists",
	},
	"drops the request ids": {
		edit{"../store/move.go", "_, err := r.NoteRequest(id)", "if IF { return nil }\n_, err := r.NoteRequest(id)"}, lostWrite,
	},
	"enters a cost again": {
		edit{"../store/ledger_move.go", "if !api.IsBelow(r.Thread, thread)", "if IF { r.Number++ }\nif !api.IsBelow(r.Thread, thread)"}, miscounted,
	},
	"starts the epochs again": {
		edit{"../store/move.go", "r.At.Epoch, r.At.LastQueued =", "if IF { m.Epoch = 0 }\nr.At.Epoch, r.At.LastQueued ="}, "has the epoch",
	},
	"leaves the turn at rest": {
		edit{"../store/move.go", "if !m.Running {", "if !m.Running || IF {"}, "the turn did not go on",
	},
}

func TestMovesFailOnPlantedBugs(t *testing.T) {
	catchPlanted(t, moveBugs, "-test.run", "EveryStepOfAMove|RandomMoves", "-moves", "300")
}
