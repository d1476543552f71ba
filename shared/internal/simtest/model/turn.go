package model

import "slices"

// The ways in which a model request can end, besides OK, Error and Unknown.
const (
	Refused    = "refused"
	Overflow   = "overflow"
	Summarised = "summarised"
)

const (
	mostWaits = 5
	// leastWait is the shortest pause, in milliseconds, when the provider names none.
	leastWait = 1000
	// cutOff stands for the effect that a crash has caught.
	cutOff = -1
)

// Effect is a model request, or one step of a call, as the world receives it.
type Effect struct {
	ID int
	// Call is empty for a model request.
	Call     string
	Step     int
	Approved bool
	// History is what a model is sent: the whole line, or with Shortened only its end.
	History   []Entry
	Shortened bool
}

// Result is how an effect ended.
type Result struct {
	Effect  int
	Call    string
	Step    int
	Outcome string
	Text    string
	Calls   []Call
	// Time is when it ended, and Wait the pause that it asks for, in milliseconds.
	Time, Wait int64
}

// expects reports whether the effect is the one thing that the thread may do now.
func (t Thread) expects(effect Effect) bool {
	if t.status != Running || t.flight != 0 || t.until != 0 || effect.Approved != t.approved {
		return false
	}
	if len(t.calls) > 0 {
		return effect.Call != "" && effect.Call == t.calls[0].ID && effect.Step == t.done[effect.Call]
	}
	sent := slices.DeleteFunc(slices.Clone(t.line), func(entry Entry) bool { return entry.Outcome == Partial })
	if effect.Shortened {
		sent = sent[max(0, len(sent)-len(effect.History)):]
	}
	return effect.Call == "" && len(t.queue) == 0 && (t.rules.Summarises || !effect.Shortened) && slices.Equal(sent, effect.History)
}

// next ends a change. A user's message has a point to itself, so it joins only a change that added nothing.
func (t *Thread) next() {
	t.asked = false
	if t.until != 0 {
		t.asked = true // Messages join once the pause is over.
	} else if t.status == Running && len(t.calls) == 0 {
		if len(t.queue) > 0 && len(t.line) == len(t.head.line) {
			t.add(Entry{Role: User, Text: t.queue[0]})
			t.queue, t.owed = t.queue[1:], true
			if t.first == 0 {
				t.first = len(t.line)
			}
		}
		if t.asked = len(t.queue) == 0 && t.owed; len(t.queue) == 0 && !t.owed {
			t.status = Idle
		}
	}
	if t.asked && len(t.news) > 0 {
		t.add(Entry{Role: Note})
		t.news = nil
	}
	t.mark()
}

// run goes on until the turn needs the world.
func (t Thread) run() Thread {
	for t.status == Running && !t.asked && (len(t.calls) == 0 || t.calls[0].Steps == 0) {
		switch {
		case len(t.calls) == 0:
		case t.calls[0].Path == "", slices.Contains(t.news, t.calls[0].Path):
			t.answer(Error)
		default:
			t.files = set(t.files, t.calls[0].Path, t.calls[0].Content)
			t.answer(OK)
		}
		t.next()
	}
	return t
}

func (t *Thread) answer(outcome string) {
	t.add(Entry{Role: Tool, Outcome: outcome})
	t.calls, t.approved = t.calls[1:], false
}

// answerAll gives the first open call one outcome, and the others another.
func (t *Thread) answerAll(first, others string) {
	for ; len(t.calls) > 0; first = others {
		t.answer(first)
	}
}

// become ends whatever was due or under way.
func (t *Thread) become(status string) {
	t.status, t.question = status, 0
	t.asked, t.approved, t.waits, t.until, t.flight = false, false, 0, 0, 0
}

// settled is the thread once the disk has taken its results and its Stop.
func (t Thread) settled() []Thread {
	states := []Thread{t}
	for _, result := range t.held {
		states = each(states, func(t Thread) []Thread { return t.adopt(result) })
	}
	return each(states, func(s Thread) []Thread {
		if s.held, s.stopping = nil, false; !t.stopping {
			return []Thread{s}
		}
		ends := []Thread{s}
		if s.status == Running && s.flight == 0 && len(s.calls) > 0 && s.calls[0].Steps > 0 {
			// The call was cancelled between two steps, and may have said so first.
			ends = slices.Concat(ends, s.adoptStep(Result{Outcome: Error}), s.adoptStep(Result{Outcome: Unknown}))
		}
		return each(ends, func(s Thread) []Thread { return []Thread{s.stopped()} })
	})
}

// adopt takes a result in. One for a line that was left only counts as done.
func (t Thread) adopt(result Result) []Thread {
	if result.Call != "" && result.Outcome == OK && result.Step >= 0 {
		t.done = set(t.done, result.Call, max(t.done[result.Call], result.Step+1))
	}
	if result.Effect != t.flight {
		return []Thread{t}
	}
	if t.flight = 0; len(t.calls) > 0 {
		return t.adoptStep(result)
	}
	return t.adoptReply(result)
}

func (t Thread) adoptStep(result Result) []Thread {
	switch call := t.calls[0]; {
	case result.Outcome == Question:
		t.become(Waiting)
		t.question = result.Effect
	case result.Outcome == Unknown:
		t.become(Interrupted)
	case result.Outcome == OK && call.Resumable && t.done[call.ID] < call.Steps:
		return []Thread{t}
	default:
		t.answer(result.Outcome)
	}
	t.next()
	return []Thread{t}
}

func (t Thread) adoptReply(result Result) []Thread {
	if result.Outcome != OK && result.Text != "" {
		t.add(Entry{Role: Assistant, Text: result.Text, Outcome: Partial})
	}
	var others []Thread
	switch mayWait := t.waits < mostWaits; {
	case result.Outcome == OK:
		t.add(Entry{Role: Assistant, Text: result.Text})
		if t.calls, t.waits = result.Calls, 0; len(t.calls) == 0 {
			t.owed, t.first = false, 0
		}
	case result.Outcome == Summarised:
		t.waits, t.asked = 0, false
		whole := t // The summary's last piece adds a message, so none can join in the same change.
		whole.mark()
		others = []Thread{whole}
	case result.Outcome == Overflow: // A summary may or may not be able to make room.
		others = t.adoptReply(Result{Outcome: Error})
	case mayWait && (result.Outcome == Refused || result.Outcome == Unknown && t.rules.ResendUnknown):
		t.waits++
		t.until = result.Time + max(result.Wait, leastWait)
	case result.Outcome == Unknown:
		t.become(Interrupted)
	default:
		t.become(Failed)
	}
	t.next()
	return append(others, t)
}

// unprompted lists the states that the thread may reach in one step, with nobody's help.
func (t Thread) unprompted(now int64) []Thread {
	switch {
	case len(t.held) > 0 || t.stopping:
		return each(t.settled(), func(t Thread) []Thread { return []Thread{t.run()} })
	case t.status != Running || t.flight != 0 || now < t.until:
		return nil
	case len(t.calls) > 0 && t.calls[0].Steps == 0:
	case len(t.calls) > 0:
		if t.done[t.calls[0].ID] < t.calls[0].Steps {
			return nil
		}
		t.answer(OK) // An earlier try did every step.
		t.next()
	case len(t.queue) > 0:
		t.until = 0
		t.next()
	default:
		t.until = 0
	}
	return []Thread{t.run()}
}

// crashed lists what a crash can leave.
func (t Thread) crashed(now int64) []Thread {
	t.held, t.stopping = nil, false
	unknown := t
	unknown.flight, unknown.held = cutOff, []Result{{Effect: cutOff, Outcome: Unknown, Time: now}}
	return t.eitherOf(t, unknown)
}

// eitherOf chooses what is left when the thread is cut off. An effect that began is
// unknown. One that was due is unknown only if its attempt had been reserved.
func (t Thread) eitherOf(known, unknown Thread) []Thread {
	switch {
	case t.flight != 0:
		return []Thread{unknown}
	case t.status == Running && t.until == 0:
		return []Thread{known, unknown}
	}
	return []Thread{known}
}

func each(states []Thread, step func(Thread) []Thread) (after []Thread) {
	for _, state := range states {
		after = append(after, step(state)...)
	}
	return after
}
