package engine_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

// withScripts starts from a thread whose model runs a script in its next turn.
func withScripts(t *testing.T, source string, play func(*moving)) {
	modules := modulestest.Open(t)
	// QuickJS must not be compiled in virtual time.
	instance, err := modules.Start(t.Context(), engine.Module{HeapBytes: 1 << 24})
	if err != nil {
		t.Fatal(err)
	}
	instance.Close()
	onThread(t, func(m *moving) {
		m.must(m.Close())
		m.must(m.host.Close())
		m.modules, m.host.modules = modules, modules
		m.startHost()
		m.startBrowser()
		m.model.SetScript(enginetest.Sequence(enginetest.Call("code", map[string]string{"source": source}), enginetest.Say("Done."), enginetest.Say("Done.")))
		play(m)
	})
}

const (
	addToTally  = `await files.write("tally", await files.read("tally").catch(() => "") + "|");`
	tallyAndAsk = addToTally + `await tools.ask({kind: "confirm", text: "Again?"});` + addToTally
)

func (r *rig) wantTally(thread, want string) {
	r.Helper()
	same(r, "the tally", string(r.contents(thread)["tally"]), want)
}

func TestAMoveWaitsForAScriptAndItsQuestion(t *testing.T) {
	withScripts(t, tallyAndAsk, func(m *moving) {
		question := m.ask(m.thread, "Count.").Question
		moved := make(chan error)
		go func() {
			_, err := api.ThreadsMove.Call(m.Context(), m, m.to(api.PlaceHost))
			moved <- err
		}()
		time.Sleep(time.Second)
		do(m.rig, api.TurnAnswer, api.AnswerParams{Thread: m.thread, Question: question.ID, Allow: true})
		m.must(<-moved)
		same(m.rig, "the status", m.settled().Status, api.StatusIdle)
		m.host.wantTally(m.thread, "||")
		reply := do(m.host, api.MessagesList, api.MessagesParams{Thread: m.thread, Limit: 3}).Messages[0]
		calls := do(m.rig, api.CodeCalls, api.ScriptCallsParams{Thread: m.thread, Message: reply.ID, Call: reply.Calls()[0].ID}).Calls
		same(m.rig, "the calls that went along", len(calls), 5)
	})
}

func TestAForkDoesNotGoOnWithAScript(t *testing.T) {
	withScripts(t, tallyAndAsk, func(m *moving) {
		m.ask(m.thread, "Count.")
		fork := do(m.rig, api.ThreadsFork, api.ForkParams{Thread: m.thread}).ID
		same(m.rig, "the fork's status", m.ask(fork, "And?").Status, api.StatusIdle)
		m.wantTally(fork, "|")
		same(m.rig, "whether its model is told of the write", strings.Contains(string(m.lastRequest().Body), "2. files.write"), true)
		do(m.rig, api.TurnAnswer, api.AnswerParams{Thread: m.thread, Question: m.get(m.thread).Question.ID, Allow: true})
		m.rest(m.thread)
		m.wantTally(m.thread, "||")
	})
}

func TestACutOffScriptsAccountHasItsTasks(t *testing.T) {
	withScripts(t, "", func(m *moving) {
		m.model.SetScript(enginetest.Sequence(
			enginetest.Call("code", map[string]string{"source": `await tools.task({do: "start", prompts: ["Buy."]})`}),
			enginetest.Call("ask", `{"kind":"confirm","text":"Sure?"}`), enginetest.Say("Done."), enginetest.Say("Done."),
		))
		do(m.rig, api.TurnSend, m.hello())
		synctest.Wait()
		m.must(m.Close())
		m.startBrowser()
		do(m.rig, api.TurnContinue, api.ResumeParams{Thread: m.thread})
		m.rest(m.thread)
		m.wantIn(string(m.lastRequest().Body), "1. task that started [", "may or may not have taken effect")
	})
}
