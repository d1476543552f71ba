package simtest

import (
	"testing"
	"time"

	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func TestATurnFlushesOnceForEachEffectAndTwiceMore(t *testing.T) {
	replies := map[string]func(*sim) answer{
		"a reply":           (*sim).say,
		"file tools":        func(s *sim) answer { return s.say().writing("a.txt", s.name("f")).readingNothing(s.name("f")) },
		"a call":            func(s *sim) answer { return s.say().opening(s.name("c")) },
		"calls of one step": func(s *sim) answer { return s.say().acting(s.name("c"), 1).acting(s.name("c"), 1) },
		"a call of steps":   func(s *sim) answer { return s.say().acting(s.name("c"), 5) },
	}
	if testing.Short() {
		t.Skip("Flushes are counted natively, as they are the same on every host.")
	}
	for name, reply := range replies {
		t.Run(name, func(t *testing.T) {
			_, err := simulate(t, options{}, func(s *sim) {
				s.setUp()
				s.create()
				// The second turn finds the thread open, and the third finds it closed.
				for _, pause := range []time.Duration{0, 0, time.Minute} {
					s.pass(pause)
					s.countFlushes(s.threads[0], reply)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// countFlushes plays a turn with four replies of a kind.
func (s *sim) countFlushes(t *thread, reply func(*sim) answer) {
	flushed := func() int { return s.disk.Flushes(store.FileName(t.id)) + s.disk.Flushes(store.FileName(t.id)+"-wal") }
	flushesBefore, effectsBefore := flushed(), s.world.count
	s.send(t, s.name("u"), "")
	for replies := 0; len(s.flights) > 0; s.settle() {
		e, with := s.flights[0], s.say()
		if e.Call != "" {
			with = report(e, transcript.OutcomeOK)
		} else if replies++; replies <= 4 {
			with = reply(s)
		}
		s.end(e, with)
	}
	s.look(t)
	flushes, effects := flushed()-flushesBefore, s.world.count-effectsBefore
	if t.view.Status != model.Idle || flushes <= effects || flushes > effects+2 {
		s.failf("a turn with %d effects flushed %d times, and left the thread %s", effects, flushes, t.view.Status)
	}
}
