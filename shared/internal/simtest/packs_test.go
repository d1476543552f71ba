package simtest

import (
	"flag"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"

	"bobbin/shared/internal/port"
)

var packRuns = flag.Int("packs", 10, "how many runs with a pack to simulate")

func simulatePack(t *testing.T, seed uint64, host port.Modules, flushes bool) (counts map[string]int, err error) {
	synctest.Test(t, func(*testing.T) {
		r := newPackRun(seed, host, flushes)
		counts = r.counts
		defer r.kill()
		defer explain(&err, &r.trace)
		r.wander()
	})
	return counts, err
}

func TestRandomPackState(t *testing.T) {
	host := compiledQuickJS(t)
	playSeeds(t, *packRuns, "-packs 1", func(t *testing.T, seed uint64) (map[string]int, error) {
		return simulatePack(t, seed, host, true)
	})
}

func TestPackStateFailsWhenFlushesAreOff(t *testing.T) {
	if _, err := simulatePack(t, 1, compiledQuickJS(t), false); err == nil {
		t.Error("the run passed")
	}
}

// packBugs are each caught by the rule that they break.
var packBugs = map[string]edit{
	notTheLines:       {"../turn/calls.go", "cmp.Or(r.PackStates, state.Packs.States)", "state.Packs.States"},
	"for one message": {"../../engine/effect_pack.go", "Turns < listener.Turns", "Turns <= listener.Turns"},
	"interrupted":     {"../../engine/receipts.go", "err != nil || again", "err != nil || (again && intent.Pack != ``)"},
}

func TestPackStateFailsOnPlantedBugs(t *testing.T) {
	if !*planted {
		t.Skip("It compiles more engines; give -planted.")
	}
	for caughtAs, bug := range packBugs {
		output, _ := exec.CommandContext(t.Context(), buildMutant(t, []edit{bug}), "-test.run", "RandomPackState", "-packs", "100", "-steps", "0").CombinedOutput()
		if !strings.Contains(string(output), caughtAs) {
			t.Errorf("%q is not caught as %q:\n%s", bug.replacement, caughtAs, output)
		}
	}
}
