package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

// moves is what the engine holds in memory of its moves. The stores have all that a crash must not lose.
type moves struct {
	engine *Engine
	// due wakes tend, and missed has it publish what the host's events would have told.
	due    chan struct{}
	missed atomic.Bool

	mu sync.Mutex
	// driven holds, by thread, the moves that this engine is taking further now, and progress also those that wait for the host.
	driven   map[string]*driving
	progress map[string]reported
	// touched is when each move's last step came, in Unix milliseconds.
	touched    map[string]int64
	installing map[string]store.Move
	staging    *staging
}

// driving is the right to take a thread's move further.
type driving struct {
	// cancel is nil for a move that is only being settled, or has begun to switch.
	cancel context.CancelCauseFunc
	asked  bool
	done   chan struct{}
}

type reported struct {
	api.MoveProgress
	move string
}

type staging struct {
	move   string
	cancel context.CancelFunc
	done   chan struct{}
}

// openMoves keeps the threads that a crash left half installed from being opened.
func (e *Engine) openMoves() (pending bool, err error) {
	m := &moves{
		engine: e, due: make(chan struct{}, 1), driven: map[string]*driving{}, progress: map[string]reported{},
		touched: map[string]int64{}, installing: map[string]store.Move{},
	}
	open, err := e.host.OpenMoves()
	for _, move := range open {
		if !move.Leaving && move.Outcome == api.MoveActivated && !move.Applied {
			m.installing[move.Thread] = move
		}
	}
	e.moves = m
	return len(open) > 0, err
}

// recordMove changes this side's record of a move, which it begins if need be. change may be nil.
func (e *Engine) recordMove(ref api.MoveRef, leaving bool, change func(*store.Move) error) (store.Move, error) {
	switch {
	case !store.ValidID(ref.Thread):
		return store.Move{}, noSuchThread(ref.Thread)
	case isTask(ref.Thread):
		return store.Move{}, notForTasks(ref.Thread, "be moved")
	case !store.ValidID(ref.Move) || isTask(ref.Move):
		return store.Move{}, api.Errorf(api.Invalid, "A move's id is up to 64 lower-case letters and digits.")
	case ref.Store != e.storeID:
		return store.Move{}, api.Errorf(api.Forbidden, "That move began with another store, so this one cannot know its outcome.")
	}
	e.moves.touch(ref.Move)
	begun := false
	move, err := e.host.ChangeMove(ref.Move, func(move *store.Move) error {
		if begun = move.ID == ""; begun {
			*move = store.Move{ID: ref.Move, Thread: ref.Thread, Time: e.now(), Leaving: leaving}
		}
		if move.Thread != ref.Thread || move.Leaving != leaving {
			return api.Errorf(api.Invalid, "That id belongs to another move.")
		} else if change == nil {
			return nil
		}
		return change(move)
	})
	if begun {
		e.moves.tendSoon()
	}
	return move, err
}

// noteFrozen has a thread thawed whose move's record was lost with the host store.
func (m *moves) noteFrozen(thread string, mark store.Departure) {
	if mark.Move == "" || mark.Sealed {
		return
	}
	_, _ = m.engine.host.ChangeMove(mark.Move, func(move *store.Move) error { // The next opening tries again.
		if move.ID == "" {
			*move = store.Move{ID: mark.Move, Thread: thread, Time: m.engine.now(), Leaving: true}
			m.tendSoon()
		}
		return nil
	})
}

func (m *moves) tendSoon() { poke(m.due) }

// retried has tend take up a step that fails halfway, as its caller may never come back.
func retried[P, R any](step func(*Engine, context.Context, P) (R, error)) func(*Engine, context.Context, P) (R, error) {
	return func(e *Engine, ctx context.Context, params P) (R, error) {
		result, err := step(e, ctx, params)
		if err != nil {
			e.moves.tendSoon()
		}
		return result, err
	}
}

func (m *moves) catchUpSoon() {
	m.missed.Store(true)
	m.tendSoon()
}

func (m *moves) touch(move string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.touched[move] = m.engine.now()
}

// lastTouched also forgets the moves that are over.
func (m *moves) lastTouched(open []store.Move) map[string]int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	stale := m.engine.now() - frozenLease.Milliseconds()
	maps.DeleteFunc(m.touched, func(id string, at int64) bool {
		return at < stale && !slices.ContainsFunc(open, func(move store.Move) bool { return move.ID == id })
	})
	return maps.Clone(m.touched)
}

// setInstalling names the move whose copy is being put in a thread's place, or with the zero value none.
func (m *moves) setInstalling(thread string, move store.Move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.installing[thread] = move; move.ID == "" {
		delete(m.installing, thread)
	}
}

func (m *moves) isInstalling(thread string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.installing[thread].ID != ""
}

// isApplied does not trust a record whose commit was reported as failed.
func (m *moves) isApplied(move store.Move) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return move.Applied && m.installing[move.Thread].ID != move.ID
}

// open lists the moves for which something is left to do.
func (m *moves) open() ([]store.Move, error) {
	open, err := m.engine.host.OpenMoves()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, move := range m.installing {
		if !slices.ContainsFunc(open, func(listed store.Move) bool { return listed.ID == move.ID }) {
			open = append(open, move)
		}
	}
	return open, err
}

// involves reports whether a move, and not the host's list, is to say where a thread lives.
func (m *moves) involves(thread string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, pending := m.progress[thread]
	return pending || m.driven[thread] != nil || m.installing[thread].ID != ""
}

// claim gives the right to drive a thread's move, or else names who has it.
func (m *moves) claim(thread string, own *driving) (other *driving) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if other = m.driven[thread]; other == nil {
		own.done = make(chan struct{})
		m.driven[thread] = own
	}
	return other
}

func (m *moves) release(thread string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.driven[thread].done)
	delete(m.driven, thread)
}

// report publishes how far a move is, if that is news.
func (m *moves) report(move string, progress api.MoveProgress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.progress[progress.Thread] == (reported{progress, move}) {
		return
	}
	if m.progress[progress.Thread] = (reported{progress, move}); progress.Step == api.MoveDone || progress.Step == api.MoveRolledBack {
		delete(m.progress, progress.Thread)
	}
	m.engine.events.emit(api.Event{Thread: progress.Thread, Type: api.EventMove, Move: &progress})
}

func (m *moves) isUnderway(move store.Move) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.progress[move.Thread].move == move.ID
}

func (m *moves) underway() []api.MoveProgress {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := []api.MoveProgress{}
	for _, thread := range slices.Sorted(maps.Keys(m.progress)) {
		all = append(all, m.progress[thread].MoveProgress)
	}
	return all
}

func (m *moves) forget(move store.Move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.progress[move.Thread].move == move.ID {
		delete(m.progress, move.Thread)
	}
}

// forgetPending drops the moves that waited for a host which is no longer the paired one.
func (m *moves) forgetPending() {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.progress, func(thread string, _ reported) bool { return m.driven[thread] == nil })
}

// beginStaging lets one import run at a time, which bounds the memory that moves take.
func (m *moves) beginStaging(ctx context.Context, move string, cancel context.CancelFunc) (done func(), err error) {
	own := &staging{move: move, cancel: cancel, done: make(chan struct{})}
	for {
		m.mu.Lock()
		other := m.staging
		if other == nil {
			m.staging = own
		}
		if m.mu.Unlock(); other == nil {
			break
		} else if err := await(ctx, other.done); err != nil {
			return nil, err
		}
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.staging = nil
		close(own.done)
	}, nil
}

func (m *moves) endStaging(ctx context.Context, move string) error {
	m.mu.Lock()
	running := m.staging
	if m.mu.Unlock(); running == nil || running.move != move {
		return nil
	}
	running.cancel()
	return await(ctx, running.done)
}
