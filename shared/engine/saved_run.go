package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// A run is in the host store, with its slot used up, before its thread commits it. So a crash between the two
// leaves one that is reported as missed, and never one that runs twice. How it went is read from the thread.

const runTextBytes = 400

func newRun(script store.Script, status api.RunStatus, time int64) api.ScriptRun {
	return api.ScriptRun{Script: script.ID, Name: script.Name, Number: script.Runs + 1, Status: status, Time: time, Thread: script.Thread}
}

// start begins a run, which if scheduled is that of the script's slot.
func (s *savedScripts) start(script store.Script, scheduled bool) (run api.ScriptRun, _ error) {
	arguments, err := s.host.ScriptArguments(script.ID)
	if err == nil {
		err = s.giveThread(&script)
	}
	if err != nil {
		return run, err
	}
	now, how := s.ports.Clock.Now(), "by the user"
	run = newRun(script, api.RunRunning, now.UnixMilli())
	if run.Scheduled = scheduled; scheduled {
		script.Slot, how = s.plan(script).After(script.Slot), "on its schedule"
	}
	begin := turn.RunSaved{
		Run:  transcript.Run{Script: script.ID, Name: script.Name, Number: run.Number, Scheduled: scheduled},
		Call: transcript.Call{Name: tools.Code.Spec.Name, Arguments: arguments},
		Note: fmt.Sprintf("The saved script %q was run %s, on %s. The next call is that run, and not yours.", script.Name, how, now.Format("2006-01-02 at 15:04")),
	}
	_, err = s.changeThread(script.Thread, func(c *change) error {
		if err := cmp.Or(c.thread.checkStaying(), c.checkRoom()); err != nil {
			return err
		}
		begin.Tip = c.At.Tip
		if err := c.observe(begin); err != nil {
			return err
		}
		run.Message = c.At.State.First
		s.followed.Store(script.Thread, true)
		if err := s.host.PutRun(script, run); err != nil {
			return err
		}
		s.events.emit(api.Event{Type: api.EventScripts, Run: new(run)})
		return nil
	})
	return run, err
}

// giveThread makes sure that a script's thread is here, and makes another for one that was deleted.
func (s *savedScripts) giveThread(script *store.Script) error {
	if s.remote.has(script.Thread) {
		return api.Errorf(api.Conflict, "The script's thread lives on the host. Bring it back, or save the script there.")
	} else if s.exists(script.Thread) || s.moves.isInstalling(script.Thread) {
		return nil
	}
	info := script.Successor
	info.Title, info.Created, info.Updated = script.Name, s.now(), s.now()
	made, err := s.build(info, nil)
	if err != nil {
		return err
	}
	script.Thread = made.ID
	return s.host.UpdateScript(*script)
}

// settleRuns catches up with what a crash, a failed write or a deletion has kept from the host store.
func (s *savedScripts) settleRuns() error {
	open, err := s.host.OpenRuns()
	for _, run := range open {
		s.followed.Store(run.Thread, true)
		failure := s.withThread(run.Thread, (*thread).followRuns)
		if kind := api.KindOf(failure); kind == api.NotFound || kind == api.Corrupt {
			run.Status, run.Text = api.RunUnknown, "Its thread was deleted or damaged before the run had ended."
			failure = s.updateRun(run)
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (e *Engine) updateRun(run api.ScriptRun) error {
	err := e.host.UpdateRun(run)
	if err == nil {
		e.events.emit(api.Event{Type: api.EventScripts, Run: &run})
	}
	return err
}

// followRuns copies how the thread's open runs stand to the host store.
func (t *thread) followRuns() error {
	e := t.engine
	if _, followed := e.saved.followed.Load(t.id); !followed {
		return nil
	} else if t.problem != nil {
		return t.problem // What can be read may not be what is on the disk.
	}
	open, err := e.host.OpenRuns()
	if err = cmp.Or(err, t.store.Flush()); err != nil {
		return err
	}
	over := true
	for _, was := range open {
		if was.Thread != t.id {
			continue
		}
		run, err := t.standing(was)
		if run.Text = transcript.Clip(run.Text, runTextBytes); err == nil && run != was {
			err = e.updateRun(run)
		}
		if err != nil {
			return err
		}
		over = over && run.Status != api.RunRunning && run.Status != api.RunWaiting
	}
	if over {
		e.saved.followed.Delete(t.id)
	}
	return nil
}

func (t *thread) standing(run api.ScriptRun) (api.ScriptRun, error) {
	at, err := t.store.Position()
	if err != nil {
		return run, err
	}
	note, _, err := t.store.Message(run.Message)
	if err != nil && api.KindOf(err) != api.NotFound {
		return run, err
	}
	if note.Run == nil || note.Run.Script != run.Script || note.Run.Number != run.Number {
		run.Status, run.Missed, run.Message, run.Text = api.RunMissed, 1, 0, "Bobbin was shut down, or could not write to the disk, as the run began. Nothing was done."
		return run, nil
	}
	switch state := at.State; {
	case state.Reply != run.Message+1 || state.Answered == state.Calls || state.Status == turn.Idle:
		return t.ending(run)
	case at.Info.Departure.Sealed:
		run.Status, run.Text = api.RunUnknown, "Its thread was moved before the run had ended."
	case state.Status == turn.Running:
		run.Status, run.Text = api.RunRunning, ""
	case state.Status == turn.Interrupted:
		run.Status, run.Text = api.RunUnknown, state.Reason
	case state.Question != nil:
		run.Status, run.Text = api.RunWaiting, state.Question.Text
	default:
		run.Status, run.Text = api.RunWaiting, state.Reason
	}
	return run, nil
}

var runEndings = map[transcript.Outcome]api.RunStatus{
	transcript.OutcomeOK: api.RunDone, transcript.OutcomeError: api.RunFailed,
	transcript.OutcomeDenied: api.RunStopped, transcript.OutcomeStopped: api.RunStopped,
}

func (t *thread) ending(run api.ScriptRun) (api.ScriptRun, error) {
	message, previous, err := t.store.Message(run.Message + 2)
	if err != nil && api.KindOf(err) != api.NotFound {
		return run, err
	}
	run.Status, run.Text = api.RunStopped, "Its thread was rewound before the run had ended."
	if previous == run.Message+1 && message.Role == transcript.RoleTool {
		block := message.Blocks[0]
		run.Status = cmp.Or(runEndings[block.Result.Outcome], api.RunUnknown)
		run.Text = strings.TrimPrefix(block.Text, string(block.Result.Outcome)+": ")
	}
	return run, nil
}
