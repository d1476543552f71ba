package simtest

import (
	"testing/synctest"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/internal/simtest/crashdisk"
)

// kill ends the engine without letting it reach the disk or the world again.
func (s *sim) kill() {
	s.disk.Crash()
	synctest.Wait()
	arrived, _ := s.world.take()
	for _, e := range append(s.flights, arrived...) {
		e.answer <- answer{err: errDead}
	}
	synctest.Wait()
	if s.flights = nil; s.engine != nil {
		_ = s.engine.Close() // It can only report the crash.
	}
}

// quit closes the engine in good order, which cuts off what is under way, and starts the next.
func (s *sim) quit() {
	s.log("QUIT")
	s.counts["orderly restarts"]++
	closing := s.engine
	s.closing = true
	go func() { _ = closing.Close() }() // The disk may be failing.
	if s.settle(); s.engine == closing {
		s.ended(false)
		s.start()
	}
}

func (s *sim) ended(powerLost bool) {
	s.engine, s.faultsSeen = nil, s.disk.Faults()
	s.clock.dropAll()
	s.world.engineDied()
	for _, t := range s.threads {
		if t.shown = false; s.closing {
			t.belief.Closing()
		}
		t.belief.Crashed(powerLost)
	}
	s.closing = false
}

func (s *sim) restart() {
	s.kill()
	loss := s.loss()
	s.log("CRASH at operation %d: %s", s.disk.Operations(), loss)
	s.counts["crashes"]++
	s.counts["crashes: "+string(loss)]++
	s.disk.Restart(loss)
	s.ended(loss != crashdisk.Kill)
	s.crashed()
}

// start opens the engine, and again after each crash that keeps it from opening.
func (s *sim) start() {
	for s.engine == nil {
		var err error
		switch s.engine, err = engine.Open(s.ports, nil); {
		case err == nil:
		case s.down():
			s.restart()
		case s.faulted() && api.KindOf(err) == api.Unavailable:
			s.faultsSeen = s.disk.Faults()
			s.heal()
		default:
			s.failf("the engine does not open: %w", err)
		}
	}
	s.settle()
}

// unflushedDisk is a host that has turned flushes off.
type unflushedDisk struct{ engine.Disk }

func (d unflushedDisk) Open(name string, create bool) (engine.File, error) {
	file, err := d.Disk.Open(name, create)
	return unflushedFile{file}, err
}

type unflushedFile struct{ engine.File }

func (unflushedFile) Sync() error { return nil }
