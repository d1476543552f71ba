package model

import (
	"slices"
	"strings"
)

// Action is something that the user does. It gives the states that may follow, or none if it must be refused.
type Action func(Thread) []Thread

// Nothing is an action that the rules take no notice of, such as a change of model.
func Nothing(t Thread) []Thread { return []Thread{t} }

// Send does prepare and then sends a message, unless its request id has been used.
func Send(text, request string, prepare Action) Action {
	return func(t Thread) []Thread {
		if slices.Contains(t.requests, request) {
			return []Thread{t}
		}
		if request != "" {
			t.requests = with(t.requests, request)
		}
		return each(prepare(t), func(t Thread) []Thread {
			if t.queue = with(t.queue, text); t.status == Running {
				return []Thread{t}
			}
			if t.status != Waiting {
				t.first = 0
			}
			return t.goOn()
		})
	}
}

// goOn resumes without running any call that was left open.
func (t Thread) goOn() []Thread {
	switch t.status {
	case Waiting:
		t.answerAll(Denied, Stopped)
	case Interrupted:
		t.answerAll(Unknown, Stopped)
	default: // After a rewind, any of them may have run.
		t.answerAll(Unknown, Unknown)
	}
	t.become(Running)
	t.next()
	return []Thread{t}
}

func (t Thread) stopped() Thread {
	switch t.status {
	case Interrupted:
		t.answerAll(Unknown, Stopped)
	case Running, Waiting:
		t.answerAll(Stopped, Stopped)
	default:
		return t
	}
	t.become(Stopped)
	t.next()
	return t
}

// Stop gives every call a result, and leaves the queue.
func Stop(t Thread) []Thread { return []Thread{t.stopped()} }

// Retry lets the unknown or failed effect happen once more.
func Retry(t Thread) []Thread {
	if t.status != Interrupted && t.status != Failed {
		return nil
	}
	t.become(Running)
	t.next()
	return []Thread{t}
}

// Continue repeats no call, and tells the model what is unknown.
func Continue(t Thread) []Thread {
	if t.status == Running || t.status == Waiting || t.status == Idle && len(t.queue) == 0 {
		return nil
	}
	if t.status != Interrupted || len(t.calls) > 0 {
		return t.goOn()
	}
	told := t
	if told.add(Entry{Role: Note}); t.rules.Summarises { // A lost summary is no news to the model.
		return append(told.goOn(), t.goOn()...)
	}
	return told.goOn()
}

// Answer answers the question that an effect asked.
func Answer(question int, allow bool) Action {
	return func(t Thread) []Thread {
		if t.status != Waiting || t.question != question {
			return nil
		}
		if !allow {
			return t.goOn()
		}
		t.become(Running)
		t.approved = true
		t.next()
		return []Thread{t}
	}
}

// Rewind goes to one of the points, and leaves the thread at rest.
func Rewind(points []*Point) Action {
	return func(t Thread) (states []Thread) {
		for _, point := range points {
			t.story, t.head = point.story, point
			switch {
			case t.status != Running && t.status != Waiting:
				t.become(t.status)
			case t.owed:
				t.become(Stopped)
			default:
				t.become(Idle)
			}
			states = append(states, t)
		}
		return states
	}
}

// TakeBack withdraws the newest queued message, or else rewinds the unfinished turn.
// returned is the text that came back, if any did.
func TakeBack(returned string) Action {
	return func(t Thread) []Thread {
		var texts []string
		states := []Thread{t}
		switch last := len(t.queue) - 1; {
		case last >= 0:
			texts, states[0].queue = t.queue[last:], t.queue[:last]
		case t.first == 0:
			return nil
		default:
			for _, entry := range t.line[t.first-1:] {
				if entry.Role == User {
					texts = append(texts, entry.Text)
				}
			}
			states = Rewind([]*Point{t.head.Adding(t.first - 1).parent})(t)
		}
		if returned != "" && returned != strings.Join(texts, "\n\n") {
			return nil
		}
		return states
	}
}

// Write saves a file, and does not disturb a turn. Unless it is quiet, it is news to a model that has been sent anything.
func Write(path, content string, quiet bool) Action {
	return func(t Thread) []Thread {
		if !quiet && len(t.line) > 0 && t.files[path] != content {
			t.news = with(t.news, path)
		}
		t.files = set(t.files, path, content)
		t.mark()
		return []Thread{t}
	}
}

// Fork is a new thread at one of the points. It knows which steps the threads that it may come from have done.
func Fork(from []Thread, points []*Point) []Thread {
	return each(from, func(t Thread) []Thread { return Rewind(points)(Thread{rules: t.rules, done: t.done}) })
}

// Import is a new thread from a bundle. It is at rest, and an effect that was under way is unknown.
func Import(from []Thread) []Thread {
	return each(from, func(source Thread) []Thread {
		t := Fork([]Thread{source}, []*Point{source.head})[0]
		t.queue = source.queue
		unknown := t
		unknown.become(Interrupted)
		unknown.mark()
		return source.eitherOf(t, unknown)
	})
}
