package simtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

// referenceTurn goes from an empty disk to a thread that is closed again. On the way it saves a file,
// and has a turn with a steer, a file tool, a call of two steps, a question and a provider's refusal.
// After a fault it does what a user would: it sends again what had no answer, and retries what is unknown.
func (s *sim) referenceTurn() { s.referenceTurnUntil(func() bool { return false }) }

func (s *sim) referenceTurnUntil(enough func() bool) {
	s.setUp()
	script := &referenceScript{sim: s}
	for range 200 {
		if enough() || script.step() {
			s.pass(time.Minute)
			return
		}
		if s.disk.Faults() > 0 && s.random.IntN(2) == 0 {
			s.heal()
		}
	}
	s.failf("the reference turn does not end")
}

type referenceScript struct {
	*sim
	written, sent, steered, refused, asked bool
}

func (r *referenceScript) step() (done bool) {
	if r.needsList() {
		r.list()
		return false
	}
	if len(r.threads) == 0 {
		r.create()
		return false
	}
	switch t := r.threads[0]; {
	case !t.routed:
		r.route(t)
	case !r.written:
		r.written = r.write(t, "mine.txt", []byte("the user's"))
	case !r.sent:
		r.sent = r.send(t, "u1000", "first")
	case !r.steered:
		r.steered = r.send(t, "u1001", "second")
	default:
		return r.goOn(t)
	}
	return false
}

func (r *referenceScript) goOn(t *thread) (done bool) {
	switch r.look(t); {
	case len(r.flights) > 0:
		r.end(r.flights[0], r.answerTo(r.flights[0]))
		r.settle()
	case !t.shown || t.view.Status == api.StatusRunning:
		r.pass(4 * time.Second)
	case t.view.Status == api.StatusWaiting:
		r.answer(t, true)
	case t.view.Status == api.StatusInterrupted:
		r.retry(t)
	default:
		r.checkEnd(t)
		return true
	}
	return false
}

func (r *referenceScript) answerTo(e *effect) answer {
	switch {
	case e.Step == 1 && !r.asked:
		r.asked = true
		return report(e, transcript.OutcomeQuestion)
	case e.Call != "":
		return report(e, transcript.OutcomeOK)
	case !slices.ContainsFunc(e.History, func(entry model.Entry) bool { return entry.Role == model.Tool }):
		return r.say().writing("theirs.txt", "the model's").acting(r.name("c"), 2)
	case !r.refused:
		r.refused = true
		return status(model.Refused, 429, "Too many requests.")
	}
	return r.say()
}

// checkEnd does without the model: whatever went wrong, the turn must end in the same way.
func (r *referenceScript) checkEnd(t *thread) {
	counts := map[string]int{}
	for _, entry := range t.line {
		counts[entry.Role+" "+entry.Outcome]++
	}
	if got, want := fmt.Sprint(t.view.Status, " ", counts), "idle map[assistant :2 tool ok:2 user :2]"; got != want {
		r.failf("the turn ended as %s, want %s", got, want)
	}
}

// mishap is a fault at one operation of the reference turn.
type mishap struct {
	fault crashdisk.Fault
	loss  crashdisk.Loss
	at    int
	// away means that the user does nothing after the fault, until the power fails as well.
	away bool
}

func TestEveryCrashPointOfAReferenceTurn(t *testing.T) {
	calm, err := simulate(t, options{}, (*sim).referenceTurn)
	if err != nil {
		t.Fatal(err)
	}
	flushes := calm.disk.FlushOperations()
	t.Logf("%9d operations, of which %d are flushes", calm.disk.Operations(), len(flushes))
	var mishaps []mishap
	// Between two flushes, a crash that drops what was written leaves the same disk at every operation.
	for _, at := range flushes {
		mishaps = append(mishaps,
			mishap{at: at, fault: crashdisk.Crash, loss: crashdisk.Drop},
			mishap{at: at, fault: crashdisk.Crash, loss: crashdisk.Kill},
			mishap{at: at, fault: crashdisk.Crash, loss: crashdisk.Kill, away: true},
			mishap{at: at, fault: crashdisk.FailedFlush},
			mishap{at: at, fault: crashdisk.Full},
			mishap{at: at, fault: crashdisk.Frozen})
	}
	for at := range calm.disk.Operations() {
		mishaps = append(mishaps, mishap{at: at, fault: crashdisk.Crash, loss: crashdisk.Keep}, mishap{at: at, fault: crashdisk.Crash, loss: crashdisk.Tear})
	}
	if testing.Short() {
		mishaps = slices.DeleteFunc(mishaps, func(m mishap) bool { return m.at%200 != 199 })
	}
	inParallel(t, len(mishaps), func(t *testing.T, run int) (map[string]int, error) {
		s, err := simulate(t, options{seed: uint64(run)}, mishaps[run].play)
		if err != nil {
			err = fmt.Errorf("with %+v: %w", mishaps[run], err)
		}
		return s.counts, err
	})
}

func (m mishap) play(s *sim) {
	s.loss = func() crashdisk.Loss { return m.loss }
	s.disk.Plan(m.fault, m.at)
	// What a fault has left unflushed is most at risk just after the next promise.
	s.acknowledged = func() {
		if s.disk.Faults() > 0 && !m.away && (m.loss == crashdisk.Kill || m.fault != crashdisk.Crash) {
			s.acknowledged = func() {}
			s.powerOff()
		}
	}
	if s.referenceTurnUntil(func() bool { return m.away && s.disk.Faults() > 0 }); s.disk.Planned() {
		s.failf("the turn has fewer operations than before")
	}
	if m.away {
		s.powerOff()
	}
	s.audit()
}
