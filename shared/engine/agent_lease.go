package engine

import (
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
)

// agentLease is how long a call goes on with no agent following it. The user must not be asked for one that is gone.
const agentLease = 30 * time.Second

// callLease is kept only in memory, so a restart ends it too.
type callLease struct{ stopTimer func() }

// renewLease lets the thread's call go on for a while.
func (t *thread) renewLease() {
	e, id, lease := t.engine, t.id, new(callLease)
	t.dropLease()
	lease.stopTimer = e.ports.Clock.AfterFunc(agentLease, func() {
		if !e.agents.leases.CompareAndDelete(id, lease) || !e.enter() {
			return
		}
		defer e.busy.Done()
		_ = e.withThread(id, func(t *thread) error { // One that cannot be opened does nothing.
			if t.isAbandoned(t.shown.Status) {
				t.cancelUnlessRecorded(t.change(nil))
			}
			return nil
		})
	})
	e.agents.leases.Store(id, lease)
}

func (t *thread) dropLease() {
	if lease, held := t.engine.agents.leases.LoadAndDelete(t.id); held {
		lease.(*callLease).stopTimer()
	}
}

func (t *thread) isAbandoned(status api.Status) bool {
	if !t.shown.Agent.Drives || (status != api.StatusRunning && status != api.StatusWaiting) {
		return false
	}
	_, held := t.engine.agents.leases.Load(t.id)
	return !held
}

// closeAgentCall leaves nothing that the user could allow or retry behind the agent's back: it may do that again itself.
func (c *change) closeAgentCall() error {
	switch status := c.At.State.Status; {
	case status == turn.Interrupted:
		return c.observe(turn.Continue{})
	case c.thread.isAbandoned(api.Status(status)):
		c.stopper = "Bobbin, having lost touch with the agent,"
		return c.stop()
	}
	return nil
}
