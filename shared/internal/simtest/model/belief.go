package model

import (
	"fmt"
	"slices"
	"strings"
)

// Belief is every state that a thread may be in. An action that was not acknowledged
// adds states, and what the engine shows or does rules them out. None may be left out.
type Belief struct {
	States []Thread
	// fallback is where a loss of power may still take the thread, after a kill left writes unflushed.
	fallback []Thread
	now      int64
}

// How an error starts when an effect is repeated or out of turn, and when something is lost or made up.
const (
	NotDue     = "an effect ran that was not due"
	WrongState = "the state is not the model's"
)

// Pass adds all that the thread may have done by itself up to a time, in milliseconds.
func (b *Belief) Pass(now int64) {
	b.now = now
	seen := map[string]bool{}
	var all []Thread
	for fresh := b.States; len(fresh) > 0; {
		fresh = each(fresh, func(t Thread) []Thread {
			key := t.key()
			if seen[key] {
				return nil
			}
			seen[key], all = true, append(all, t)
			return t.unprompted(now)
		})
	}
	b.States = all
}

func (b *Belief) become(states []Thread) {
	b.States = states
	b.Pass(b.now)
}

func (t Thread) after(action Action) []Thread {
	return each(each(t.settled(), action), func(t Thread) []Thread { return []Thread{t.run()} })
}

// Acknowledged takes in an action that the engine has confirmed, and so can never lose.
func (b *Belief) Acknowledged(action Action) error {
	states := each(b.States, func(t Thread) []Thread { return t.after(action) })
	if len(states) == 0 {
		return b.broken("the engine did what it had to refuse")
	}
	b.fallback = nil
	b.become(states)
	return nil
}

// Refused checks that the rules allow the engine to refuse an action.
func (b *Belief) Refused(action Action) error {
	if !slices.ContainsFunc(b.States, func(t Thread) bool { return len(t.after(action)) == 0 }) {
		return b.broken("the engine refused what it had to do")
	}
	return nil
}

// Unacknowledged takes in an action that may or may not have happened.
func (b *Belief) Unacknowledged(action Action) {
	b.become(each(b.States, func(t Thread) []Thread {
		states := t.after(action)
		for _, state := range states {
			state.stopping = t.stopping // The engine does not know either, so it would stop again.
			states = append(states, state)
		}
		return append(states, t)
	}))
}

// Stopping takes in a Stop that could not be stored. It holds unless there is a crash.
func (b *Belief) Stopping() {
	b.become(each(b.States, func(t Thread) []Thread {
		t.stopping = true
		return []Thread{t}
	}))
}

// Began checks that an effect is due. While the store is failing, it rules out no state.
func (b *Belief) Began(effect Effect, failing bool) error {
	var states, others []Thread
	for _, t := range b.States {
		if t.expects(effect) {
			t.flight, t.approved = effect.ID, false
			states = append(states, t)
		} else if failing {
			others = append(others, t)
		}
	}
	if len(states) == 0 {
		return b.broken("%s: %+v", NotDue, effect)
	}
	b.fallback = nil
	b.become(append(states, others...))
	return nil
}

// Ended takes in an effect's result, which the engine must hold until it is stored.
func (b *Belief) Ended(result Result) {
	b.become(each(b.States, func(t Thread) []Thread {
		t.held = with(t.held, result)
		return []Thread{t}
	}))
}

// Closing takes in an engine that, as it closes, stores the results that it holds and runs no more file tools.
func (b *Belief) Closing() {
	b.become(each(b.States, func(t Thread) []Thread { return append(t.settled(), t) }))
}

// Crashed takes in the end of the engine, alone or with the machine.
func (b *Belief) Crashed(powerLost bool) {
	states := slices.Concat(b.States, b.fallback)
	if b.fallback = nil; !powerLost {
		b.fallback = states
	}
	b.become(each(states, func(t Thread) []Thread { return t.crashed(b.now) }))
}

// Heads lists the points that the thread may be at.
func (b *Belief) Heads() (points []*Point) {
	for _, t := range b.States {
		if !slices.ContainsFunc(points, func(p *Point) bool { return p.key == t.head.key }) {
			points = append(points, t.head)
		}
	}
	return points
}

// Durable reports whether what the thread shows would survive a loss of power.
func (b *Belief) Durable() bool { return b.fallback == nil }

// Shown keeps the states that look like a view of a thread whose store is working.
func (b *Belief) Shown(view View) error {
	states := slices.DeleteFunc(slices.Clone(b.States), func(t Thread) bool {
		return len(t.held) > 0 || t.stopping || !t.View().equal(view)
	})
	if len(states) == 0 {
		return b.broken("%s: %v", WrongState, view)
	}
	b.become(states)
	return nil
}

func (b *Belief) broken(format string, args ...any) error {
	var allowed strings.Builder
	for _, t := range b.States {
		fmt.Fprintf(&allowed, "\n  model (%d held): %v", len(t.held), t.View())
	}
	return fmt.Errorf("%s%s", fmt.Sprintf(format, args...), allowed.String())
}
