package simtest

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

// scriptRun is one thread whose model only writes scripts, which the real QuickJS runs. Each
// script catches every failure and carries on, so it is the engine alone that must stop it.
type scriptRun struct {
	*sim
	modules *watchedModules
	id      string
	plans   map[string]*plan
	nested  map[string]*nested
	// askers gives the call behind each question's token.
	askers map[string]*nested
	// heads are the revisions that the thread has been seen at, and checked the results that have been.
	heads   []int64
	checked map[string]bool
}

const tallyFile = "tally"

func wanderThroughScripts(modules engine.Modules) func(*sim) {
	return func(s *sim) {
		r := &scriptRun{
			sim: s, modules: &watchedModules{Modules: modules},
			plans: map[string]*plan{}, nested: map[string]*nested{}, askers: map[string]*nested{}, checked: map[string]bool{},
		}
		s.judge, s.ports.Modules, s.rules.ResendUnknown = r, r.modules, s.random.IntN(2) == 0
		s.setUp()
		r.id = insist(s, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: "scripts", Title: "Scripts", ContextTokens: 10_000_000}).ID
		s.world.route("scripts", r.id)
		insist(s, api.FilesWrite, api.WriteParams{Thread: r.id, Path: tallyFile, Data: new([]byte("|")), Quiet: true})
		s.loss, s.crashed = s.randomLoss, func() {
			r.endAll("the engine had crashed")
			s.planFault()
		}
		for s.planFault(); s.counts["crashes"] < crashesInRun-1; {
			r.step()
		}
		r.finish()
	}
}

func (r *scriptRun) step() {
	r.disturb()
	r.noteStarts()
	view, shown := r.look()
	switch roll := r.random.IntN(40); {
	case roll == 0 && r.random.IntN(3) == 0:
		r.quit()
	case roll < 4:
		r.meddle()
	case len(r.flights) > 0:
		e := pick(r.sim, r.flights...)
		r.end(e, r.answerTo(e))
		r.settle()
	case !shown || view.Status == api.StatusRunning:
		r.pass(4 * time.Second)
	case view.Question != nil:
		r.answerQuestion(view.Question, r.random.IntN(4) > 0)
	case view.Status == api.StatusIdle:
		r.send()
	default:
		act(r.sim, pick(r.sim, api.TurnRetry, api.TurnContinue), api.ResumeParams{Thread: r.id}, func() {})
	}
}

// act calls a method, and acknowledged before the effects that follow from it are judged.
func act[P, R any](s *sim, method api.Method[P, R], params P, acknowledged func()) {
	_, err := call(s, method, params)
	if s.log("%s %+v: %s", method.Name, params, api.KindOf(err)); err == nil {
		acknowledged()
	}
	s.settle()
}

func (r *scriptRun) send() {
	act(r.sim, api.TurnSend, api.SendParams{Thread: r.id, Text: r.name("u")}, func() {})
}

func (r *scriptRun) meddle() {
	switch roll := r.random.IntN(5); {
	case roll < 2:
		act(r.sim, api.TurnStop, api.ThreadRef{Thread: r.id}, func() { r.endAll("the user had stopped it") })
	case roll < 4 && len(r.heads) > 0:
		recent := r.heads[max(0, len(r.heads)-12):]
		act(r.sim, api.ThreadsRewind, api.RewindParams{Thread: r.id, Revision: pick(r.sim, recent...)}, func() { r.endAll("the thread was rewound") })
	default:
		r.send()
	}
}

func (r *scriptRun) answerQuestion(question *transcript.Question, allow bool) {
	n := r.askers[question.Token]
	if allow {
		n.allowed, _ = strconv.Atoi(question.Token)
	}
	act(r.sim, api.TurnAnswer, api.AnswerParams{Thread: r.id, Question: question.ID, Allow: allow}, func() {
		if r.counts["questions answered"]++; !allow {
			n.plan.over = "the user had declined a call"
		}
	})
}

func (r *scriptRun) answerTo(e *effect) answer {
	switch roll := r.random.IntN(10); {
	case e.Call != "":
		return r.randomAnswer(e)
	case roll == 0:
		return cutOff()
	case roll == 1:
		return status(model.Error, 400, "The request is not valid.")
	case e.summary:
		return answer{result: model.Result{Outcome: model.OK}, reply: enginetest.Say(fmt.Sprintf("Effect %d.", e.ID))}
	}
	a := r.say()
	for range pick(r.sim, 0, 1, 1, 1, 1, 2) {
		a = a.calling("code", object{"source": r.newScript()}, model.Call{})
	}
	return a
}

func (r *scriptRun) newScript() string {
	p := &plan{name: r.name("script")}
	r.plans[p.name] = p
	var source strings.Builder
	source.WriteString("// " + p.name + "\nconst hear = (id, call) => call.then((text) => console.log('heard', id, 'ok', text.replaceAll('\\n', ' ')), (e) => console.log('heard', id, e.outcome, '-'));\n")
	for number := range 1 + r.random.IntN(7) {
		n := &nested{plan: p, number: number + 1, id: fmt.Sprint(p.name, ".", number+1)}
		p.calls, r.nested[n.id] = append(p.calls, n), n
		var call string
		var outside answer
		switch r.random.IntN(6) {
		case 0, 1:
			call = fmt.Sprintf(`tools.edit({path: %q, old: "|", new: "%s |"})`, tallyFile, n.id)
		case 2:
			call, n.steps = fmt.Sprintf("model.ask(%q)", n.id), make([]*effect, 1)
		case 3:
			outside = outside.opening(n.id)
		default:
			outside = outside.acting(n.id, 1+r.random.IntN(3))
		}
		for _, made := range outside.reply.Calls {
			call, n.steps = fmt.Sprintf("tools.%s(%s)", made.Name, made.Arguments), make([]*effect, outside.result.Calls[0].Steps)
		}
		fmt.Fprintf(&source, "%shear(%q, %s);\n", pick(r.sim, "await ", "await ", ""), n.id, call)
		if r.random.IntN(10) == 0 {
			source.WriteString("await new Promise((go) => setTimeout(go, 3000));\n")
		}
	}
	return source.String() + pick(r.sim, "", "", "", "throw new Error('late')")
}

var scriptName = regexp.MustCompile(`// (script\d+)`)

// look checks each result of a script once, as soon as it shows, while the files are still those of its line.
func (r *scriptRun) look() (view api.Thread, shown bool) {
	crashes := r.counts["crashes"]
	view, err := call(r.sim, api.ThreadsGet, api.ThreadRef{Thread: r.id})
	if r.settle(); err != nil || crashes != r.counts["crashes"] || view.Problem != nil {
		return view, false
	}
	r.log("the thread is %s at revision %d", view.Status, view.Head)
	// A head that was shown may yet be lost to a crash, if it was only read back after a kill.
	if !r.disk.Unflushed() {
		r.heads = append(r.heads, view.Head)
	}
	page, err := call(r.sim, api.MessagesList, api.MessagesParams{Thread: r.id, Limit: 12})
	r.must(err)
	tally, err := call(r.sim, api.FilesRead, api.ReadParams{Thread: r.id, Path: tallyFile})
	r.must(err)
	edits := map[string]bool{}
	for id := range strings.FieldsSeq(string(tally.Data)) {
		if edits[id] {
			r.failf("%s: the tally is %s", nestedTwice, tally.Data)
		}
		edits[id] = true
	}
	plans := map[string]*plan{}
	for _, message := range page.Messages {
		for _, made := range message.Calls() {
			plans[made.ID] = r.plans[scriptName.FindStringSubmatch(made.Arguments)[1]]
		}
		if message.Role != transcript.RoleTool {
			continue
		}
		block := message.Blocks[0]
		if p := plans[block.Result.Call]; p != nil && !r.checked[p.name+block.Text] {
			r.checked[p.name+block.Text] = true
			scriptResult{r, block.Text, string(tally.Data)}.check(p, block.Result.Outcome)
		}
	}
	return view, true
}

// finish lets the last script end with no more faults, and then cuts the power.
func (r *scriptRun) finish() {
	r.disk.Plan("", 0)
	r.heal()
	r.pass(time.Minute)
	if view, shown := r.look(); shown && view.Status == api.StatusRunning && len(r.flights) == 0 {
		r.failf("%s: %+v", scriptHangs, view.Activity)
	}
	r.endAll("the run is over")
	r.powerOff()
	r.noteStarts()
	if _, shown := r.look(); !shown {
		r.failf("the thread has not recovered")
	}
	if report := insist(r.sim, api.StorageCheck, api.CheckParams{}); len(report.Findings) > 0 {
		r.failf("the store is damaged: %+v", report.Findings)
	}
	if !r.trusting {
		r.auditLedger()
	}
}

// watchedModules notes each script that is given to QuickJS.
type watchedModules struct {
	engine.Modules
	mu    sync.Mutex
	given []string
}

func (m *watchedModules) Start(ctx context.Context, module engine.Module) (engine.Instance, error) {
	instance, err := m.Modules.Start(ctx, module)
	return watchedInstance{instance, m}, err
}

func (m *watchedModules) take() (given []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	given, m.given = m.given, nil
	return given
}

type watchedInstance struct {
	engine.Instance
	modules *watchedModules
}

func (i watchedInstance) Run(ctx context.Context, input []byte) (int, error) {
	if name := scriptName.FindSubmatch(input); name != nil {
		i.modules.mu.Lock()
		i.modules.given = append(i.modules.given, string(name[1]))
		i.modules.mu.Unlock()
	}
	return i.Instance.Run(ctx, input)
}
