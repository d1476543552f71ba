package simtest

import (
	"flag"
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

func TestRandomScripts(t *testing.T)   { playScripts(t, wanderThroughScripts(compiledQuickJS(t))) }
func TestRandomSavedRuns(t *testing.T) { playScripts(t, wanderThroughRuns(compiledQuickJS(t))) }

func playScripts(t *testing.T, scenario func(*sim)) {
	playCrashes(t, *scriptCrashes, "-script-crashes 1", scenario)
}

var scriptBugs = map[string]plantedBug{
	"runs a cut-off script again on Retry": {
		edit{"../turn/control.go", "if d.State.Status == Interrupted && d.State.InScript() {", "if IF { d.State.Script = Script{} }\nif d.State.Status == Interrupted && d.State.InScript() {"}, nestedTwice,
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
	catchPlanted(t, scriptBugs, "-test.run", "RandomScripts", "-script-crashes", "600")
}

var savedBugs = map[string]plantedBug{
	"does not use up a time of the schedule": {
		edit{"../../engine/saved_run.go", "script.Slot, how = s.plan(script).After(script.Slot), ", "if !IF { script.Slot = s.plan(script).After(script.Slot) }\nhow = "}, slotTwice,
	},
	"keeps no record of a run": {
		edit{"../../engine/saved_run.go", "s.followed.Store(script.Thread, true)", "if IF { return nil }\ns.followed.Store(script.Thread, true)"}, unrecorded,
	},
	"calls a run done that never began": {
		edit{"../../engine/saved_run.go", "if note.Run == nil || ", "if IF && note.Run == nil { run.Status = api.RunDone; return run, nil }\nif note.Run == nil || "}, falseStatus,
	},
	"calls a cut-off run done": {
		edit{"../../engine/saved_run.go", "case state.Status == turn.Interrupted:", "case IF && state.Status == turn.Interrupted:\nrun.Status = api.RunDone\ncase state.Status == turn.Interrupted:"}, falseStatus,
	},
	"reports many missed runs as one": {
		edit{"../../engine/saved_schedule.go", "run := newRun(*script, api.RunMissed", "if IF { count = 1 }\nrun := newRun(*script, api.RunMissed"}, unreported,
	},
	"repeats a cut-off run on Retry": {scriptBugs["runs a cut-off script again on Retry"].edit, runTwice},
}

func TestSavedRunsFailOnPlantedBugs(t *testing.T) {
	catchPlanted(t, savedBugs, "-test.run", "RandomSavedRuns", "-script-crashes", "600")
}
