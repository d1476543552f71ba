package companion_test

import (
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestAMoveEndsOrAwaitsTasks(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	ask(p, api.HostsCopyConnection, api.ConnectionRef{Connection: "c"})
	id := p.newThread()
	ref := api.ThreadRef{Thread: id}
	write := func(path string) enginetest.Reply {
		return enginetest.Call("write", map[string]string{"path": path, "content": path})
	}
	start := func(prompt string) enginetest.Reply {
		return enginetest.Call("task", map[string]any{"do": "start", "prompts": []string{prompt}})
	}
	cut, awaited := enginetest.Say("Never."), enginetest.Say("From B.")
	cut.Hold, awaited.Hold = enginetest.NewGate(), enginetest.NewGate()
	p.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
		"Go": {start("A"), start("B"), enginetest.Say("Done.")},
		"A":  {write("half.txt"), cut},
		"B":  {write("whole.txt"), awaited},
	}))
	ask(p, api.TurnSend, api.SendParams{Thread: id, Text: "Go"})
	<-cut.Hold.Reached()
	first := api.MoveParams{Thread: ask(p, api.ThreadsGet, ref).Tasks[0], To: api.PlaceHost}
	p.same("a task's own move", refusal(p.browser, api.ThreadsMove, first), api.Conflict)
	p.same("the tasks that run", ask(p, api.ThreadsCheckMove, api.MoveParams{Thread: id, To: api.PlaceHost}).Tasks, 1)
	p.move(id, api.PlaceHost)
	<-awaited.Hold.Reached()
	p.same("the task that stayed behind", ask(p, api.ThreadsGet, api.ThreadRef{Thread: first.Thread}).Ended, api.TaskStopped)
	p.same("what is kept aside", len(ask(p, api.AsidesList, ref).Asides), 1)
	second := api.ThreadRef{Thread: ask(p, api.ThreadsGet, ref).Tasks[0]}
	p.eventually("the browser lists the host's task", func() bool {
		return slices.ContainsFunc(ask(p, api.ThreadsList, api.Empty{}).Threads, func(each api.ThreadSummary) bool {
			return each.ID == second.Thread && each.Parent == id && each.Place == api.PlaceHost
		})
	})

	go func() {
		defer awaited.Hold.Open()
		for p.Context().Err() == nil {
			if thread, _ := api.ThreadsGet.Call(p.Context(), p.browser, ref); thread.Moving == api.PlaceBrowser {
				return
			}
		}
	}()
	ask(p, api.ThreadsMove, api.MoveParams{Thread: id, To: api.PlaceBrowser, WaitForJobs: true})
	p.eventually("the turn ends", func() bool { return ask(p, api.ThreadsGet, ref).Status == api.StatusIdle })
	p.same("an awaited task's file", p.read(id, "whole.txt"), "whole.txt")
	heard := p.lastHeard()
	p.same("how often each report came", []int{strings.Count(heard, `("A") was stopped`), strings.Count(heard, "From B.")}, []int{1, 1})
	p.same("the requests of the thread and its tasks", ask(p, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: id}}).Total.Requests, int64(7))

	ask(p, api.ThreadsDelete, ref)
	p.eventually("both sides' tasks are deleted with it", func() bool {
		return len(call(p.host, api.ThreadsList, api.Empty{}).Threads)+len(ask(p, api.ThreadsList, api.Empty{}).Threads) == 0
	})
}

// This is not in the contract, as a browser is slow to make so many threads.
func TestTasksOfOneMessageAreBounded(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	start := func(tasks int) enginetest.Reply {
		return enginetest.Call("task", map[string]any{"do": "start", "prompts": slices.Repeat([]string{"X"}, tasks)})
	}
	rounds := slices.Repeat([]enginetest.Reply{start(api.MaxTasksRunning)}, api.MaxTasksStarted/api.MaxTasksRunning)
	p.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
		"Go": append(rounds, start(1), enginetest.Say("Enough."), start(1), enginetest.Say("Done.")),
		"X":  slices.Repeat([]enginetest.Reply{enginetest.Say("From X.")}, api.MaxTasksStarted+1),
	}))
	id := p.newThread()
	p.say(id, "Go")
	p.say(id, "One more")
	heard := p.lastHeard()
	p.same("the refusals and reports", []int{strings.Count(heard, "at most 32 tasks"), strings.Count(heard, "From X.")}, []int{1, api.MaxTasksStarted + 1})
}

// lastHeard is the text of the model's last request.
func (p *pair) lastHeard() string {
	var heard strings.Builder
	requests := p.model.Requests()
	for _, message := range requests[len(requests)-1].Messages {
		heard.WriteString(message.Text)
	}
	return heard.String()
}
