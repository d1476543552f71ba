package simtest

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/port"
)

var packRuns = flag.Int("packs", 10, "how many runs with a pack to simulate")

// warmModules compiles QuickJS, which must not happen inside one run's bubble.
func warmModules(t *testing.T) port.Modules {
	host := modulestest.Open(t)
	limits := modules.Limits{Time: 1 << 40, Memory: 128 << 20, Output: 1 << 10}
	if _, err := modules.Once(t.Context(), host, port.SystemClock{}, modules.Program{Script: "String"}, nil, limits); err != nil {
		t.Fatal(err)
	}
	return host
}

func simulatePack(t *testing.T, seed uint64, host port.Modules, flushes bool) (counts map[string]int, err error) {
	synctest.Test(t, func(*testing.T) {
		r := newPackRun(seed, host, flushes)
		counts = r.counts
		defer r.kill()
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case violation:
				err = fmt.Errorf("%w\nafter:\n  %s\nreplay: go test ./shared/internal/simtest -run RandomPackState -packs 1 -seed %d",
					cause.error, strings.Join(r.trace[max(0, len(r.trace)-*traceLines):], "\n  "), seed)
			default:
				panic(cause)
			}
		}()
		r.wander()
	})
	return counts, err
}

func TestRandomPackState(t *testing.T) {
	host, runs := warmModules(t), *packRuns
	if testing.Short() {
		runs = 1
	}
	inParallel(t, runs, func(t *testing.T, run int) (map[string]int, error) {
		return simulatePack(t, *firstSeed+uint64(run), host, true)
	})
}

func TestPackStateFailsWhenFlushesAreOff(t *testing.T) {
	if _, err := simulatePack(t, 1, warmModules(t), false); err == nil {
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
