package simtest

import (
	"flag"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/simtest/model"
)

var (
	crashes  = flag.Int("crashes", 2000, "how many random crashes to simulate")
	trustAll = flag.Bool("trusting", false, "do not look for each effect's attempt on the disk")
)

// crashesInRun keeps a run's threads short, and so its failures readable.
const crashesInRun = 10

func TestRandomCrashes(t *testing.T) {
	playCrashes(t, *crashes, "-crashes 1", (*sim).wander)
}

// playCrashes plays as many runs of a scenario as a number of crashes takes.
func playCrashes(t *testing.T, crashes int, oneRun string, scenario func(*sim)) {
	playSeeds(t, (crashes+crashesInRun-1)/crashesInRun, oneRun, func(t *testing.T, seed uint64) (map[string]int, error) {
		s, err := simulate(t, options{seed: seed}, scenario)
		return s.counts, err
	})
}

// wander does random things until the engine has crashed often enough.
func (s *sim) wander() {
	s.rules = model.Rules{ResendUnknown: s.random.IntN(4) == 0, Summarises: s.random.IntN(4) == 0}
	s.loss, s.crashed = s.randomLoss, s.planFault
	s.acknowledged = func() {
		if s.counts["crashes"] < crashesInRun-1 && s.disk.Unflushed() && s.random.IntN(12) == 0 {
			s.disk.Crash() // What is still unflushed must not be needed for this promise.
		}
	}
	s.planFault()
	s.setUp()
	for s.counts["crashes"] < crashesInRun-1 {
		s.step()
	}
	s.powerOff()
	s.audit()
}

func (s *sim) randomLoss() crashdisk.Loss {
	return pick(s, crashdisk.Keep, crashdisk.Drop, crashdisk.Tear, crashdisk.Tear, crashdisk.Kill, crashdisk.Kill)
}

// planFault sometimes aims at the recovery from the fault before.
func (s *sim) planFault() {
	fault := pick(s, crashdisk.Crash, crashdisk.Crash, crashdisk.Crash, crashdisk.Crash, crashdisk.FailedFlush, crashdisk.FailedFlush, crashdisk.Full, crashdisk.Frozen)
	if s.counts["crashes"] >= crashesInRun-1 {
		fault = ""
	}
	s.disk.Plan(fault, s.random.IntN(pick(s, 10, 60, 400, 400, 800)))
	s.planned = fault
}

// disturb goes on from a fault that has begun: to its end, or to a crash while it lasts.
func (s *sim) disturb() {
	if s.disk.Planned() {
		return
	}
	if s.planned != "" {
		s.counts["faults: "+string(s.planned)]++
		s.planned = ""
	}
	switch roll := s.random.IntN(8); {
	case roll == 0:
		s.disk.Crash()
		s.settle()
	case roll < 4 && s.disk.Active() != crashdisk.FailedFlush:
		s.heal()
		s.planFault()
	}
}

func (s *sim) step() {
	s.disturb()
	if s.needsList() {
		s.list()
		return
	}
	if len(s.threads) == 0 || (len(s.threads) < 3 && s.random.IntN(60) == 0) {
		s.create()
		return
	}
	if s.random.IntN(150) == 0 {
		s.quit()
		return
	}
	t := s.threads[max(s.random.IntN(len(s.threads)), s.random.IntN(len(s.threads)))]
	switch roll := s.random.IntN(20); {
	case !t.shown && s.random.IntN(3) > 0:
		s.look(t)
	case !t.routed:
		s.route(t)
	case len(s.flights) > 0 && roll < 13:
		e := pick(s, s.flights...)
		s.end(e, s.randomAnswer(e))
		s.settle()
	case roll < 2 || (t.view.Problem != nil || t.view.Activity != nil && t.view.Activity.Kind == api.ActivityWait) && roll < 10:
		s.pass(pick(s, time.Second, 4*time.Second, 30*time.Second))
	default:
		s.randomAction(t)
	}
}

// randomAction most often does what the thread seems to wait for.
func (s *sim) randomAction(t *thread) {
	switch roll := s.random.IntN(4); {
	case roll == 0 || t.view.Status == api.StatusRunning:
		s.anyAction(t)
	case t.view.Question != nil:
		s.answer(t, roll > 1)
	case t.view.Status == api.StatusInterrupted || t.view.Status == api.StatusFailed:
		pick(s, s.retry, s.retry, s.proceed)(t)
	case t.view.Status == api.StatusStopped && roll == 1:
		s.proceed(t)
	default:
		s.randomSend(t)
	}
}

func (s *sim) anyAction(t *thread) {
	switch roll := s.random.IntN(32); {
	case roll < 8:
		s.randomSend(t)
	case roll < 18:
		pick(s, s.stop, s.stop, s.stop, s.takeBack, s.takeBack, s.retry, s.proceed)(t)
	case roll < 22:
		// The largest is stored in chunks.
		content := make([]byte, pick(s, 0, 300, 300, 300, 5000, 40_000))
		_, _ = filestest.Noise(byte(s.random.Uint()), int64(len(content))).Read(content)
		s.write(t, s.randomPath(), append(content, s.name("f")...))
	case roll < 23:
		s.prune(t, s.random.IntN(2) == 0)
	case roll < 24 && len(s.threads) > 1:
		s.remove(t)
	case roll < 25 && len(s.threads) < 3 && t.shown && t.belief.Durable():
		s.transfer(t)
	case len(t.landings) > 0:
		s.goBack(t, pick(s, t.landings...))
	}
}

func (s *sim) goBack(t *thread, to landing) {
	switch roll := s.random.IntN(6); {
	case roll == 0 && len(s.threads) < 3:
		s.fork(t, to)
	case roll < 4 && to.prompt != 0:
		s.edit(t, to, s.name("u"), s.name("r"))
	default:
		s.rewind(t, to)
	}
}

// randomSend often repeats the last request id, as a client does that has had no answer.
func (s *sim) randomSend(t *thread) {
	if len(t.view.Queue) > 8 {
		s.takeBack(t)
		return
	}
	if t.request == "" || s.random.IntN(5) > 0 {
		t.request = pick(s, "", s.name("r"))
	}
	s.send(t, s.name("u"), t.request)
}
