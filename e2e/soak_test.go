package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"bobbin/e2e/internal/browser"
)

var soakSteps = flag.Int("soak", 0, "run TestSoak with this many `steps`")

// Each of these is one turn, and checks its result. n is unique to the step.
var soakWork = []func(a *pageAgent, n int){
	func(a *pageAgent, n int) {
		a.call("write", pageArgs{"path": fmt.Sprintf("notes/%d.txt", n%30), "content": fmt.Sprint("Note ", n)}).ok()
	},
	func(a *pageAgent, n int) {
		a.call("bash", pageArgs{"command": fmt.Sprintf("seq %d > count.txt && tail -n 1 count.txt | sed 's/^/last /'", n+1)}).ok(fmt.Sprint("last ", n+1))
	},
	func(a *pageAgent, n int) {
		source := fmt.Sprintf(`await files.write("double.txt", "double " + %d * 2); return await tools.read({ path: "double.txt" })`, n)
		a.call("code", pageArgs{"source": source}).ok(fmt.Sprint("double ", n*2))
	},
	func(a *pageAgent, _ int) {
		a.read(pageArgs{}).ok("Counter")
	},
	func(a *pageAgent, n int) {
		a.act(typeInto(a.read(pageArgs{}).ref("Amount"), fmt.Sprint(n))).ok()
		a.wantInPage(`document.querySelector("input").value`, fmt.Sprint(n))
	},
}

// TestSoak mixes every kind of work over 20 threads, with a panel open, and watches the memory of the whole browser.
func TestSoak(t *testing.T) {
	if *soakSteps == 0 {
		t.Skip("Run it with -soak 2000.")
	}
	const threads, samplesPerTenth = 20, 20
	b := browser.Launch(t, browser.Optimising)
	e := b.Connect()
	b.OpenPanel()
	var agents []*pageAgent
	for range threads {
		a := newPageAgent(t, b, e)
		a.quiet = true
		a.open(`<h1>Counter</h1><label>Amount <input></label>`).ok()
		agents = append(agents, a)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var tenths [10][]float64
	var mostFiles float64
	for n := range *soakSteps {
		if soakWork[random.IntN(len(soakWork))](agents[random.IntN(threads)], n); t.Failed() {
			t.Fatalf("Step %d failed.", n)
		}
		if n%max(1, *soakSteps/len(tenths)/samplesPerTenth) == 0 {
			tenth := n * len(tenths) / *soakSteps
			own, files := b.Memory()
			// Pages of files that the system has dropped must not make up for growth.
			mostFiles = max(mostFiles, files)
			tenths[tenth] = append(tenths[tenth], own+mostFiles)
		}
	}
	var medians []float64
	for _, samples := range tenths {
		medians = append(medians, slices.Sorted(slices.Values(samples))[len(samples)/2])
	}
	growth := medians[9] / medians[1]
	t.Logf("The median MiB in each tenth: %.0f. The last is %.2f times the second.", medians, growth)
	if growth > 1.2 {
		t.Error("The memory grew by more than 20%.")
	}
}
