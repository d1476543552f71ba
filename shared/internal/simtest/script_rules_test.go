package simtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

// The rules that a run of scripts can break.
const (
	scriptTwice  = "a script ran twice"
	nestedTwice  = "a nested effect ran twice"
	outOfOrder   = "a nested effect ran out of order"
	notAllowed   = "a nested effect was not allowed"
	afterTheEnd  = "a script made an outside call after it had to stop"
	falseAccount = "the model was told something false of a script"
	scriptHangs  = "the thread runs, and waits for nothing"
)

// plan is a script that the model has written, and what the world has seen of it.
type plan struct {
	name  string
	calls []*nested
	// begun means that QuickJS was given it, and reached is the latest call to have had an effect.
	begun   bool
	reached int
	// over is why it may have no more effects, if so.
	over string
	// lost means that the world cut one of its effects off.
	lost bool
}

// nested is one call of a plan. One with no steps is an edit, which adds its id to a tally.
type nested struct {
	plan   *plan
	number int
	id     string
	// steps holds the latest effect of each step.
	steps []*effect
	// allowed is the question that the user has last said yes to.
	allowed int
}

// done reports whether the world has seen the whole call through.
func (n *nested) done() bool {
	return !slices.ContainsFunc(n.steps, func(e *effect) bool { return e == nil || e.outcome != model.OK })
}

// stepsDone counts the steps that took effect, and inDoubt is set if one more may have.
func (n *nested) stepsDone() (count int, inDoubt bool) {
	for _, e := range n.steps {
		switch {
		case e == nil:
		case e.outcome == model.OK:
			count++
		case e.outcome == "", e.outcome == model.Unknown:
			inDoubt = true
		}
	}
	return count, inDoubt
}

// callOf is nil for the turn's own request. A model.ask has its call's id as the prompt.
func (r *scriptRun) callOf(e *effect) *nested {
	if e.summary {
		return r.nested[e.prompt]
	}
	return r.nested[e.Call]
}

func (r *scriptRun) effectBegan(e *effect) {
	n := r.callOf(e)
	if n == nil {
		r.log("effect %d began: the turn's request", e.ID)
		return
	}
	r.log("effect %d began: step %d of %s", e.ID, e.Step, n.id)
	r.counts["nested effects"]++
	p, before := n.plan, n.steps[e.Step]
	done, _ := n.stepsDone()
	switch {
	case before != nil && before.outcome != string(transcript.OutcomeQuestion):
		r.failf("%s: step %d of %s, which had ended as %q", nestedTwice, e.Step, n.id, before.outcome)
	case p.over != "":
		r.failf("%s: %s, although %s", afterTheEnd, n.id, p.over)
	case n.number < p.reached || e.Step != done:
		r.failf("%s: step %d of %s", outOfOrder, e.Step, n.id)
	case (before != nil && n.allowed != before.ID) || (before == nil && e.Approved):
		r.failf("%s: step %d of %s", notAllowed, e.Step, n.id)
	}
	n.steps[e.Step], p.reached = e, n.number
}

func (r *scriptRun) effectEnded(e *effect, result model.Result) {
	r.log("effect %d ended: %s", e.ID, result.Outcome)
	n := r.callOf(e)
	switch {
	case n == nil:
	case result.Outcome == model.Unknown && e.ctx.Err() == nil:
		n.plan.over, n.plan.lost = "an outcome was unknown", true
		r.counts["unknown outcomes in scripts"]++
	case result.Outcome == string(transcript.OutcomeQuestion):
		r.askers[strconv.Itoa(e.ID)] = n
	}
}

// noteStarts takes in the scripts that QuickJS has been given.
func (r *scriptRun) noteStarts() {
	for _, name := range r.modules.take() {
		r.log("%s began", name)
		r.counts["scripts"]++
		if r.plans[name].begun {
			r.failf("%s: %s", scriptTwice, name)
		}
		r.plans[name].begun = true
	}
}

// endAll says that no script which has begun may go on.
func (r *scriptRun) endAll(because string) {
	r.noteStarts()
	for _, p := range r.plans {
		if p.begun && p.over == "" {
			p.over = because
		}
	}
}

var (
	// heardLine is what a script logs of each call, and accountLine what the engine says of it.
	heardLine   = regexp.MustCompile(`(?m)^heard (\S+) (\w+) (.*)$`)
	accountLine = regexp.MustCompile(`(?m)^(\d+)\. \S+ .*: (done|failed|denied|not done|cut off)[^:(]*?(?:\((\d+) steps? done\))?$`)
)

// scriptResult is what the model was told of a script. tally is the file that its edits add to.
type scriptResult struct {
	*scriptRun
	text, tally string
}

func (r scriptResult) lie(n *nested, said string) {
	done, inDoubt := n.stepsDone()
	r.failf("%s: %s of %s, with %d of %d steps done (in doubt: %t), and the tally %q:\n%s", falseAccount, said, n.id, done, len(n.steps), inDoubt, r.tally, r.text)
}

func (r scriptResult) happened(n *nested) bool {
	return n.done() && (len(n.steps) > 0 || strings.Contains(r.tally, n.id+" "))
}

// check holds a result to what the world has seen.
func (r scriptResult) check(p *plan, outcome transcript.Outcome) {
	r.counts["results checked: "+string(outcome)]++
	heard := heardLine.FindAllStringSubmatch(r.text, -1)
	if outcome == transcript.OutcomeOK && (p.lost || len(heard) != len(p.calls)) {
		r.failf("%s: %s is a success:\n%s", falseAccount, p.name, r.text)
	}
	for _, line := range heard {
		n := r.nested[line[1]]
		if (line[2] == model.OK) != r.happened(n) {
			r.lie(n, line[2])
		}
		for _, e := range n.steps {
			if line[2] == model.OK && !strings.Contains(line[3], fmt.Sprintf("Effect %d.", e.ID)) {
				r.lie(n, "another's result")
			}
		}
	}
	// A rewind to before its start leaves it open whether a script ran.
	if outcome != transcript.OutcomeOK && (!strings.Contains(r.text, "It may have run") || strings.Contains(r.text, "The script had made")) {
		r.checkAccount(p)
	}
}

func (r scriptResult) checkAccount(p *plan) {
	fates, stepsTold := map[int]string{}, map[int]int{}
	for _, line := range accountLine.FindAllStringSubmatch(r.text, -1) {
		number, _ := strconv.Atoi(line[1])
		fates[number] = line[2]
		stepsTold[number], _ = strconv.Atoi(line[3])
	}
	for _, n := range p.calls {
		done, inDoubt := n.stepsDone()
		switch fate := fates[n.number]; {
		case fate == "done":
			if !r.happened(n) && (len(n.steps) > 0 || !strings.Contains(r.text, "were rewound")) {
				r.lie(n, fate)
			}
		case fate == "cut off" && len(n.steps) > 0:
			// A receipt that was not stored leaves one step in doubt, and only a crash a call that never came.
			if told := stepsTold[n.number]; told > done || told < done-1 || (p.lost && n.number > p.reached) {
				r.lie(n, fate)
			}
		case r.happened(n) || inDoubt || stepsTold[n.number] != done:
			r.lie(n, fmt.Sprintf("%q", fate))
		}
	}
}
