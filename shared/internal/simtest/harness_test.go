package simtest

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first run; each run takes the next")
	traceLines = flag.Int("steps", 40, "how many steps before a failure to show")
)

// violation is the panic with which a run ends once a rule is broken.
type violation struct{ error }

// explain, when deferred, turns a violation into an error that ends with the steps that led to it.
func explain(err *error, trace *[]string) {
	switch cause := recover().(type) {
	case nil:
	case violation:
		*err = fmt.Errorf("%w\nafter:\n  %s", cause.error, strings.Join((*trace)[max(0, len(*trace)-*traceLines):], "\n  "))
	default:
		panic(cause)
	}
}

// playSeeds plays a run for each seed, or with -short only one. A failure says how to replay it, by the flags that ask for one run.
func playSeeds(t *testing.T, runs int, oneRun string, play func(t *testing.T, seed uint64) (map[string]int, error)) {
	if testing.Short() {
		runs = 1
	}
	test := t.Name()
	inParallel(t, runs, func(t *testing.T, run int) (map[string]int, error) {
		seed := *firstSeed + uint64(run)
		counts, err := play(t, seed)
		if err != nil {
			err = fmt.Errorf("%w\nreplay: go test ./shared/internal/simtest -run %s %s -seed %d", err, test, oneRun, seed)
		}
		return counts, err
	})
}

// inParallel shares runs between the cores until one fails, and logs their counts.
func inParallel(t *testing.T, runs int, play func(t *testing.T, run int) (map[string]int, error)) {
	var next atomic.Int64
	var mu sync.Mutex
	totals := map[string]int{}
	t.Run("core", func(all *testing.T) {
		for range runtime.GOMAXPROCS(0) {
			all.Run("", func(t *testing.T) {
				t.Parallel()
				for run := int(next.Add(1)) - 1; run < runs && !all.Failed(); run = int(next.Add(1)) - 1 {
					counts, err := play(t, run)
					if err != nil {
						t.Fatal(err)
					}
					mu.Lock()
					totals["runs"]++
					for name, count := range counts {
						totals[name] += count
					}
					mu.Unlock()
				}
			})
		}
	})
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		t.Logf("%9d %s", totals[name], name)
	}
}
