package simtest

import "testing"

func TestMovesFailOnBrokenParts(t *testing.T) {
	if testing.Short() {
		t.Skip("It takes several runs.")
	}
	for name, broken := range map[string]moveOptions{"flushes that do nothing": {noFlushes: true}, "calls with no stamp": {unstamped: true}} {
		var err error
		for ; err == nil && broken.seed < 20; broken.seed++ {
			_, err = simulateMoves(t, broken, (*moveRun).wander)
		}
		if err == nil {
			t.Errorf("%s went unnoticed", name)
		}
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
		edit{"../store/ledger_move.go", "var entry Entry", "var entry Entry\nif IF { r.Number++ }"}, miscounted,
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
