package engine

import (
	"cmp"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/schedule"
	"bobbin/shared/internal/store"
)

// savedScripts keeps the saved scripts and their schedules. The host store is the authority.
type savedScripts struct {
	*Engine
	// followed holds the ids of the threads that may have an open run.
	followed sync.Map

	// mu orders every change to a script. It is taken before a thread's lock.
	mu sync.Mutex
	// held says why a script that is due has not begun.
	held      map[string]string
	stopTimer func()
}

const (
	// lookAgain bounds a timer, which knows nothing of a computer's sleep or of a clock that is set.
	lookAgain = time.Minute
	tryAgain  = 5 * time.Second

	notRunning = "Bobbin was not running, or the computer was asleep."
)

func (s *savedScripts) plan(script store.Script) schedule.Plan {
	plan := schedule.Plan{Schedule: *script.Schedule}
	if zoned, is := s.ports.Clock.(port.Zoned); is {
		plan.Local = zoned.Local
	} else {
		zone := s.ports.Clock.Now().Location()
		plan.Local = func(at time.Time) time.Time { return at.In(zone) }
	}
	return plan
}

func (s *savedScripts) onTimer() {
	if !s.enter() {
		return
	}
	defer s.busy.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tend()
}

// tend brings the runs up to date, starts those that are due, and sets the timer. Whatever fails is tried again then.
func (s *savedScripts) tend() {
	if s.stopTimer != nil {
		s.stopTimer()
	}
	pause, again := lookAgain, false
	err := survive(func() error {
		unsettled := s.settleRuns()
		all, err := s.host.Scripts()
		for _, script := range all {
			if script.Schedule != nil {
				pause, again = min(pause, s.keep(script)), true
			}
		}
		return cmp.Or(err, unsettled)
	})
	if (again || err != nil) && s.keepsSchedules() && s.ctx.Err() == nil {
		s.stopTimer = s.ports.Clock.AfterFunc(pause, s.onTimer)
	}
}

func (s *savedScripts) keepsSchedules() bool { return !s.ports.Paused && !s.ports.Brief }

// keep reports the runs that a script has missed, and starts the one that is due. It returns how long the script needs nothing.
func (s *savedScripts) keep(script store.Script) time.Duration {
	plan, now := s.plan(script), s.ports.Clock.Now()
	if next, missed := plan.Skip(script.Slot, now); missed > 0 {
		first := plan.Time(script.Slot)
		script.Slot = next
		if s.miss(&script, first, missed) != nil {
			return tryAgain
		}
	}
	if wait := plan.Time(script.Slot).Sub(now); wait > 0 || !s.keepsSchedules() {
		delete(s.held, script.ID)
		return wait
	}
	if _, err := s.start(script, true); err != nil {
		s.held[script.ID] = err.Error()
		return tryAgain
	}
	delete(s.held, script.ID)
	return plan.Time(plan.After(script.Slot)).Sub(now)
}

// miss adds to the newest run if that was missed for the same reason, so that a long absence does not push out the history.
func (s *savedScripts) miss(script *store.Script, first time.Time, count int64) error {
	run := newRun(*script, api.RunMissed, first.UnixMilli())
	run.Scheduled, run.Missed, run.Text = true, count, cmp.Or(s.held[script.ID], notRunning)
	last, err := s.host.Runs(script.ID, 1)
	if err != nil {
		return err
	}
	if len(last) > 0 && last[0].Status == api.RunMissed && last[0].Text == run.Text {
		run.Number, run.Time, run.Missed = last[0].Number, last[0].Time, last[0].Missed+count
	}
	if err := s.host.PutRun(*script, run); err != nil {
		return err
	}
	script.Runs = run.Number
	s.events.emit(api.Event{Type: api.EventScripts, Run: &run})
	return nil
}
