package simtest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// The pack's state is a list of all that it has done, and each of its replies gives the whole list.
// So the state that a line must have can be read from that line's transcript.
const (
	diaryTurns  = 2
	diarySource = `function handle({ type, args, state, answers, turnsLeft }) {
		const list = state ?? [], word = type === "tool" ? args.word : "t" + list.length;
		if (type === "turnEnd" && list.length % 3 === 2) return {};
		if ((args?.asks || (type === "turnEnd" && list.length % 3 === 1 && turnsLeft > 1)) && answers.length < 2) {
			return { ask: { kind: "text", text: word + "/" + answers.length } };
		}
		if (type === "turnEnd" && turnsLeft === 0) return { continue: "over the bound" };
		const next = [...list, [word, ...answers].join("+")];
		return { state: next, [type === "tool" ? "result" : "continue"]: JSON.stringify(next) };
	}`
)

// packRun is one thread with that pack, through any number of faults. Its runtime is the real QuickJS.
type packRun struct {
	port.Modules
	random *rand.Rand
	disk   *crashdisk.Disk
	clock  *clock
	ports  engine.Ports
	engine *engine.Engine
	thread string
	// held holds a gate for each run of the runtime and each model request that is under way.
	held chan chan struct{}
	// kept is a state that was acknowledged, and answered holds such answers, by their questions. A rewind voids both.
	kept      []string
	answered  map[string]bool
	installed bool

	names  int
	counts map[string]int
	trace  []string
}

func newPackRun(seed uint64, modules port.Modules, flushes bool) *packRun {
	r := &packRun{
		Modules: modules, random: rand.New(rand.NewPCG(seed, 3)), disk: crashdisk.New(seed), held: make(chan chan struct{}, 64),
		clock: &clock{now: time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)}, answered: map[string]bool{}, counts: map[string]int{},
	}
	r.ports = engine.Ports{Disk: r.disk, HTTP: r, Modules: r, Clock: r.clock, Random: rand.NewChaCha8([32]byte{byte(seed)})}
	if !flushes {
		r.ports.Disk = unflushedDisk{r.disk}
	}
	return r
}

func (r *packRun) log(format string, args ...any) {
	r.trace = append(r.trace, fmt.Sprintf(format, args...))
}

func (r *packRun) failf(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

func (r *packRun) name(prefix string) string {
	r.names++
	return fmt.Sprint(prefix, r.names)
}

func (r *packRun) hold(ctx context.Context) {
	gate := make(chan struct{})
	r.held <- gate
	select {
	case <-gate:
	case <-ctx.Done():
	}
}

// Start implements engine.Modules.
func (r *packRun) Start(ctx context.Context, module port.Module) (port.Instance, error) {
	if r.hold(ctx); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.counts["runs of the runtime"]++
	return r.Modules.Start(ctx, module)
}

// Do implements engine.HTTP.
func (r *packRun) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	if r.hold(ctx); ctx.Err() != nil {
		return engine.HTTPResponse{}, ctx.Err()
	}
	return enginetest.NewModel(func(enginetest.Request) enginetest.Reply {
		reply := enginetest.Say("Done.")
		for range r.random.IntN(3) {
			reply = reply.And("note", map[string]any{"word": r.name("w"), "asks": r.random.IntN(3) == 0})
		}
		return reply
	}).Do(ctx, request)
}

// try reports whether a call was acknowledged.
func try[P, R any](r *packRun, method api.Method[P, R], params P) (R, bool) {
	faults := r.disk.Faults()
	result, err := method.Call(context.Background(), r.engine, params)
	synctest.Wait()
	if kind := api.KindOf(err); err != nil && kind != api.Conflict && r.disk.Faults() == faults && r.disk.Active() == "" {
		r.failf("%s failed (%s): %w", method.Name, kind, err)
	}
	return result, err == nil
}

func (r *packRun) kill() {
	if r.disk.Crash(); r.engine != nil {
		_ = r.engine.Close() // It can only report the crash.
	}
	for r.engine = nil; len(r.held) > 0; {
		<-r.held
	}
	r.clock.dropAll()
}

// recover brings the engine back from whatever fault is in force.
func (r *packRun) recover() {
	for synctest.Wait(); r.engine == nil || r.disk.Active() != ""; synctest.Wait() {
		if r.disk.Active() == crashdisk.Crash {
			loss := []crashdisk.Loss{crashdisk.Keep, crashdisk.Drop, crashdisk.Tear, crashdisk.Kill}[r.random.IntN(4)]
			r.kill()
			r.disk.Restart(loss)
			r.log("CRASH: %s", loss)
			r.counts["crashes"]++
		}
		if r.disk.Heal(); r.engine == nil {
			r.engine, _ = engine.Open(r.ports, nil) // It is tried until no fault keeps it from opening.
		}
	}
}

func (r *packRun) setUp() {
	manifest := fmt.Sprintf(`{"runtime":{"path":"r.js","sha256":"%x"},"turns":%d,"tools":[{"name":"note","description":""}]}`, sha256.Sum256([]byte(diarySource)), diaryTurns)
	const skill = "---\nname: diary\ndescription: Notes.\n---\n"
	listed := []api.AddedFile{{Path: "SKILL.md", Size: int64(len(skill))}, {Path: "bobbin.json", Size: int64(len(manifest))}, {Path: "r.js", Size: int64(len(diarySource))}}
	r.recover()
	try(r, api.ConnectionsPut, api.Connection{ID: "c", Kind: api.KindChat, BaseURL: "http://127.0.0.1:1/v1"})
	made, _ := try(r, api.ThreadsCreate, api.CreateParams{Connection: "c", Model: "m", Title: "Diary", ContextTokens: 1_000_000})
	r.thread = made.ID
	for r.planFault(); !r.installed; r.recover() {
		if upload, sent := try(r, api.TransfersWrite, api.TransferWrite{Data: []byte(skill + manifest + diarySource)}); sent {
			_, r.installed = try(r, api.PacksInstall, api.InstallParams{PackSource: api.PackSource{Transfer: upload.Transfer, Files: listed}})
		}
	}
}

func (r *packRun) planFault() {
	faults := []crashdisk.Fault{crashdisk.Crash, crashdisk.Crash, crashdisk.Crash, crashdisk.FailedFlush, crashdisk.Full}
	r.disk.Plan(faults[r.random.IntN(len(faults))], r.random.IntN(80))
}

func (r *packRun) wander() {
	for r.setUp(); r.counts["crashes"] < crashesInRun; r.recover() {
		if !r.disk.Planned() {
			r.planFault()
		}
		if thread, read := try(r, api.ThreadsGet, api.ThreadRef{Thread: r.thread}); read && thread.Problem == nil {
			r.check(thread)
			r.step(thread)
		} else if run := r.clock.next(r.clock.Now().Add(5 * time.Second)); run != nil {
			go run()
		}
	}
	r.disk.Plan("", 0)
	r.disk.Crash()
	r.recover()
	thread, _ := try(r, api.ThreadsGet, api.ThreadRef{Thread: r.thread})
	r.check(thread)
	if report, _ := try(r, api.StorageCheck, api.CheckParams{}); len(report.Findings) > 0 {
		r.failf("the store is not sound: %+v", report.Findings)
	}
}

func (r *packRun) step(thread api.Thread) {
	ref, done, what := api.ThreadRef{Thread: r.thread}, false, ""
	switch dice := r.random.IntN(40); {
	case dice == 0:
		r.disk.Crash()
	case dice == 1 && thread.Head > 1:
		r.kept, r.answered, what = nil, map[string]bool{}, "rewinds"
		_, done = try(r, api.ThreadsRewind, api.RewindParams{Thread: r.thread, Revision: thread.Head - r.random.Int64N(min(thread.Head, 8))})
	case dice == 2:
		what = "stops"
		_, done = try(r, api.TurnStop, ref)
	case dice == 3 && thread.Status != api.StatusRunning:
		var forked api.Thread
		if forked, done = try(r, api.ThreadsFork, api.ForkParams{Thread: r.thread}); done {
			r.thread, r.answered, what = forked.ID, map[string]bool{}, "forks"
		}
	case dice < 6, thread.Status == api.StatusIdle:
		// The same words may be asked for again at the next turn's end.
		r.answered, what = map[string]bool{}, "messages"
		_, done = try(r, api.TurnSend, api.SendParams{Thread: r.thread, Text: "/diary"})
	case thread.Question != nil:
		params := api.AnswerParams{Thread: r.thread, Question: thread.Question.ID, Allow: true, Values: []transcript.FieldValue{{Name: "answer", Value: r.name("a")}}}
		_, done = try(r, api.TurnAnswer, params)
		r.answered[thread.Question.Text], what = done, "answers"
	case thread.Status != api.StatusRunning:
		what = "continues"
		_, done = try(r, api.TurnContinue, api.ResumeParams{Thread: r.thread})
	case len(r.held) == 0:
		r.failf("the thread is running, and nothing is under way")
	default:
		close(<-r.held)
		synctest.Wait()
	}
	if r.log("%s at %d: %s %t", thread.Status, thread.Head, what, done); done {
		r.counts[what]++
		r.kept, _ = r.stateOfLine()
	}
}

// stateOfLine replays the transcript. Each of the pack's replies must add one word to the one before, which is that of its call.
func (r *packRun) stateOfLine() (state []string, read bool) {
	page, read := try(r, api.MessagesList, api.MessagesParams{Thread: r.thread, Limit: 1000})
	words, turns := map[string]string{}, 0
	for _, message := range page.Messages {
		for _, call := range message.Calls() {
			var args struct{ Word string }
			_ = json.Unmarshal([]byte(call.Arguments), &args)
			words[call.ID] = args.Word
		}
		word, text := "", ""
		switch first := message.Blocks[0]; {
		case message.Role == transcript.RoleUser:
			turns = 0
		case message.Pack != nil && message.Pack.Kind == transcript.PackTurn:
			_, text, _ = strings.Cut(first.Text, "\n")
			if word, turns = fmt.Sprint("t", len(state)), turns+1; turns > diaryTurns {
				r.failf("the pack got %d turns for one message", turns)
			}
		case first.Result != nil && first.Result.Outcome == transcript.OutcomeOK:
			word, text = words[first.Result.Call], first.Text
		}
		if word == "" {
			continue
		}
		var next []string
		if json.Unmarshal([]byte(text), &next) != nil || len(next) != len(state)+1 || !slices.Equal(next[:len(state)], state) || !strings.HasPrefix(next[len(state)]+"+", word+"+") {
			r.failf("%s: after %q, %s gave %s", notTheLines, state, word, text)
		}
		state = next
	}
	return state, read
}

const notTheLines = "the state is not that of its line"

func (r *packRun) check(thread api.Thread) {
	want, readLine := r.stateOfLine()
	loaded, readState := try(r, api.PacksLoaded, api.ThreadRef{Thread: r.thread})
	if !readLine || !readState {
		return
	}
	r.counts["states compared"]++
	for _, pack := range loaded.Packs {
		var has []string
		if err := json.Unmarshal([]byte(pack.State), &has); err != nil || pack.Missing || !slices.Equal(has, want) {
			r.failf("%s: the thread has %+v, and its line %q", notTheLines, pack, want)
		}
	}
	switch {
	case len(want) < len(r.kept) || !slices.Equal(want[:len(r.kept)], r.kept):
		r.failf("the state was %q, and is %q", r.kept, want)
	case thread.Question != nil && r.answered[thread.Question.Text]:
		r.failf("the answer to %q was lost", thread.Question.Text)
	case thread.Unknown != nil && thread.Unknown.Tool != "":
		r.failf("a run of the runtime has left the thread interrupted")
	}
}
