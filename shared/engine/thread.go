package engine

import (
	"errors"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
)

// thread is an open thread. Everything here is guarded by mu, and nothing here is
// needed after a crash: the store is the authority.
type thread struct {
	engine *Engine
	id     string
	// lastUse orders open threads for eviction. The engine's lock guards it.
	lastUse int64

	mu    sync.Mutex
	store *store.Thread
	// loaded means that the rules for opening after a crash have been applied to the store.
	loaded bool
	// gone means that the thread was closed, and must be looked up again.
	gone bool
	// active means that this engine has durably listed the thread for start-up. listed means that
	// an earlier one had, which proves nothing: it may have been killed before its flush.
	active, listed bool
	// context is nil until a decision needs it.
	context   *turn.Context
	encodings encodings
	names     names

	// flights holds the attempts whose effects have not returned, by id.
	flights map[int64]*flight
	// commands holds those that run or are not yet stored, by source. terminal stays after its end, for its last output.
	commands map[string]*command
	terminal *terminal
	// held holds receipts that are not yet stored, by attempt name.
	held map[string]store.Receipt
	// fenced is the epoch that the App was last told of.
	fenced  int64
	gate    folderGate
	leaving *leaving
	agent   agentWatch

	// reported means that a task's end is on its way to the parent.
	reported bool

	// problem is the store's failure, and retries how often it has been tried since.
	problem *api.Error
	retries int
	// retryAt is fixed at the failure, or a client that polls would put the next try off for ever.
	retryAt int64
	// stopWanted is a Stop that the store could not take yet.
	stopWanted bool
	// wake is when a waiting intent is due, in Unix milliseconds.
	wake      int64
	stopTimer func()
	// shown is the thread as it was last published.
	shown api.Thread
}

const (
	// idleTime is how long a thread at rest stays open.
	idleTime = 20 * time.Second
	// A failed write is tried again after retryBase, which doubles a few times.
	retryBase      = 500 * time.Millisecond
	retryDoublings = 3
)

// unlock sets the timer for whatever the thread does next by itself, and lets go of it.
func (t *thread) unlock() {
	defer t.mu.Unlock()
	if t.stopTimer != nil {
		t.stopTimer()
	}
	if t.leaving != nil && t.leaving.awaited != t.underway() {
		poke(t.leaving.changed)
	}
	var delay time.Duration
	switch {
	case t.store == nil:
		t.forget()
		return
	case t.stalled():
		delay = time.Duration(t.retryAt-t.engine.now()) * time.Millisecond
	case t.atRest():
		delay = idleTime
	case t.wake != 0:
		delay = time.Duration(t.wake-t.engine.now()) * time.Millisecond
	default:
		return
	}
	t.stopTimer = t.engine.ports.Clock.AfterFunc(delay, t.onTimer)
}

func (t *thread) onTimer() {
	if !t.engine.enter() {
		return
	}
	defer t.engine.busy.Done()
	t.mu.Lock()
	defer t.unlock()
	switch {
	case t.gone:
	case t.atRest():
		_ = t.release()
	default:
		_ = t.change(nil) // A failure is published as the thread's problem.
	}
}

// stalled means that the store has failed in a way that may pass.
func (t *thread) stalled() bool { return t.problem != nil && t.problem.Kind != api.Corrupt }

func (t *thread) atRest() bool {
	return t.store != nil && t.leaving == nil && len(t.flights) == 0 && len(t.commands) == 0 && !t.stalled() && (t.shown.Status != api.StatusRunning || t.problem != nil)
}

// load opens the store and applies the rules for opening after a crash, unless that is done.
func (t *thread) load() error {
	if err := t.open(); err != nil || t.loaded {
		return err
	}
	t.loaded = true
	if unfinished, _ := t.unfinished(); unfinished || t.isAbandoned(t.shown.Status) {
		_ = t.change(nil) // A failure is published as the thread's problem, and reading still works.
	}
	return nil
}

// open is the part of load that takes no step: it reads the thread, and mends its entries in the ledger.
func (t *thread) open() error {
	if t.store != nil {
		return nil
	}
	if t.engine.moves.isInstalling(t.id) {
		return errInstalling
	}
	opened, err := store.Open(t.engine.ports.Disk, t.id)
	if api.KindOf(err) == api.NotFound {
		return noSuchThread(t.id)
	} else if err != nil {
		return t.engine.catalog.noteUnreadable(t.id, err)
	}
	t.store, t.loaded = opened, false
	if t.engine.catalog.wasDamaged(t.id) {
		t.noteProblem(store.Check(opened.Lend))
	}
	at, err := opened.Position()
	if err == nil {
		t.shown, err = t.view()
	}
	if err != nil {
		t.store = nil
		return errors.Join(t.engine.catalog.noteUnreadable(t.id, err), opened.Close())
	}
	t.engine.catalog.note(t.shown.ThreadSummary)
	_ = t.engine.host.Reconcile(opened) // Should this fail, the next charge tries again.
	t.engine.moves.noteFrozen(t.id, at.Info.Departure)
	return nil
}

func (t *thread) unfinished() (bool, error) {
	at, err := t.store.Position()
	return (at.State.Status == turn.Running && at.Info.Departure.Move == "") || at.SettledAttempts < at.LastAttempt, err
}

// release closes the thread. It leaves the start-up list only when nothing is left to do for it.
func (t *thread) release() error {
	if t.store == nil {
		return nil
	}
	if len(t.held) > 0 {
		_ = t.change(nil)
	}
	unfinished, err := t.unfinished()
	finished := (t.active || t.listed) && err == nil && !unfinished && !t.stalled() && t.syncIndex() == nil
	err = t.close()
	if finished && err == nil {
		// Should this fail, the next start looks at the thread once more.
		_ = t.engine.host.ClearWork(t.id)
	}
	t.forget()
	return err
}

// cancelAll ends all that the thread has under way, for a store that can take no more.
func (t *thread) cancelAll() {
	for _, flight := range t.flights {
		flight.cancel()
	}
	for _, cmd := range t.commands {
		t.letGo(cmd)
	}
}

// close drops the store and all that depends on it.
func (t *thread) close() error {
	t.cancelAll()
	if t.stopTimer != nil {
		t.stopTimer()
	}
	opened := t.store
	if t.store = nil; opened == nil {
		return nil
	}
	return opened.Close()
}

func (t *thread) forget() {
	t.engine.mu.Lock()
	defer t.engine.mu.Unlock()
	if !t.gone {
		t.gone = true
		delete(t.engine.threads, t.id)
	}
}

// syncIndex first flushes what a killed engine may have left, so that neither the index nor the start-up list gets ahead of the thread.
func (t *thread) syncIndex() error {
	at, err := t.store.Position()
	if err == nil && t.problem == nil {
		err = t.store.Flush()
	}
	if err != nil {
		return err
	}
	return t.engine.catalog.sync(t.shown.ThreadSummary, t.store.Backward(at.Tip))
}
