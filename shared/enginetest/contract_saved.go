package enginetest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
)

var savedChecks = []func(*trial){
	savedScriptRunsWithNoModel, scheduledScriptRunsByItself, runsSayHowTheyEnded, cutOffRunIsNotRepeated, savedScriptOutlivesItsThread,
	runsThatFailAlikeDoNotPauseTheThread,
}

const counting = `const count = Number(await files.read("count").catch(() => 0)) + 1; await files.write("count", String(count));`

// saved is a script under test, in its thread.
type saved struct {
	subject
	script api.ScriptRef
}

// save has a model run a script once, and saves it until the check ends.
func (t *trial) save(kind api.ConnectionKind, source string) saved {
	t.Helper()
	s := t.threadOn(kind, NewModel(Sequence(callCode(source), Say("Done."), Say("I see."))), 0)
	s.ask("Go.")
	ref := api.ScriptRef{Script: do(t, api.ScriptsSave, api.SaveParams{Name: "Script of " + s.id, Thread: s.id}).ID}
	t.Cleanup(func() { _, _ = api.ScriptsDelete.Call(context.Background(), t.session, ref) })
	return saved{s, ref}
}

// awaitRun waits until the run with a number has ended or asks something, which must leave it with that status.
func (s saved) awaitRun(number int64, status api.RunStatus) (run api.ScriptRun) {
	s.t.Helper()
	s.t.eventually("the run to end", func() bool {
		for _, event := range s.t.session.Events() {
			if event.Run != nil && event.Run.Script == s.script.Script && event.Run.Number == number {
				run = *event.Run
			}
		}
		return run.Status != "" && run.Status != api.RunRunning
	})
	same(s.t, "the status of the run that says "+run.Text, run.Status, status)
	same(s.t, "the last run", do(s.t, api.ScriptsGet, s.script).Last, &run)
	return run
}

func (s saved) run(status api.RunStatus) api.ScriptRun {
	s.t.Helper()
	return s.awaitRun(do(s.t, api.ScriptsRun, s.script).Number, status)
}

func savedScriptRunsWithNoModel(t *trial) {
	for _, kind := range []api.ConnectionKind{api.KindAnthropic, api.KindGemini} {
		s := t.save(kind, counting+"return 'now ' + count")
		s.run(api.RunDone)
		run := s.run(api.RunDone)
		same(t, "the result", run.Text, "now 3")
		s.settle(api.StatusIdle)
		s.wantFiles("count", "3")
		s.wantRequests(2)
		same(t, "the run's changes", len(do(t, api.ChangesList, api.ChangesParams{Thread: s.id, Message: run.Message + 2}).Files), 1)

		// Of the runs in a row, the model is sent only the last, also where the thread is read from the disk.
		fork := s.fork()
		s.model.SetScript(echo)
		for _, thread := range []subject{s.subject, fork} {
			thread.ask("And?")
			sent := string(s.lastRequest().Body)
			same(t, "the results that the model is sent", []bool{strings.Contains(sent, "now 1"), strings.Contains(sent, "now 2"), strings.Contains(sent, "now 3")}, []bool{true, false, true})
		}
	}
}

func scheduledScriptRunsByItself(t *trial) {
	s := t.save(api.KindChat, counting)
	s.write("count", "41") // That no model has heard of this change must not keep the run from writing.
	from := time.Now().Add(2 * time.Second).UnixMilli()
	do(t, api.ScriptsSchedule, api.ScheduleParams{Script: s.script.Script, Schedule: &api.Schedule{Every: 60, From: from}})
	same(t, "scheduled", s.awaitRun(1, api.RunDone).Scheduled, true)
	same(t, "the next run", do(t, api.ScriptsGet, s.script).Next, from+time.Hour.Milliseconds())
	s.wantFiles("count", "42")
	s.wantRequests(2)
	same(t, "the next run without a schedule", do(t, api.ScriptsSchedule, api.ScheduleParams{Script: s.script.Script}).Next, 0)
}

func runsSayHowTheyEnded(t *trial) {
	s := t.save(api.KindChat, counting+`if (count == 2) throw new Error("no prices"); if (count > 2) await tools.ask({kind: "confirm", text: "Go on?"})`)
	failed := s.run(api.RunFailed)
	same(t, "the cause in "+failed.Text, strings.Contains(failed.Text, "no prices"), true)
	_, err := api.ScriptsSave.Call(t.Context(), t.session, api.SaveParams{Name: "Broken", Thread: s.id, Message: failed.Message + 2})
	same(t, "saving a script that failed", api.KindOf(err), api.Invalid)
	_, err = api.ScriptsSave.Call(t.Context(), t.session, api.SaveParams{Name: " SCRIPT of\n" + s.id, Thread: s.id})
	same(t, "saving under a name in use", api.KindOf(err), api.Conflict)

	for _, end := range []func(api.Thread){
		func(api.Thread) { do(t, api.TurnStop, s.ref()) },
		func(api.Thread) { do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}) },
		func(at api.Thread) { do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: at.Head}) },
	} {
		s.run(api.RunWaiting)
		_, err = api.ScriptsRun.Call(t.Context(), t.session, s.script)
		same(t, "a second run meanwhile", api.KindOf(err), api.Conflict)
		end(s.get())
		same(t, "the run", do(t, api.ScriptsGet, s.script).Last.Status, api.RunStopped)
	}
	s.run(api.RunWaiting)
	do(t, api.TurnAnswer, api.AnswerParams{Thread: s.id, Question: s.get().Question.ID, Allow: true})
	s.settle(api.StatusIdle)
	same(t, "the run that was allowed", do(t, api.ScriptsGet, s.script).Last.Status, api.RunDone)
	s.wantRequests(2)
	same(t, "the findings", do(t, api.StorageCheck, api.CheckParams{Thread: s.id}).Findings, []api.Finding{})
}

func cutOffRunIsNotRepeated(t *trial) {
	web := t.site()
	s := t.save(api.KindChat, counting+fmt.Sprintf(`await fetch(%q + (count == 2 ? "drop" : count))`, web.grant("", "", "GET").Prefix+"/"))
	s.run(api.RunUnknown)
	_, retryErr := api.TurnRetry.Call(t.Context(), t.session, s.resume())
	_, runErr := api.ScriptsRun.Call(t.Context(), t.session, s.script)
	same(t, "a retry, and another run", []api.ErrorKind{api.KindOf(retryErr), api.KindOf(runErr)}, []api.ErrorKind{api.Conflict, api.Conflict})
	do(t, api.TurnContinue, s.resume())
	s.settle(api.StatusIdle)
	s.run(api.RunDone)
	s.wantRequests(2)
	web.wantSeen("GET /1", "GET /drop", "GET /3")
}

func savedScriptOutlivesItsThread(t *trial) {
	s := t.save(api.KindChat, counting)
	do(t, api.ThreadsDelete, s.ref())
	do(t, api.ScriptsRename, api.RenameScriptParams{Script: s.script.Script, Name: " Compter\r\nles e\u0301te\u0301s "})
	s.id = s.run(api.RunDone).Thread
	same(t, "the new thread's title", s.get().Title, "Compter les étés")
	same(t, "the next run's thread", s.run(api.RunDone).Thread, s.id)
	s.wantFiles("count", "2")
}

func runsThatFailAlikeDoNotPauseTheThread(t *trial) {
	s := t.save(api.KindChat, `if ((await files.list()).length) throw new Error("no prices"); await files.write("once", "")`)
	first := s.run(api.RunFailed).Text
	for range 5 {
		same(t, "a later run's result", s.run(api.RunFailed).Text, first)
		s.settle(api.StatusIdle)
	}
}
