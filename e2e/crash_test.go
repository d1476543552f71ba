package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func TestKilledWithARequestOpen(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e, gate := b.Connect(), enginetest.NewGate()
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Reply{Hold: gate}, enginetest.Say("Finished.")))
	thread := startScripted(e, connectScripted(t, e, model))
	awaitSignal(t, "the request", gate.Reached())
	b.Kill()
	b.Start()

	e = b.Connect()
	unknown := e.WaitStatus(thread, api.StatusInterrupted).Unknown
	wantLastText(t, e, thread, "Begin.")
	wantRequests(t, model, 1)
	browser.Call(e, api.TurnRetry, api.ResumeParams{Thread: thread, Attempt: unknown.Attempt})
	e.WaitStatus(thread, api.StatusIdle)
	wantLastText(t, e, thread, "Finished.")
	wantRequests(t, model, 2)
}

const workSteps = 12

// workStep is a turn in which a step that ran twice, or not at all, shows in log.txt.
func workStep(request enginetest.Request) enginetest.Reply {
	step := len(request.Results())
	reply := enginetest.Say("Step ", fmt.Sprint(step), ".")
	switch {
	case step == 0:
		return reply.And("write", map[string]string{"path": "log.txt", "content": "end"})
	case step == workSteps:
		return reply
	case step%3 == 0:
		return reply.And("write", map[string]string{"path": fmt.Sprint(step, ".txt"), "content": strings.Repeat(fmt.Sprintln("row", step), 3000)})
	}
	return reply.And("edit", map[string]string{"path": "log.txt", "old": "end", "new": fmt.Sprint(step, " end")})
}

func TestRandomKills(t *testing.T) {
	t.Parallel()
	const kills = 20
	b := browser.Launch(t)
	e, model := b.Connect(), enginetest.NewModel(workStep)
	connection := connectScripted(t, e, model)
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
	began := time.Now()
	unkilled := e.WaitStatus(startScripted(e, connection), api.StatusIdle).ID
	stepTime, want := time.Since(began)/workSteps, outcomeOf(e, unkilled)

	random, retried := rand.New(rand.NewPCG(3, 2)), 0
	for round := range kills {
		// The first kills of each sort race with turn.send itself.
		step, reached := min(round/2, random.IntN(workSteps-2))-1, make(chan struct{}, workSteps)
		model.SetScript(func(request enginetest.Request) enginetest.Reply {
			if len(request.Results()) == step {
				reached <- struct{}{}
			}
			return workStep(request)
		})
		kill := armKill(b, e, round%2 == 0)
		send, before := api.SendParams{Thread: createScripted(e, connection), Text: "Begin.", RequestID: fmt.Sprint(round)}, len(model.Requests())
		sent := make(chan error, 1)
		go func(e *browser.Engine) {
			_, err := api.TurnSend.Call(context.Background(), e, send)
			sent <- err
		}(e)
		if step >= 0 {
			awaitSignal(t, "the step to kill at", reached)
		}
		time.Sleep(time.Duration(random.Float64() * float64(stepTime)))
		killed := e
		e = kill()

		wantKept(t, e, send.Thread, killed.Events(), <-sent == nil)
		browser.Call(e, api.TurnSend, send)
		retries := finishTurn(t, e, send.Thread, func() { wantRepeats(t, model.Requests()[before:], 0) })
		wantRepeats(t, model.Requests()[before:], retries)
		if got := outcomeOf(e, send.Thread); got != want {
			t.Fatalf("Kill %d ended with\n%s\nwant\n%s", round, got, want)
		}
		retried += retries
	}
	t.Logf("%d of %d kills cut off a model request.", retried, kills)
	if findings := browser.Call(e, api.StorageCheck, api.CheckParams{}).Findings; len(findings) > 0 {
		t.Errorf("storage.check found %v.", findings)
	}
}

// armKill does the slow part first, so that the kill comes when it is asked for. That returns the next engine.
func armKill(b *browser.Browser, e *browser.Engine, whole bool) (kill func() *browser.Engine) {
	if whole {
		return func() *browser.Engine {
			b.Kill()
			b.Start()
			return b.Connect()
		}
	}
	host := b.Attach(b.URL("engine.html"))
	host.Run(`Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
		apply: (post, worker, args) => post.apply(globalThis.lastWorker = worker, args),
	})`)
	stream := e.WaitReady("")
	return func() *browser.Engine {
		host.Run(`lastWorker.terminate()`)
		host.Detach()
		e.WaitReady(stream)
		return e
	}
}

// wantKept checks that a thread still has every message that an event or an answer had promised.
func wantKept(t *testing.T, e *browser.Engine, thread string, events []api.Event, sendAnswered bool) {
	t.Helper()
	messages := browser.Call(e, api.MessagesList, api.MessagesParams{Thread: thread}).Messages
	if sendAnswered && len(messages) == 0 {
		t.Fatal("The message that turn.send acknowledged is gone.")
	}
	for _, event := range events {
		same := func(message transcript.Message) bool {
			return browser.Literal(message) == browser.Literal(event.Message)
		}
		if event.Thread == thread && event.Message != nil && !slices.ContainsFunc(messages, same) {
			t.Fatalf("This message is gone: %s", browser.Literal(event.Message))
		}
	}
}

// finishTurn waits for a thread's turn to end, and returns how often it had to retry.
func finishTurn(t *testing.T, e *browser.Engine, thread string, beforeRetry func()) (retries int) {
	t.Helper()
	var state api.Thread
	browser.Eventually(t, "the thread to rest", func() error {
		if state = browser.Call(e, api.ThreadsGet, api.ThreadRef{Thread: thread}); state.Status == api.StatusRunning {
			return fmt.Errorf("it is at %s", browser.Literal(state))
		}
		return nil
	})
	if state.Status == api.StatusInterrupted {
		beforeRetry()
		browser.Call(e, api.TurnRetry, api.ResumeParams{Thread: thread, Attempt: state.Unknown.Attempt})
		retries++
	}
	e.WaitStatus(thread, api.StatusIdle)
	return retries
}

func wantRepeats(t *testing.T, requests []enginetest.Request, most int) {
	t.Helper()
	steps := map[int]bool{}
	for _, request := range requests {
		steps[len(request.Results())] = true
	}
	if repeats := len(requests) - len(steps); repeats > most {
		t.Fatalf("%d model requests were repeated, after %d retries.", repeats, most)
	}
}

// outcomeOf describes a thread's transcript and files, without ids and times.
func outcomeOf(e *browser.Engine, thread string) string {
	var lines []string
	for _, message := range browser.Call(e, api.MessagesList, api.MessagesParams{Thread: thread}).Messages {
		for _, block := range message.Blocks {
			if block.Call != nil {
				block.Text = fmt.Sprintf("%s %.80s", block.Call.Name, block.Call.Arguments)
			}
			lines = append(lines, fmt.Sprint(message.Role, ": ", block.Text))
		}
	}
	return fmt.Sprintln(strings.Join(lines, "\n"), browser.Call(e, api.FilesList, api.FilesParams{Thread: thread}).Files)
}
