package engine

import (
	"cmp"
	"errors"

	"bobbin/shared/api"
)

const theAgent = "The other agent"

var errAgentsOff = api.Errorf(api.Forbidden, "Other agents are turned off.")

func errNotAgents(id string) error {
	return api.Errorf(api.NotFound, "Bobbin has no task %.80q for other agents. The id is wrong, or the user has deleted, moved or taken back its thread.", id)
}

// withAgentThread is an agent's only way to a thread: one that an agent began, while the switch is on.
func (e *Engine) withAgentThread(id string, work func(*thread) error) error {
	err := e.withThread(id, func(t *thread) error {
		switch settings, err := e.host.Settings(); {
		case err != nil:
			return err
		case !settings.OtherAgents:
			return errAgentsOff
		case t.shown.Agent.Name == "", t.shown.Status == api.StatusMoved:
			return errNotAgents(id)
		}
		return work(t)
	})
	if api.KindOf(err) == api.NotFound {
		return errNotAgents(id)
	}
	return err
}

func isAtWork(thread api.Thread) bool {
	return thread.Status == api.StatusRunning || thread.Status == api.StatusWaiting || len(thread.Tasks) > 0
}

// eachAgentThreadAtWork passes over a thread that cannot be opened, as that can do nothing.
func (e *Engine) eachAgentThreadAtWork(visit func(*thread) error) error {
	listed, err := e.allThreads()
	ids := map[string]bool{}
	for _, t := range e.openThreads() {
		ids[t.id] = true
	}
	for _, summary := range listed {
		if summary.Status == api.StatusRunning || summary.Status == api.StatusWaiting {
			ids[summary.ID] = true
		}
	}
	for id := range ids {
		_ = e.withThread(id, func(t *thread) error {
			if t.shown.Agent.Name != "" && (isAtWork(t.shown) || t.runsCommands()) {
				err = errors.Join(err, visit(t))
			}
			return nil
		})
	}
	return err
}

// shutOutAgents comes before a change of host, since the user turned the switch on for the agents of one computer.
func (e *Engine) shutOutAgents() error {
	settings, err := e.host.Settings()
	if err == nil && settings.OtherAgents {
		_, err = e.setSettings(e.ctx, api.SettingsChange{OtherAgents: new(false)})
	}
	return err
}

// dismissAgents follows the switch's turning off, so that nothing waits for a thread's next step.
func (e *Engine) dismissAgents() error {
	return e.eachAgentThreadAtWork(func(t *thread) error {
		t.cancelUnlessRecorded(t.change(nil))
		return nil
	})
}

// obeyAgentSwitch comes before each step. With the switch off, it stops what was under way for an agent,
// which cannot come back to a task: that is the user's own thread from then on.
func (c *change) obeyAgentSwitch() error {
	t, agent := c.thread, c.At.Info.Agent
	if agent.Name == "" || c.At.Info.Departure.Move != "" {
		return nil
	}
	settings, err := t.engine.host.Settings()
	if err == nil && agent.Drives {
		err = c.closeAgentCall()
	}
	if err != nil || settings.OtherAgents {
		return err
	}
	if !agent.Drives {
		c.At.Info.Agent = api.Agent{}
	}
	// A task that was at rest has just been taken up by the user.
	if agent.Drives || isAtWork(t.shown) || t.runsCommands() {
		return c.stopAll()
	}
	return nil
}

// stopAll also ends the tasks and jobs that a Stop would leave running.
func (c *change) stopAll() error {
	for _, cmd := range c.thread.commands {
		if cmd.job != 0 {
			cmd.cancel(nil)
		}
	}
	return cmp.Or(c.stop(), c.stopTasks(anyTask))
}

func (t *thread) stopAs(who string) error {
	if !isAtWork(t.shown) {
		return nil
	}
	err := t.change(func(c *change) error {
		c.stopper = who
		return c.stopAll()
	})
	t.cancelUnlessRecorded(err)
	return err
}
