package simtest

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var planted = flag.Bool("planted", false, "compile an engine with bugs in its moves, each of which the simulator must catch")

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

// moveBugs are all compiled in, and BUG turns one on: it stands for IF in the replacement.
var moveBugs = map[string]struct {
	edit
	caughtAs string
}{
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
	if !*planted {
		t.Skip("It compiles a second engine; give -planted.")
	}
	var edits []edit
	for name, bug := range moveBugs {
		bug.replacement = strings.ReplaceAll(bug.replacement, "IF", `bug("`+name+`")`)
		edits = append(edits, bug.edit)
	}
	for _, file := range []string{"../../engine/announce.go", "../store/salvage.go"} {
		edits = append(edits, edit{file, "\nimport", "\nimport \"os\"\nimport"}, edit{file, "\n// ", "\nfunc bug(name string) bool { return os.Getenv(`BUG`) == name }\n// "})
	}
	mutant := buildMutant(t, edits)
	for name, bug := range moveBugs {
		run := exec.CommandContext(t.Context(), mutant, "-test.run", "EveryStepOfAMove|RandomMoves", "-moves", "300", "-steps", "0")
		run.Env = append(os.Environ(), "BUG="+name)
		if output, _ := run.CombinedOutput(); !strings.Contains(string(output), bug.caughtAs) {
			t.Errorf("an engine that %s is not caught as %q:\n%s", name, bug.caughtAs, output)
		}
	}
}
