package simtest

import (
	"errors"
	"fmt"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// The rules that a saved script can break.
const (
	runTwice    = "a run had its effect twice"
	slotTwice   = "a time of the schedule had two runs"
	unrecorded  = "a script ran without a durable run of its own"
	askedAModel = "a run asked a model"
	falseStatus = "a run's status is false"
	unreported  = "the times of the schedule are not each run or reported"
)

const savedInterval = 20 * time.Minute

// savedRun is one saved script, which opens a page, on a schedule and at the user's word.
type savedRun struct {
	*sim
	id     string
	script api.ScriptRef
	from   time.Time
	// effects holds the effect of each run by its number, and slots the run of each time of the schedule.
	effects map[int64]*effect
	slots   map[int64]int64
}

func wanderThroughRuns(modules engine.Modules) func(*sim) {
	return func(s *sim) {
		r := &savedRun{sim: s, effects: map[int64]*effect{}, slots: map[int64]int64{}}
		s.judge, s.ports.Modules, s.rules.ResendUnknown = r, modules, s.random.IntN(2) == 0
		r.save()
		s.loss, s.crashed = s.randomLoss, s.planFault
		// The audit needs every run, and only so many are kept.
		for s.planFault(); s.counts["crashes"] < crashesInRun-1 && r.newest() < api.MaxRunsKept-20; {
			r.step()
		}
		r.audit()
	}
}

func (r *savedRun) save() {
	r.setUp()
	r.id = insist(r.sim, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: "saved", Title: "Saved"}).ID
	r.world.route("saved", r.id)
	insist(r.sim, api.TurnSend, api.SendParams{Thread: r.id, Text: r.name("u")})
	source := fmt.Sprintf(`await files.write("began", ""); await tools.page_open({url: %q})`, pageOrigin+"saved")
	r.end(r.flights[0], r.say().calling("code", object{"source": source}, model.Call{}))
	r.settle()
	r.end(r.flights[0], report(r.flights[0], transcript.OutcomeOK))
	r.settle()
	r.end(r.flights[0], r.say())
	r.settle()
	r.script.Script = insist(r.sim, api.ScriptsSave, api.SaveParams{Name: "Saved", Thread: r.id}).ID
	r.from = r.clock.Now().Add(savedInterval)
	insist(r.sim, api.ScriptsSchedule, api.ScheduleParams{Script: r.script.Script, Schedule: &api.Schedule{Every: int64(savedInterval.Minutes())}})
}

func (r *savedRun) step() {
	r.disturb()
	view, err := call(r.sim, api.ThreadsGet, api.ThreadRef{Thread: r.id})
	r.settle()
	switch roll := r.random.IntN(20); {
	case roll == 0:
		r.quit()
	case roll == 1:
		act(r.sim, api.TurnStop, api.ThreadRef{Thread: r.id}, func() {})
	case roll < 5:
		act(r.sim, api.ScriptsRun, r.script, func() {})
	case roll < 7:
		r.log("the computer sleeps")
		r.clock.sleep(pick(r.sim, time.Minute, 17*time.Minute, 3*time.Hour))
	case len(r.flights) > 0 && roll < 18:
		e := r.flights[0]
		r.end(e, pick(r.sim, cutOff(), report(e, transcript.OutcomeError), report(e, transcript.OutcomeOK), report(e, transcript.OutcomeOK)))
		r.settle()
	case err == nil && view.Status == api.StatusInterrupted && roll < 17:
		act(r.sim, pick(r.sim, api.TurnRetry, api.TurnContinue, api.TurnContinue), api.ResumeParams{Thread: r.id}, func() {})
	default:
		r.clock.sleep(pick(r.sim, 0, savedInterval))
		r.pass(time.Minute)
	}
}

// durableRuns is what a loss of power would leave of the newest runs.
func (r *savedRun) durableRuns(most int64) []api.ScriptRun {
	host, err := store.OpenHost(r.disk.Flushed(store.HostFile), 0)
	r.must(err)
	runs, err := host.Runs(r.script.Script, most)
	r.must(errors.Join(err, host.Close()))
	return runs
}

func (r *savedRun) newest() int64 {
	if runs := r.durableRuns(1); len(runs) > 0 {
		return runs[0].Number
	}
	return 0
}

func (r *savedRun) slotAt(millis int64) int64 {
	return (millis - r.from.Add(-savedInterval).UnixMilli()) / savedInterval.Milliseconds()
}

func (r *savedRun) effectBegan(e *effect) {
	if r.from.IsZero() {
		return
	} else if e.Call == "" {
		r.failf(askedAModel)
	}
	for _, run := range r.durableRuns(api.MaxRunsKept) {
		if run.Status == api.RunMissed {
			continue
		}
		r.log("effect %d began: of %+v", e.ID, run)
		if slot := r.slotAt(run.Time); r.effects[run.Number] != nil {
			r.failf("%s: %+v", runTwice, run)
		} else if run.Scheduled && r.slots[slot] != 0 {
			r.failf("%s: %d and %+v", slotTwice, r.slots[slot], run)
		} else if run.Scheduled {
			r.slots[slot] = run.Number
		}
		r.effects[run.Number] = e
		return
	}
	r.failf(unrecorded)
}

func (r *savedRun) effectEnded(e *effect, result model.Result) {
	r.log("effect %d ended: %s", e.ID, result.Outcome)
}

// audit holds the list of runs to the effects and the clock, after a last loss of power.
func (r *savedRun) audit() {
	r.disk.Plan("", 0)
	r.heal()
	r.powerOff()
	var slots int64
	for _, run := range insist(r.sim, api.ScriptsRuns, r.script).Runs {
		r.counts["runs checked: "+string(run.Status)]++
		if run.Scheduled {
			slots += max(run.Missed, 1)
		}
		e := r.effects[run.Number]
		delete(r.effects, run.Number)
		if !map[api.RunStatus]bool{
			api.RunDone:    e != nil && e.outcome == model.OK,
			api.RunFailed:  e != nil && e.outcome == model.Error,
			api.RunMissed:  e == nil,
			api.RunRunning: e != nil && len(r.flights) > 0 && r.flights[0] == e,
			api.RunStopped: true,
			api.RunUnknown: true,
		}[run.Status] {
			r.failf("%s: %+v, whose effect is %+v", falseStatus, run, e)
		}
	}
	if len(r.effects) > 0 {
		r.failf("%s: %v", unrecorded, r.effects)
	}
	// The latest time may still wait for the thread.
	next, now := insist(r.sim, api.ScriptsGet, r.script).Next, r.clock.millis()
	if slots != r.slotAt(next)-1 || r.slotAt(next) < r.slotAt(now) || r.slotAt(next) > r.slotAt(now)+1 {
		r.failf("%s: %d are listed, %d have come, and the next is number %d", unreported, slots, r.slotAt(now), r.slotAt(next))
	}
	if report := insist(r.sim, api.StorageCheck, api.CheckParams{}); len(report.Findings) > 0 {
		r.failf("the store is damaged: %+v", report.Findings)
	}
}
