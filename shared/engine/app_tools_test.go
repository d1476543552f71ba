package engine_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// shop is an app with the tool "order". What it records outlives its engines.
type shop struct {
	*rig
	thread string

	mu         sync.Mutex
	ran, asked []engine.ToolCall
	// While these are set, a call or a question lasts until it is cancelled.
	holdsRun, holdsAnswer bool
	// answer, if set, is given in place of the truth.
	answer transcript.Outcome
}

const orderSchema = `{"type":"object","properties":{"item":{"type":"string"}}}`

func openShop(t *testing.T, modules engine.Modules, first enginetest.Reply) *shop {
	s := &shop{rig: &rig{TB: t, modules: modules, disk: crashdisk.New(1)}}
	s.model = enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if len(request.Messages) == 1 {
			return first
		}
		return done(request)
	})
	s.open()
	do(s.rig, api.ConnectionsPut, storyConnection)
	s.thread = do(s.rig, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: storyModel.Model, Title: "Shop"}).ID
	return s
}

func (s *shop) open() {
	tool := engine.Tool{Name: "order", Description: "Orders.", Schema: json.RawMessage(orderSchema), Run: s.run, Recover: s.recall}
	opened, err := engine.Open(engine.Ports{Disk: s.disk, HTTP: s.model, Modules: s.modules, Tools: []engine.Tool{tool}}, nil)
	s.must(err)
	s.Engine = opened
	s.Cleanup(func() { _ = opened.Close() }) // Its disk may have crashed.
}

func (s *shop) run(ctx context.Context, call engine.ToolCall) transcript.Report {
	s.mu.Lock()
	s.ran = append(s.ran, call)
	holds := s.holdsRun
	if s.mu.Unlock(); holds {
		<-ctx.Done()
		return transcript.Reportf(transcript.OutcomeError, "Cancelled.")
	}
	return transcript.Reportf(transcript.OutcomeOK, "Ordered.")
}

func (s *shop) recall(ctx context.Context, call engine.ToolCall) transcript.Report {
	s.mu.Lock()
	s.asked = append(s.asked, call)
	holds, answer, ran := s.holdsAnswer, s.answer, slices.ContainsFunc(s.ran, func(other engine.ToolCall) bool { return other.ID == call.ID })
	switch s.mu.Unlock(); {
	case holds:
		<-ctx.Done()
	case answer != "":
		return transcript.Reportf(answer, "So says the app.")
	case ran:
		return transcript.Reportf(transcript.OutcomeOK, "Found.")
	}
	return transcript.Report{Outcome: transcript.OutcomeUnsent}
}

func (s *shop) await(calls *[]engine.ToolCall, count int) {
	s.Helper()
	s.eventually("the app to be called", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(*calls) == count
	})
}

func (s *shop) crash(loss crashdisk.Loss) {
	s.disk.Crash()
	_ = s.Close()
	s.disk.Restart(loss)
}

func (s *shop) cutOffACall() {
	s.holdsRun = true
	do(s.rig, api.TurnSend, api.SendParams{Thread: s.thread, Text: "Go."})
	s.await(&s.ran, 1)
	s.crash(crashdisk.Drop)
	s.holdsRun = false
}

func (s *shop) told() string {
	requests := s.model.Requests()
	return strings.Join(requests[len(requests)-1].Results(), "|")
}

var orderTea = enginetest.Call("order", `{"item":"tea"}`)

func TestAppToolIsOfferedAndCalled(t *testing.T) {
	s := openShop(t, nil, orderTea.And("order", `[]`).And("order", `{"item":"tea"}`))
	do(s.rig, api.ThreadsUpdate, api.UpdateParams{Thread: s.thread, ContextTokens: new(int64(4096))})
	s.ask(s.thread, "Go.")
	offered := s.model.Requests()[0].Tools
	same(s.rig, "a small model's last tool", offered[len(offered)-1], transcript.ToolSpec{Name: "order", Description: "Orders.", Schema: orderSchema})
	same(s.rig, "the results", s.told(), "Ordered.|error: The arguments must be one JSON object|Ordered.")
	same(s.rig, "the call", []any{s.ran[0].Thread, string(s.ran[0].Args), s.ran[0].ID != s.ran[1].ID}, []any{s.thread, `{"item":"tea"}`, true})
}

func TestAppToolThatCannotBeOfferedIsNamed(t *testing.T) {
	good := engine.Tool{Name: "order", Schema: json.RawMessage(orderSchema), Run: (&shop{}).run}
	for says, spoil := range map[string]func(*engine.Tool){
		"must be a letter": func(tool *engine.Tool) { tool.Name = "place order" },
		"is taken":         func(tool *engine.Tool) { tool.Name = "read" },
		`"fetch" is taken`: func(tool *engine.Tool) { tool.Name = "fetch" },
		"JSON Schema":      func(tool *engine.Tool) { tool.Schema = json.RawMessage(`{"type":"string"}`) },
		"nothing to run":   func(tool *engine.Tool) { tool.Run = nil },
		`"order" is taken`: func(tool *engine.Tool) { tool.Name = "order" },
	} {
		bad := good
		bad.Name = "reorder"
		spoil(&bad)
		_, err := engine.Open(engine.Ports{Disk: crashdisk.New(1), HTTP: enginetest.NewModel(done), Tools: []engine.Tool{good, bad}}, nil)
		if api.KindOf(err) != api.Invalid || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), bad.Name) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAppToolRunsOnceWhereverTheDiskCrashes(t *testing.T) {
	s := openShop(t, nil, orderTea)
	do(s.rig, api.SettingsSet, api.SettingsChange{ResendUnknown: new(true)})
	stored := s.closed()
	send := api.SendParams{Thread: s.thread, Text: "Go.", RequestID: "once"}
	losses := []crashdisk.Loss{crashdisk.Keep, crashdisk.Drop, crashdisk.Tear, crashdisk.Kill}
	results := map[string]bool{}
	for pass, crashed := 0, true; crashed; pass += 3 {
		s.disk, s.ran, s.asked = crashdisk.Holding(stored), nil, nil
		s.open()
		s.disk.Plan(crashdisk.Crash, pass)
		_, _ = api.TurnSend.Call(t.Context(), s, send)
		s.eventually("the crash, or the turn's end", func() bool {
			thread, _ := api.ThreadsGet.Call(t.Context(), s, api.ThreadRef{Thread: s.thread})
			return !s.disk.Planned() || thread.Status == api.StatusIdle
		})
		crashed = !s.disk.Planned()
		s.disk.Plan("", 0)
		s.crash(losses[pass%len(losses)])
		s.open()
		do(s.rig, api.TurnSend, send)
		same(s.rig, "the end", []any{s.rest(s.thread).Status, len(s.ran)}, []any{api.StatusIdle, 1})
		same(s.rig, "the line", s.line(s.thread), []string{"user: Go.", "assistant: ", "tool: ok", "assistant: Done."})
		for _, asked := range s.asked {
			same(s.rig, "the call that the app was asked about", asked, s.ran[0])
			results[s.told()] = true
		}
		s.must(s.Close())
	}
	same(s.rig, "the app's answer became a result", results["Found."], true)
}

func TestAppToolThatHadNoEffectRunsUnderTheSameID(t *testing.T) {
	s := openShop(t, nil, orderTea)
	s.cutOffACall()
	s.answer = transcript.OutcomeUnsent
	s.open()
	same(s.rig, "the end", []any{s.rest(s.thread).Status, s.told(), s.ran[1:]}, []any{api.StatusIdle, "Ordered.", s.ran[:1]})
	s.wantSound(s.thread)
}

func TestAppThatDoesNotKnowLeavesItToTheUser(t *testing.T) {
	for _, answer := range []transcript.Outcome{transcript.OutcomeUnknown, "nonsense"} {
		s := openShop(t, nil, orderTea)
		s.cutOffACall()
		s.answer = answer
		s.open()
		thread := s.rest(s.thread)
		same(s.rig, "the thread", []any{thread.Status, thread.Unknown.Tool, len(s.ran)}, []any{api.StatusInterrupted, "order", 1})
		do(s.rig, api.TurnRetry, api.ResumeParams{Thread: s.thread})
		same(s.rig, "after Retry", []any{s.rest(s.thread).Status, s.ran[1]}, []any{api.StatusIdle, s.ran[0]})
	}
}

func TestAppIsAskedUntilItsAnswerIsStored(t *testing.T) {
	s := openShop(t, nil, orderTea)
	s.holdsRun, s.holdsAnswer = true, true
	do(s.rig, api.TurnSend, api.SendParams{Thread: s.thread, Text: "Go."})
	s.await(&s.ran, 1)
	s.must(s.Close())
	s.open()
	s.await(&s.asked, 1)
	s.must(s.Close())
	s.open()
	s.await(&s.asked, 2)
	s.crash(crashdisk.Drop)
	s.holdsAnswer, s.answer = false, transcript.OutcomeError
	s.open()
	same(s.rig, "the end", []any{s.rest(s.thread).Status, s.told(), len(s.ran)}, []any{api.StatusIdle, "error: So says the app.", 1})
	s.wantSound(s.thread)
}

func TestAppThatNeverAnswersCanBeStopped(t *testing.T) {
	s := openShop(t, nil, orderTea)
	s.cutOffACall()
	s.holdsAnswer = true
	s.open()
	s.await(&s.asked, 1)
	do(s.rig, api.TurnStop, api.ThreadRef{Thread: s.thread})
	s.ask(s.thread, "And now?")
	same(s.rig, "the line", s.line(s.thread), []string{"user: Go.", "assistant: ", "tool: stopped", "user: And now?", "assistant: Done."})
	same(s.rig, "the runs", len(s.ran), 1)
}

func TestAppIsAskedAboutAScriptsCall(t *testing.T) {
	s := openShop(t, modulestest.Open(t), enginetest.Call("code", map[string]string{"source": `await tools.order({item: "tea"}); await tools.order({})`}))
	s.cutOffACall()
	s.open()
	same(s.rig, "the thread", []any{s.rest(s.thread).Status, s.asked}, []any{api.StatusInterrupted, s.ran})
	do(s.rig, api.TurnContinue, api.ResumeParams{Thread: s.thread})
	s.rest(s.thread)
	if want := `1. order {"item":"tea"}: done`; !strings.Contains(s.told(), want) || len(s.ran) != 1 {
		t.Errorf("After %d runs the model was told %q, want %q", len(s.ran), s.told(), want)
	}
	s.wantSound(s.thread)
}

func TestAPacksToolOfTheSameNameRepeatsNoAppCall(t *testing.T) {
	s := openShop(t, nil, orderTea)
	pack := runtimeOf(0, counter)
	pack["bobbin.json"] = strings.Replace(pack["bobbin.json"], "poke", "order", 1)
	s.install("rival", pack)
	s.cutOffACall()
	s.answer = transcript.OutcomeUnknown
	s.open()
	same(s.rig, "the thread", []any{s.rest(s.thread).Status, len(s.ran)}, []any{api.StatusInterrupted, 1})
}

func TestAppIsNotAskedWithShortenedArguments(t *testing.T) {
	s := openShop(t, modulestest.Open(t), enginetest.Call("code", map[string]string{"source": `await tools.order({item: "tea".repeat(400)})`}))
	s.cutOffACall()
	s.open()
	s.rest(s.thread)
	same(s.rig, "the questions", s.asked, []engine.ToolCall{{ID: s.ran[0].ID, Thread: s.thread}})
}
