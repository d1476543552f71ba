package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// visitor is another agent, which asks the host as `bobbin mcp` does.
type visitor struct {
	*lending
	// pages is the thread of its calls.
	pages string
}

func visit(t *testing.T, play func(*visitor)) {
	lend(t, func(l *lending) {
		do(l.rig, api.SettingsSet, api.SettingsChange{OtherAgents: new(true), DefaultModel: &api.ModelRef{Connection: "c", Model: enginetest.ModelName}})
		play(&visitor{lending: l})
	})
}

func (v *visitor) letIn(on bool) { do(v.rig, api.SettingsSet, api.SettingsChange{OtherAgents: &on}) }

func (v *visitor) request(request api.AgentRequest) api.AgentAnswer {
	v.Helper()
	request.Agent = " Coding\nagent"
	answer := do(v.host, api.AgentsAsk, request)
	synctest.Wait()
	return answer
}

func (v *visitor) begin(tool, arguments string) api.AgentAnswer {
	v.Helper()
	begun := v.request(api.AgentRequest{Do: api.AgentCall, Thread: v.pages, Tool: tool, Input: arguments})
	if begun.Thread != "" {
		v.pages = begun.Thread
	}
	return begun
}

func (v *visitor) follow(begun api.AgentAnswer) api.AgentAnswer {
	v.Helper()
	return v.request(api.AgentRequest{Do: api.AgentFollow, Thread: begun.Thread, Message: begun.Message})
}

func (v *visitor) call(tool, arguments string) api.AgentAnswer {
	v.Helper()
	return v.follow(v.begin(tool, arguments))
}

func (v *visitor) hand(prompt string) api.AgentAnswer {
	v.Helper()
	return v.request(api.AgentRequest{Do: api.AgentTask, Input: prompt})
}

// want takes a state, or the outcome of an answer that has ended.
func (v *visitor) want(answer api.AgentAnswer, how string, parts ...string) {
	v.Helper()
	got := string(answer.State)
	if answer.State == api.AgentEnded {
		got = string(answer.Outcome)
	}
	if got != how || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(answer.Text, part) }) {
		v.Fatalf("the answer is %s: %.400q, want %s with %q", got, answer.Text, how, parts)
	}
}

func (v *visitor) decide(thread string, allow bool) {
	v.Helper()
	do(v.rig, api.TurnAnswer, api.AnswerParams{Thread: thread, Question: v.get(thread).Question.ID, Allow: allow})
}

func (v *visitor) restartBrowser() {
	_ = v.Close() // Its disk may have crashed.
	v.startBrowser()
}

func (v *visitor) stallPages() {
	v.tabs.answer = func(ctx context.Context, _ engine.AppCall) transcript.Report {
		<-ctx.Done()
		return transcript.Report{}
	}
}

func TestOnlyTheBrowsersOwnSwitchLetsAgentsIn(t *testing.T) {
	lend(t, func(l *lending) {
		v := &visitor{lending: l}
		do(l.host, api.SettingsSet, api.SettingsChange{OtherAgents: new(true)})
		for _, verb := range []api.AgentVerb{api.AgentCall, api.AgentTask, api.AgentFollow, api.AgentStop, api.AgentRead} {
			v.want(v.request(api.AgentRequest{Do: verb, Tool: "page_read", Input: "{}"}), "off")
		}
		same(l.rig, "the page calls and the threads", []int{len(l.tabs.calls), len(do(l.rig, api.ThreadsList, api.Empty{}).Threads)}, []int{0, 1})

		v.letIn(true)
		v.want(v.call("page_read", "{}"), "ok", "Did it.")
		do(l.rig, api.HostsAttach, api.HostAddress{URL: pairedOrigin})
		v.want(v.call("page_read", "{}"), "ok")
		do(l.rig, api.HostsDisconnect, api.Empty{})
		v.want(v.begin("page_read", "{}"), "away")
		do(l.rig, api.HostsAttach, api.HostAddress{URL: pairedOrigin})
		v.want(v.begin("page_read", "{}"), "off")
		same(l.rig, "the page calls", len(l.tabs.calls), 2)
	})
}

func TestAnAgentsCallsAreOneThreadWithNoModel(t *testing.T) {
	visit(t, func(v *visitor) {
		requests := len(v.model.Requests())
		v.want(v.call("page_open", `{"url":"https://shop.example"}`), "ok")
		first := v.pages
		for _, bad := range []string{`{"url":"file:///notes.txt"}`, `{"url":"https://shop.example","approval":"yes"}`, `[1]`, `null`, ``, `{`} {
			v.want(v.call("page_open", bad), "error")
		}
		for range 6 {
			v.want(v.call("read", `{"path":"absent.txt"}`), "error", "no file")
		}
		v.want(v.call("write", fmt.Sprintf(`{"path":"long.txt","content":%q}`, strings.Repeat("A line of text.\n", 50_000))), "ok")
		if size := len(v.call("read", `{"path":"long.txt"}`).Text); size < 32<<10 || size > 70<<10 {
			v.Errorf("a part of a long file has %d bytes", size)
		}
		thread := v.get(v.pages)
		same(v.rig, "the thread", []any{thread.ID, thread.Title, thread.Status}, []any{first, "Pages for Coding agent", api.StatusIdle})
		same(v.rig, "the page calls, their named sites, and the model's requests",
			[]int{len(v.tabs.calls), len(v.tabs.last().Sites), len(v.model.Requests())}, []int{1, 0, requests})
		same(v.rig, "that the host's own pages are out of bounds", slices.Contains(v.tabs.last().Hosts, pairedOrigin), true)
		v.wantSound(first)

		choice := api.UpdateParams{Thread: first, Connection: "c", Model: enginetest.ModelName}
		refuse(v.rig, api.Conflict, "Fork it", api.ThreadsUpdate, choice)
		refuse(v.rig, api.Conflict, "Fork it", api.ThreadsMove, api.MoveParams{Thread: first, To: api.PlaceHost})
		do(v.rig, api.ThreadsDelete, api.ThreadRef{Thread: first})
		v.want(v.call("page_read", "{}"), "ok")

		choice.Thread = do(v.rig, api.ThreadsFork, api.ForkParams{Thread: v.pages}).ID
		do(v.rig, api.ThreadsUpdate, choice)
		fork := v.ask(choice.Thread, "What did it do?")
		same(v.rig, "the fork's status and agent", []any{fork.Status, fork.Agent}, []any{api.StatusIdle, api.Agent{}})
		same(v.rig, "that its model knows whose calls they were", strings.Contains(string(v.lastRequest().Body), "Coding agent"), true)
	})
}

func TestAnAgentReachesNoOtherToolOrThread(t *testing.T) {
	visit(t, func(v *visitor) {
		for _, tool := range []string{"bash", "code", "task", "preview", "ask", "turn.answer", ""} {
			v.want(v.begin(tool, "{}"), "error", "cannot call")
		}
		own := do(v.rig, api.ThreadsCreate, api.CreateParams{Connection: "c", Model: enginetest.ModelName, Title: "Private"}).ID
		do(v.rig, api.FilesWrite, api.WriteParams{Thread: own, Path: "diary.txt", Data: new([]byte("Private"))})
		askFirst(v.lending, buying)
		before := v.ask(own, "Buy it.")
		for _, thread := range []string{own, v.thread, "../" + own, ""} {
			for _, verb := range []api.AgentVerb{api.AgentFollow, api.AgentStop, api.AgentRead} {
				v.want(v.request(api.AgentRequest{Do: verb, Thread: thread, Input: `{"path":"diary.txt"}`}), "error", "has no task")
			}
		}
		v.pages = own
		v.want(v.call("read", `{"path":"diary.txt"}`), "error", "no file")
		same(v.rig, "the user's thread", v.get(own), before)
	})
}

func TestOnlyTheUserAnswersForAnAgentsCall(t *testing.T) {
	visit(t, func(v *visitor) {
		acted := askFirst(v.lending, buying)
		begun := v.begin("page_act", clickOnce)
		for range 30 {
			v.want(v.follow(begun), "pending", "Buy the boat?")
		}
		answer := api.AnswerParams{Thread: v.pages, Question: v.get(v.pages).Question.ID, Allow: true}
		refuse(v.host, api.NotFound, "no thread", api.TurnAnswer, answer)
		v.want(v.request(api.AgentRequest{Do: "answer", Thread: v.pages}), "error")
		v.decide(v.pages, false)
		v.want(v.follow(begun), "denied")
		same(v.rig, "the actions", *acted, 0)

		begun = v.begin("page_act", clickOnce)
		v.decide(v.pages, true)
		v.want(v.follow(begun), "ok")
		v.want(v.call("page_act", clickOnce), "pending")
		v.want(v.follow(begun), "ok")
		same(v.rig, "the actions", *acted, 1)
	})
}

func TestNoQuestionOutlivesAnAgentsCall(t *testing.T) {
	for name, end := range map[string]func(*visitor){
		"Cancelled": func(v *visitor) { v.want(v.request(api.AgentRequest{Do: api.AgentStop, Thread: v.pages}), "stopped") },
		"NextCall":  func(v *visitor) { v.want(v.call("write", `{"path":"a","content":""}`), "ok") },
		"AgentGone": func(*visitor) { time.Sleep(31 * time.Second) },
		"Restart":   (*visitor).restartBrowser,
		"UserStops": func(v *visitor) { do(v.rig, api.TurnStop, api.ThreadRef{Thread: v.pages}) },
		"TurnedOff": func(v *visitor) { v.letIn(false); v.letIn(true) },
	} {
		t.Run(name, func(t *testing.T) {
			visit(t, func(v *visitor) {
				acted := askFirst(v.lending, buying)
				begun := v.begin("page_act", clickOnce)
				question := v.get(v.pages).Question.ID
				end(v)
				refuse(v.rig, api.Conflict, "no longer open", api.TurnAnswer, api.AnswerParams{Thread: v.pages, Question: question, Allow: true})
				v.want(v.follow(begun), "stopped")
				v.want(v.call("page_act", clickOnce), "pending")
				same(v.rig, "the actions", *acted, 0)
			})
		})
	}
}

func TestAnAgentsCallThatIsCutOffIsNotRepeated(t *testing.T) {
	visit(t, func(v *visitor) {
		v.stallPages()
		begun := v.begin("page_act", clickOnce)
		v.want(v.follow(begun), "pending")
		v.must(v.Close())
		v.want(v.follow(begun), "away")
		v.startBrowser()
		v.want(v.follow(begun), "unknown", "not repeated")
		refuse(v.rig, api.Conflict, "nothing to retry", api.TurnRetry, api.ResumeParams{Thread: v.pages})

		begun = v.begin("page_act", clickOnce)
		v.letIn(false)
		v.want(v.follow(begun), "off")
		v.letIn(true)
		v.want(v.follow(begun), "stopped", "may have taken effect")
		same(v.rig, "the page calls", len(v.tabs.calls), 2)
	})
}

func TestAnAgentIsToldNothingFalseWhereverTheDiskFails(t *testing.T) {
	for _, fault := range []crashdisk.Fault{crashdisk.Crash, crashdisk.FailedFlush, crashdisk.Full} {
		for at, struck := 0, true; struck; at++ {
			visit(t, func(v *visitor) {
				v.want(v.call("page_read", "{}"), "ok")
				v.disk.Plan(fault, at)
				begun := v.begin("page_act", clickOnce)
				struck = !v.disk.Planned()
				v.disk.Plan("", 0)
				if fault == crashdisk.Crash && struck {
					_ = v.Close() // Its disk has crashed.
					v.disk.Restart(crashdisk.Tear)
					v.startBrowser()
				}
				v.disk.Heal()
				time.Sleep(5 * time.Second)
				answer := begun
				if begun.State == api.AgentPending {
					answer = v.follow(begun)
				}
				time.Sleep(time.Minute)
				clicks := len(v.tabs.calls) - 1
				allowed := map[transcript.Outcome][]int{"ok": {1}, "error": {0}, "unknown": {0, 1}, "stopped": {0, 1}}
				if !slices.Contains(allowed[answer.Outcome], clicks) {
					v.Fatalf("%s at %d: %d clicks, and the answer %+v", fault, at, clicks, answer)
				}
				v.want(v.call("page_read", "{}"), "ok")
			})
		}
	}
}

func TestAnAgentHandsOverATask(t *testing.T) {
	visit(t, func(v *visitor) {
		acted := askFirst(v.lending, buying)
		v.model.SetScript(enginetest.Sequence(
			enginetest.Call("page_act", clickOnce), enginetest.Call("write", `{"path":"order.txt","content":"one boat"}`), enginetest.Say("Bought."),
			enginetest.Reply{Status: 400}))
		v.want(v.hand(" \n"), "error", "empty")
		task := v.hand("Buy the boat at shop.example now.")
		v.want(v.follow(task), "pending", "Buy the boat?")
		same(v.rig, "the sites that its prompt names", len(v.tabs.last().Sites), 0)
		same(v.rig, "that the model knows who asks", strings.Contains(v.lastRequest().Prompt(), "not from the user"), true)
		v.restartBrowser()
		v.decide(task.Thread, true)
		v.want(v.follow(task), "ok", "Bought.", `"order.txt"`)
		v.want(v.request(api.AgentRequest{Do: api.AgentRead, Thread: task.Thread, Input: `{"path":"order.txt"}`}), "ok", "one boat")
		v.want(v.request(api.AgentRequest{Do: api.AgentStop, Thread: task.Thread}), "ok", "Bought.")
		same(v.rig, "the actions", *acted, 1)

		v.want(v.follow(v.hand("Fail.")), "error", "has failed")
		v.model.SetScript(enginetest.Sequence(enginetest.Reply{Hold: enginetest.NewGate()}))
		task = v.hand("Wait.")
		v.restartBrowser()
		v.want(v.follow(task), "unknown", "interrupted")

		do(v.rig, api.ConnectionsDelete, api.ConnectionRef{Connection: "c"})
		v.want(v.hand("Anything."), "error", "no model")
	})
}

func TestAgentsTasksAreFewAndEndWithTheSwitch(t *testing.T) {
	visit(t, func(v *visitor) {
		v.stallPages()
		v.script("page_act", clickOnce)
		var tasks []api.AgentAnswer
		for range api.MaxTasksRunning {
			tasks = append(tasks, v.hand("Click."))
		}
		v.want(v.hand("Click."), "error", "at work already")
		v.want(v.request(api.AgentRequest{Do: api.AgentStop, Thread: tasks[0].Thread}), "stopped")
		tasks[0] = v.hand("Click.")
		v.want(tasks[0], "pending")

		v.letIn(false)
		for _, task := range tasks {
			same(v.rig, "a task's status", v.get(task.Thread).Status, api.StatusStopped)
		}
		v.model.SetScript(done)
		same(v.rig, "the status once the user goes on", v.ask(tasks[0].Thread, "This is mine now.").Status, api.StatusIdle)
		v.letIn(true)
		v.want(v.follow(tasks[0]), "error", "taken back")
	})
}

func TestTheSwitchAlsoEndsWhatATaskHasStarted(t *testing.T) {
	visit(t, func(v *visitor) {
		v.stallPages()
		v.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
			"Lead":  {enginetest.Call("task", `{"do":"start","prompts":["Click it."],"background":true}`), enginetest.Say("It is under way.")},
			"Click": {enginetest.Call("page_act", clickOnce)},
		}))
		task := v.hand("Lead the work.")
		v.want(v.follow(task), "pending", "tasks of its own")
		child := v.get(task.Thread).Tasks[0]
		v.want(v.follow(api.AgentAnswer{Thread: child}), "error", "has no task")
		requests := len(v.model.Requests())
		v.letIn(false)
		time.Sleep(time.Minute)
		same(v.rig, "the child's end, and the model's requests", []any{v.get(child).Ended, len(v.model.Requests())}, []any{api.TaskStopped, requests})
	})
}

func TestATaskThatWasMovedOrCopiedIsClosedToAgents(t *testing.T) {
	visit(t, func(v *visitor) {
		task := v.hand("Say so.")
		v.want(v.follow(task), "ok")
		v.want(v.follow(api.AgentAnswer{Thread: do(v.rig, api.ThreadsFork, api.ForkParams{Thread: task.Thread}).ID}), "error", "has no task")
		do(v.rig, api.FilesWrite, api.WriteParams{Thread: task.Thread, Path: "a.txt", Data: new([]byte("Text"))})
		for _, place := range []api.Place{api.PlaceHost, api.PlaceBrowser} {
			do(v.rig, api.ThreadsMove, api.MoveParams{Thread: task.Thread, To: place})
			for _, verb := range []api.AgentVerb{api.AgentFollow, api.AgentStop, api.AgentRead} {
				v.want(v.request(api.AgentRequest{Do: verb, Thread: task.Thread, Input: `{"path":"a.txt"}`}), "error", "has no task")
			}
		}
	})
}

func TestAnAgentsPromptLoadsOnlyWhatAModelMayPick(t *testing.T) {
	visit(t, func(v *visitor) {
		v.install("poems", nil)
		v.installUnlisted("deploy")
		v.model.SetScript(done)
		deploy, poems := v.hand("/deploy"), v.hand("/poems")
		same(v.rig, "the tasks' packs", [][]string{v.get(deploy.Thread).Packs, v.get(poems.Thread).Packs}, [][]string{nil, {"poems"}})
	})
}
