package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

// news holds the endings of a browser's engine, over its restarts.
type news struct {
	*moving
	mu    sync.Mutex
	heard []string
}

func hearNews(m *moving) *news {
	n := &news{moving: m}
	n.restart()
	return n
}

// restart is as after a kill: what the old engine writes and says as it closes is lost.
func (n *news) restart() {
	left := crashdisk.Holding(n.disk.Files())
	n.must(n.Close())
	n.disk, n.heard = left, nil
	n.open(n.rig, engine.Ports{HTTP: n.moving}, func(event api.Event) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if ending := event.Ending; ending != nil {
			n.heard = append(n.heard, fmt.Sprintf("%s, %s: %s", ending.Title, ending.Status, ending.Text))
		}
	})
}

// want takes the starts of the endings since the last time.
func (n *news) want(starts ...string) {
	n.Helper()
	synctest.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	for at, start := range starts[:min(len(starts), len(n.heard))] {
		if strings.HasPrefix(n.heard[at], start) {
			n.heard[at] = start
		}
	}
	same(n.rig, "the news", n.heard, starts)
	n.heard = nil
}

func neverAnswers(enginetest.Request) enginetest.Reply {
	return enginetest.Reply{Text: []string{"Late."}, Hold: enginetest.NewGate()}
}

func TestATurnsEndIsNewsOnce(t *testing.T) {
	onThread(t, func(m *moving) {
		n := hearNews(m)
		m.model.SetScript(enginetest.Sequence(enginetest.Call("ask", `{"kind":"confirm","text":"Sure?"}`), enginetest.Say("**All**\n`done`.")))
		question := m.ask(m.thread, "Go.").Question
		n.want("Moving, waiting: Sure?")
		do(m.rig, api.TurnAnswer, api.AnswerParams{Thread: m.thread, Question: question.ID, Allow: true})
		n.want("Moving, idle: All done.")

		task, gate := m.startHeldTask()
		n.want("Moving, idle: Done.")
		gate.Open()
		n.want("Moving, idle: Done.")
		same(m.rig, "the task, whose end is no news", m.get(task).Ended, api.TaskDone)

		m.model.SetScript(neverAnswers)
		do(m.rig, api.TurnSend, m.hello())
		n.want()
		n.restart()
		n.want("Moving, interrupted: Bobbin was shut down")
		n.restart()
		do(m.rig, api.ThreadsUpdate, api.UpdateParams{Thread: m.thread, Pinned: new(true)})
		n.want()

		m.model.SetScript(done)
		m.move(api.PlaceHost)
		n.want()
		do(m.rig, api.TurnSend, m.hello())
		n.want("Moving, idle: Done.")
	})
}

func TestARunIsNewsOnceUnlessItWorks(t *testing.T) {
	withScripts(t, `if (await model.ask("Well?") === "No.") throw new Error("Refused")`, func(m *moving) {
		script, n := m.saveTally(), hearNews(m)
		m.model.SetScript(done)
		do(m.rig, api.ScriptsRun, script)
		n.want()

		m.model.SetScript(enginetest.Sequence(enginetest.Say("No.")))
		do(m.rig, api.ScriptsRun, script)
		n.want("Tally, failed: The script ended early")

		m.model.SetScript(neverAnswers)
		do(m.rig, api.ScriptsRun, script)
		n.want()
		n.restart()
		n.want("Tally, unknown: Bobbin was shut down")
	})
}
