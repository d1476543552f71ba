package engine_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// saveTally saves the script that the thread's model is about to run.
func (m *moving) saveTally() api.ScriptRef {
	m.ask(m.thread, "Count.")
	return api.ScriptRef{Script: do(m.rig, api.ScriptsSave, api.SaveParams{Name: "Tally", Thread: m.thread}).ID}
}

func (m *moving) runWithoutModel(script api.ScriptRef) {
	m.Helper()
	before := len(m.model.Requests())
	do(m.rig, api.ScriptsRun, script)
	same(m.rig, "the status, and the run's model requests", []any{m.rest(m.thread).Status, len(m.model.Requests()) - before}, []any{api.StatusIdle, 0})
}

// startHeldTask gives the thread a background task, which finishes once the gate opens.
func (m *moving) startHeldTask() (id string, gate *enginetest.Gate) {
	gate = enginetest.NewGate()
	m.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		switch last := request.Last(); {
		case strings.HasPrefix(last.Text, "Delegate."):
			return enginetest.Call("task", `{"do":"start","prompts":["Dig."],"background":true}`)
		case strings.HasPrefix(last.Text, "Dig."):
			reply := enginetest.Say("Dug.")
			reply.Hold = gate
			return reply
		}
		return done(request)
	})
	id = m.ask(m.thread, "Delegate.").Tasks[0]
	synctest.Wait()
	return id, gate
}

func TestAPackCannotMakeARunAskTheModel(t *testing.T) {
	withScripts(t, addToTally, func(m *moving) {
		script := m.saveTally()
		m.model.SetScript(done)
		m.install("nag", runtimeOf(3, `function handle({ state }) { return { state: state + 1, continue: state ? "More." : "" } }`))
		m.ask(m.thread, "/nag")
		m.runWithoutModel(script)
		m.wantTally(m.thread, "||")
	})
}

func TestARunLeavesAReportForTheNextMessage(t *testing.T) {
	withScripts(t, addToTally, func(m *moving) {
		script := m.saveTally()
		task, _ := m.startHeldTask()
		do(m.rig, api.TurnStop, api.ThreadRef{Thread: task})
		synctest.Wait()
		m.runWithoutModel(script)
		m.ask(m.thread, "And?")
		same(m.rig, "the reports", strings.Count(string(m.lastRequest().Body), "was stopped before it finished"), 1)
	})
}

func TestAReportDoesNotRepeatARunThatWasRewound(t *testing.T) {
	withScripts(t, addToTally, func(m *moving) {
		script := m.saveTally()
		_, gate := m.startHeldTask()
		m.runWithoutModel(script)
		note := do(m.rig, api.MessagesList, api.MessagesParams{Thread: m.thread, Limit: 3}).Messages[0]
		do(m.rig, api.ThreadsRewind, api.RewindParams{Thread: m.thread, Revision: note.Revision})
		gate.Open()
		synctest.Wait()
		m.wantIn(string(m.lastRequest().Body), "Dug.")
		m.wantTally(m.thread, "|")
	})
}

func TestAScheduleReportsWhatItMisses(t *testing.T) {
	withScripts(t, addToTally, func(m *moving) {
		script := m.saveTally()
		do(m.rig, api.ScriptsSchedule, api.ScheduleParams{Script: script.Script, Schedule: &api.Schedule{Every: 60}})
		wantLast := func(status api.RunStatus, missed int64, says string) {
			m.Helper()
			synctest.Wait()
			last := do(m.rig, api.ScriptsGet, script).Last
			same(m.rig, "the run that says "+last.Text, []any{last.Status, last.Missed, strings.Contains(last.Text, says)}, []any{status, missed, true})
		}

		m.must(m.Close())
		time.Sleep(3*time.Hour + 30*time.Minute)
		m.startBrowser()
		wantLast(api.RunMissed, 3, "was not running")

		m.move(api.PlaceHost)
		same(m.rig, "the host's scripts", len(do(m.host, api.ScriptsList, api.Empty{}).Scripts), 0)
		time.Sleep(time.Hour)
		wantLast(api.RunMissed, 1, "lives on the host")

		m.move(api.PlaceBrowser)
		time.Sleep(time.Hour)
		wantLast(api.RunDone, 0, "")
		m.wantTally(m.thread, "||")
	})
}
