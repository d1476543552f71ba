package simtest

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/simtest/model"
)

// options are what a test can change about a run.
type options struct {
	seed uint64
	// noFlushes gives the engine a disk whose flushes do nothing.
	noFlushes bool
	// trusting does not look for each effect's attempt on the disk.
	trusting bool
}

// sim is one run: an engine on one disk, through any number of crashes.
// It does one thing at a time, and lets the engine come to rest after each.
type sim struct {
	options
	random *rand.Rand
	rules  model.Rules
	disk   *crashdisk.Disk
	clock  *clock
	world  *world
	ports  engine.Ports
	engine *engine.Engine
	// closing means that the engine has been told to close.
	closing bool

	threads []*thread
	deleted []string
	// flights holds the effects that have not been answered, and requests every model request.
	flights, requests []*effect
	// loss chooses what the next crash keeps.
	loss func() crashdisk.Loss
	// crashed runs before each restart, and acknowledged after each action on a thread that succeeds.
	crashed, acknowledged func()
	planned               crashdisk.Fault
	// judge hears of every effect.
	judge judge
	// faultsSeen is the disk's count of faults when the engine last came to rest.
	faultsSeen int

	names  int
	counts map[string]int
	trace  []string
}

// simulate plays a scenario. Its error ends with the steps that led to it.
func simulate(t *testing.T, given options, scenario func(*sim)) (s *sim, err error) {
	synctest.Test(t, func(*testing.T) {
		s = newSim(given)
		defer s.kill()
		defer explain(&err, &s.trace)
		scenario(s)
	})
	return s, err
}

func newSim(given options) *sim {
	given.trusting = given.trusting || *trustAll
	s := &sim{
		options: given, random: rand.New(rand.NewPCG(given.seed, 1)), disk: crashdisk.New(given.seed),
		clock: &clock{now: time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)}, counts: map[string]int{},
		crashed: func() {}, acknowledged: func() {},
	}
	s.judge = s
	s.world = &world{
		disk: s.disk, trusting: s.trusting,
		threads: map[string]string{}, attempts: map[string]bool{}, newest: map[string]int64{}, unfenced: map[string]bool{},
	}
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], s.seed)
	s.ports = engine.Ports{Disk: s.disk, HTTP: s.world, App: s.world, Clock: s.clock, Random: rand.NewChaCha8(key)}
	if s.noFlushes {
		s.ports.Disk = unflushedDisk{s.disk}
	}
	return s
}

func (s *sim) log(format string, args ...any) {
	s.trace = append(s.trace, fmt.Sprintf(format, args...))
}

func (s *sim) failf(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

func (s *sim) must(err error) {
	if err != nil {
		panic(violation{err})
	}
}

// name is a word that nothing else in the run has.
func (s *sim) name(prefix string) string {
	s.names++
	return fmt.Sprint(prefix, s.names)
}

func (s *sim) down() bool { return s.disk.Active() == crashdisk.Crash }

// faulted reports whether an operation of the disk has failed since the engine last came to rest.
func (s *sim) faulted() bool { return s.disk.Faults() != s.faultsSeen }

// call runs a method, and leaves it to the caller to settle. Only the disk can excuse an error but a conflict.
func call[P, R any](s *sim, method api.Method[P, R], params P) (R, error) {
	result, err := method.Call(context.Background(), s.engine, params)
	synctest.Wait()
	if kind := api.KindOf(err); err != nil && kind != api.Conflict && !s.down() && (kind != api.Unavailable || !s.faulted()) {
		s.failf("%s failed (%s): %w", method.Name, kind, err)
	}
	return result, err
}

// insist repeats a method, through whatever goes wrong, until it succeeds.
func insist[P, R any](s *sim, method api.Method[P, R], params P) R {
	for {
		result, err := call(s, method, params)
		s.log("%s: %v", method.Name, api.KindOf(err))
		if s.settle(); err == nil {
			return result
		}
		if api.KindOf(err) == api.Conflict {
			s.failf("%s was refused: %w", method.Name, err)
		}
		s.heal()
	}
}

// settle waits for the engine, tells the model what it has done, and restarts it if it has crashed.
func (s *sim) settle() {
	for {
		synctest.Wait()
		s.noteArrivals()
		cancelled := slices.IndexFunc(s.flights, func(e *effect) bool { return e.ctx.Err() != nil })
		if cancelled < 0 || s.down() {
			break
		}
		s.end(s.flights[cancelled], s.afterCancel(s.flights[cancelled]))
	}
	if s.faultsSeen = s.disk.Faults(); s.down() {
		s.restart()
		s.start()
	}
}

func (s *sim) noteArrivals() {
	arrived, broken := s.world.take()
	s.flights = append(s.flights, arrived...)
	s.must(broken)
	for _, e := range arrived {
		if e.Call == "" {
			s.requests = append(s.requests, e)
			s.counts["model requests"]++
		} else {
			s.counts["tool steps"]++
		}
		s.judge.effectBegan(e)
	}
}

// judge holds effects to some rules. A sim's own are those of the reference model.
type judge interface {
	effectBegan(*effect)
	effectEnded(*effect, model.Result)
}

func (s *sim) effectBegan(e *effect) {
	t := s.thread(e.thread)
	s.log("%s: effect %d began: %s %d, as %s", t.title, e.ID, e.Call, e.Step, e.attempt)
	t.shown = false
	s.must(t.belief.Began(e.Effect, s.faulted()))
}

func (s *sim) effectEnded(e *effect, result model.Result) {
	t := s.thread(e.thread)
	s.log("%s: effect %d ended: %s %s with %d calls", t.title, e.ID, result.Outcome, result.Text, len(result.Calls))
	t.shown = false
	t.belief.Ended(result)
}

// end answers an effect, and leaves it to the caller to settle.
func (s *sim) end(e *effect, with answer) {
	s.flights = slices.DeleteFunc(s.flights, func(other *effect) bool { return other == e })
	result := with.result
	if result.Effect, result.Call, result.Step, result.Time = e.ID, e.Call, e.Step, s.clock.millis(); !e.resumable {
		result.Step = -1
	}
	s.judge.effectEnded(e, result)
	e.outcome = result.Outcome
	e.answer <- with
}

// pass lets time go by.
func (s *sim) pass(duration time.Duration) {
	s.log("%v pass", duration)
	for until := s.clock.Now().Add(duration); ; s.settle() {
		run := s.clock.next(until)
		for _, t := range s.threads {
			t.shown = false
			t.belief.Pass(s.clock.millis())
		}
		if run == nil {
			return
		}
		go run()
	}
}

func (s *sim) heal() {
	if fault := s.disk.Active(); fault == crashdisk.Full || fault == crashdisk.Frozen {
		s.log("the disk has room again")
		s.disk.Heal()
	}
}
