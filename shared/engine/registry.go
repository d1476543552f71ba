package engine

import (
	"cmp"
	"maps"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

// mostAtRest bounds the open threads that have nothing to do: each holds a SQLite cache.
const mostAtRest = 12

// withThread runs work with the thread open, recovered and locked.
func (e *Engine) withThread(id string, work func(*thread) error) error {
	defer e.evict()
	return e.withOpen(id, work)
}

// withOpen is withThread for a caller that may hold the lock of one of the thread's tasks.
func (e *Engine) withOpen(id string, work func(*thread) error) error {
	return e.withLock(id, func(t *thread) error {
		if err := t.load(); err != nil {
			return err
		}
		err := work(t)
		t.noteDamage(err)
		return err
	})
}

// withLock runs work with the thread locked, whether or not it can be opened.
func (e *Engine) withLock(id string, work func(*thread) error) error {
	if !store.ValidID(id) || e.isBuilding(id) {
		return noSuchThread(id)
	}
	t := e.lookUp(id)
	for t.mu.Lock(); t.gone; t.mu.Lock() {
		t.mu.Unlock()
		t = e.lookUp(id)
	}
	defer t.unlock()
	return work(t)
}

// threadAfter runs work, and returns the thread as that leaves it.
func (e *Engine) threadAfter(id string, work func(*thread) error) (view api.Thread, err error) {
	err = e.withThread(id, func(t *thread) error {
		if err := work(t); err != nil {
			return err
		}
		view = t.snapshot()
		return nil
	})
	return view, err
}

func noSuchThread(id string) error {
	return api.Errorf(api.NotFound, "There is no thread %.80q. Use an id from threads.list.", id)
}

func (e *Engine) lookUp(id string) *thread {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.threads[id]
	if t == nil {
		t = &thread{engine: e, id: id}
		e.threads[id] = t
	}
	e.uses++
	t.lastUse = e.uses
	return t
}

// openThreads lists the open threads, the most recently used first.
func (e *Engine) openThreads() []*thread {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.SortedFunc(maps.Values(e.threads), func(a, b *thread) int { return cmp.Compare(b.lastUse, a.lastUse) })
}

func (e *Engine) evict() {
	open := e.openThreads()
	if len(open) <= mostAtRest {
		return
	}
	atRest := 0
	for _, t := range open {
		if !t.mu.TryLock() {
			continue
		}
		if t.atRest() {
			if atRest++; atRest > mostAtRest {
				_ = t.release()
			}
		}
		t.mu.Unlock()
	}
}
