package engine

import (
	"errors"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// change is one transaction on a thread, and what follows once it is durable.
type change struct {
	*store.Tx
	thread *thread
	events []api.Event
	// launch is the effect that this transaction has reserved.
	launch *flight
	jobs   []jobLaunch
	tasks  []taskLaunch
	wake   int64
	inner  *innerResult
	// heldAtGate means that the turn waits for its linked folder.
	heldAtGate bool
	// awaitsTasks means that the call which is due waits for tasks.
	awaitsTasks bool
	inherited   inherited
	// model, setup and the note on grants are looked up once, when a decision first needs them.
	model  *model
	setup  transcript.Setup
	grants string
	// cutOff means that an attempt of an earlier owner was found open.
	cutOff  bool
	rewound bool
	// stopper is who a Stop is put down to, if not the user.
	stopper string
}

// change runs one transaction, and so one flush: it stores the receipts that are
// held, does work, which may be nil, and then takes the turn as far as its next effect.
func (t *thread) change(work func(*change) error) error {
	if work == nil {
		return t.transact(nil)
	}
	return t.transact(func(c *change) error {
		if err := checkHere(c.At.Info.Departure); err != nil {
			return err
		} else if c.At.Info.Errand.End != "" {
			return errTaskEnded
		}
		return work(c)
	})
}

// transact is change for the steps of a move, which alone may write to a thread that is frozen or sealed.
func (t *thread) transact(work func(*change) error) error {
	if t.problem != nil && t.problem.Kind == api.Corrupt {
		return t.problem
	}
	c := &change{thread: t}
	var refused bool
	err := t.markActive()
	if err == nil {
		err = t.store.Update(t.engine.now(), func(tx *store.Tx) error {
			c.Tx = tx
			workspace := tx.At.Workspace
			if err := c.settleAttempts(); err != nil {
				return err
			}
			if t.stopWanted && tx.At.Info.Departure.Move == "" {
				if err := c.stop(); err != nil {
					return err
				}
			}
			if work != nil {
				if err := work(c); err != nil {
					refused = api.KindOf(err) != api.Unavailable && api.KindOf(err) != api.Corrupt
					return err
				}
			}
			err := c.obeyParent()
			if err == nil {
				err = c.obeyAgentSwitch()
			}
			if err == nil {
				err = c.drive()
			}
			if err == nil {
				err = c.endIfOver()
			}
			if tx.At.Workspace != workspace {
				c.events = append(c.events, api.Event{Type: api.EventFiles})
			}
			return err
		})
	}
	if err != nil {
		c.failed(err, refused)
		return err
	}
	c.committed()
	return nil
}

func (t *thread) markActive() error {
	if t.active {
		return nil
	}
	err := t.engine.host.SetWork(t.id, store.Active)
	t.active = err == nil
	return err
}

// failed forgets what the transaction assumed. refused means that the caller's
// request was at fault, not the store.
func (c *change) failed(err error, refused bool) {
	t := c.thread
	if !refused || len(c.events) > 0 {
		t.context = nil
	}
	if c.launch != nil {
		t.engine.settleCharge(c.launch)
	}
	if c.Tx != nil {
		// The commit may be on the disk after all, but these effects never began.
		for _, attempt := range c.Reserved() {
			t.hold(attempt, store.Receipt{Outcome: transcript.OutcomeUnsent})
		}
	}
	if !refused {
		t.retries++
		t.noteProblem(err)
	}
}

func (c *change) committed() {
	t := c.thread
	if t.problem != nil {
		// A commit that was reported as failed may have happened, unannounced.
		c.events = append(c.events, api.Event{Type: api.EventRewound}, api.Event{Type: api.EventFiles})
	}
	for source := range t.held {
		if cmd := t.commands[source]; cmd != nil {
			t.letGo(cmd)
		}
	}
	t.held, t.problem, t.retries, t.stopWanted, t.wake = nil, nil, 0, false, c.wake
	for _, flight := range t.flights {
		if flight.script != nil {
			c.followScript(flight)
		} else if !c.At.IsFirst(flight.intent.ID) {
			flight.cancel()
		}
	}
	// A tool call must wait for the fence, which can be put up while the model thinks.
	if c.cutOff || (c.launch != nil && c.launch.intent.Kind != turn.IntentTool && t.fenced < c.At.Epoch) {
		t.fenceSoon(c.At.Epoch)
	}
	if c.rewound {
		t.endJobsOffLine()
	}
	for _, job := range c.jobs {
		t.launchJob(job)
	}
	if c.launch != nil {
		t.start(c.launch)
	}
	c.launchTasks()
	c.followFolder()
	// The commit stands even if it cannot be read back; the retry then publishes it.
	t.noteProblem(t.publish(c.events))
	c.followTasks()
	_ = t.followRuns() // The next commit, or the next look at the scripts, tries again.
}

// noteProblem publishes a failure of the store, if err is one.
func (t *thread) noteProblem(err error) {
	if err == nil {
		return
	}
	t.problem, t.retryAt = api.AsError(err), t.engine.now()+(retryBase<<min(t.retries, retryDoublings)).Milliseconds()
	if t.problem.Kind == api.Corrupt {
		t.problem = damage(err)
		if t.cancelAll(); isTask(t.id) && !t.reported {
			t.reported = true
			t.engine.visitSoon(t.id)
		}
	}
	if t.shown.ID != "" {
		t.show(withProblem(t.shown, t.problem), nil)
	}
}

func (t *thread) noteDamage(err error) {
	if api.KindOf(err) == api.Corrupt && t.store != nil && (t.problem == nil || t.stalled()) {
		t.noteProblem(err)
	}
}

func damage(cause error) *api.Error {
	return api.Errorf(api.Corrupt, "This thread cannot be changed, because %w. It is kept as it is, and you can export what still reads.", cause)
}

// head gathers what a decision depends on.
func (c *change) head() (turn.Head, error) {
	t, e := c.thread, c.thread.engine
	if t.context == nil {
		loaded, err := c.Context()
		if err != nil {
			return turn.Head{}, err
		}
		t.context = &loaded
	}
	queued, err := c.OldestQueued()
	if err != nil {
		return turn.Head{}, err
	}
	reports, err := c.untoldReports(c.At.State)
	if err != nil {
		return turn.Head{}, err
	}
	if c.model == nil {
		if c.model, err = e.modelOf(c.At.Info); err == nil {
			c.setup, err = e.setupFor(t.id, c.At.Info, c.model)
		}
		if err == nil {
			c.grants, err = e.grantsNote(c.setup)
		}
		if err != nil {
			return turn.Head{}, err
		}
	}
	return c.withPacks(turn.Head{
		Revision: c.At.Head, State: c.At.State, Workspace: c.At.Workspace, Context: *t.context,
		NextMessage: c.At.LastMessage + 1, Queued: queued, QueueLength: c.At.Queued, Reports: reports,
		Room: api.MaxRevisions - c.At.Revisions,
		Now:  c.Now, Source: c.model.source(), Window: c.model.ContextTokens, Setup: c.setup, Grants: c.grants,
		Limits: turn.Limits{Intents: api.MaxIntents, Calls: api.MaxCalls, Waits: api.MaxRefusalWaits, StepBytes: api.MaxStepBytes},
	}), nil
}

// observe has the turn decide on an observation, and stores its proposal.
func (c *change) observe(observation turn.Observation) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	return c.decide(head, observation)
}

func (c *change) decide(head turn.Head, observation turn.Observation) error {
	head, err := c.withScriptAccount(head, observation)
	if err != nil {
		return err
	}
	proposal, err := turn.Decide(head, observation)
	if err != nil {
		return asConflict(err)
	}
	return c.apply(proposal)
}

func asConflict(err error) error {
	if conflict, ok := errors.AsType[turn.ConflictError](err); ok {
		return api.Errorf(api.Conflict, "%w", conflict)
	}
	return err
}

func (c *change) apply(proposal turn.Proposal) error {
	if proposal.Inner != nil {
		c.noteInner(*proposal.Inner)
	}
	entries, err := c.Apply(proposal)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if context := c.thread.context; context != nil {
			*context = context.With(entry)
		}
		if entry.Role != transcript.RoleSetup {
			c.events = append(c.events, api.Event{Type: api.EventMessage, Message: &entry})
		}
	}
	return nil
}

func (c *change) rewind(revision int64) error {
	if err := notForTasks(c.thread.id, "be rewound"); err != nil {
		return err
	}
	c.thread.context, c.rewound = nil, true
	c.events = append(c.events, api.Event{Type: api.EventRewound})
	return c.Rewind(revision)
}

func (c *change) rewindBefore(id int64) error {
	revision, err := c.Revision(id)
	if err != nil {
		return err
	}
	if revision.Parent == 0 {
		return api.Errorf(api.Invalid, "Revision %d is the thread's start, so nothing comes before it.", id)
	}
	return c.rewind(revision.Parent)
}
