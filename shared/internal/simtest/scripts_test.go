package simtest

import (
	"flag"
	"fmt"
	"testing"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/engine"
)

var scriptCrashes = flag.Int("script-crashes", 60, "how many random crashes to simulate among scripts")

// compiledQuickJS has compiled it already, which must not happen inside one run's bubble.
func compiledQuickJS(t *testing.T) engine.Modules {
	t.Helper()
	host := modulestest.Open(t)
	instance, err := host.Start(t.Context(), engine.Module{HeapBytes: 1 << 24})
	if err != nil {
		t.Fatal(err)
	}
	instance.Close()
	return host
}

func TestRandomScripts(t *testing.T) {
	runs, scenario := (*scriptCrashes+crashesInRun-1)/crashesInRun, wanderThroughScripts(compiledQuickJS(t))
	if testing.Short() {
		runs = 1
	}
	inParallel(t, runs, func(t *testing.T, run int) (map[string]int, error) {
		seed := *firstSeed + uint64(run)
		s, err := simulate(t, options{seed: seed}, scenario)
		if err != nil {
			err = fmt.Errorf("%w\nreplay: go test ./shared/internal/simtest -run RandomScripts -script-crashes 1 -seed %d", err, seed)
		}
		return s.counts, err
	})
}

var scriptBugs = map[string]plantedBug{
	"runs a cut-off script again on Retry": {
		edit{"../turn/control.go", "if d.State.Status == Interrupted && d.State.InScript() {", "if IF { d.State.Script = Script{} }\nif d.State.Status == Interrupted && d.State.InScript() {"}, scriptTwice,
	},
	"sends a call again whose outcome is unknown": {
		edit{"../turn/calls.go", "case state.InScript():", "case IF && state.InScript() && outcome == transcript.OutcomeUnknown:\nstate.Issued = state.Answered\ncase state.InScript():"}, nestedTwice,
	},
	"repeats the steps before a question": {
		edit{"../store/attempts.go", "func (t *Thread) DoneStep(call Intent, key string) (report *transcript.Report, err error) {",
			"func (t *Thread) DoneStep(call Intent, key string) (report *transcript.Report, err error) {\nif IF { return nil, nil }"}, nestedTwice,
	},
	"answers a call with another's steps": {
		edit{"../store/attempts.go", "if call.Inner != 0 {", "if call.Inner != 0 && !IF {"}, falseAccount,
	},
	"goes on after an unknown outcome": {
		edit{"../../engine/drive.go", `case barred != "" &&`, `case (barred != transcript.OutcomeUnknown || !IF) && barred != "" &&`}, afterTheEnd,
	},
	"goes on after a refusal": {
		edit{"../turn/script.go", "if !state.Question.WantsAnswer() {", "if !state.Question.WantsAnswer() && !IF {"}, afterTheEnd,
	},
	"takes a refusal for leave": {
		edit{"../turn/control.go", "case a.Allow:", "case a.Allow || IF:"}, afterTheEnd,
	},
	"calls a script a success that caught an unknown outcome": {
		edit{"../../engine/script.go", "case barred == transcript.OutcomeUnknown:", "case barred == transcript.OutcomeUnknown && !IF:"}, falseAccount,
	},
	"leaves the call in flight out of the account": {
		edit{"../store/scripts.go", "if report := receipt.Report; report != nil {", "if IF && receipt.Report == nil { return nil }\nif report := receipt.Report; report != nil {"}, falseAccount,
	},
	"keeps no record of file calls": {
		edit{"../store/scripts.go", "next, inner := tx.NextAttempt()", "if IF { return nil }\nnext, inner := tx.NextAttempt()"}, falseAccount,
	},
}

func TestScriptsFailOnPlantedBugs(t *testing.T) {
	catchPlanted(t, scriptBugs, "-test.run", "RandomScripts", "-script-crashes", "2000")
}
