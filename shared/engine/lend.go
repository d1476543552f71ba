package engine

import (
	"context"
	"errors"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

var errPruned = api.Errorf(api.Conflict, "The thread's space was freed while it was being read. Try again.")

// lender lets a long read hold a thread for one batch at a time, so that its turn goes on.
// Between two batches the thread may be closed, and even deleted, which fails the next.
// It also lends a thread that is too damaged to be opened.
func (e *Engine) lender(ctx context.Context, id string) store.Lender {
	prunes, damaged := e.prunes.of(id), false
	return func(work func(*store.Thread) error) error {
		if ctx.Err() != nil {
			return errContextEnded
		}
		defer e.evict()
		return e.withLock(id, func(t *thread) error {
			if e.prunes.of(id) != prunes {
				return errPruned
			}
			if !damaged {
				err := t.load()
				if damaged = api.KindOf(err) == api.Corrupt; err != nil && !damaged {
					return err
				}
			}
			if t.store != nil {
				return work(t.store)
			}
			opened, err := store.OpenDamaged(e.ports.Disk, id)
			if api.KindOf(err) == api.NotFound {
				return noSuchThread(id)
			} else if err != nil {
				return err
			}
			return errors.Join(work(opened), opened.Close())
		})
	}
}

// noteDamage lists a thread as damaged, if err says that it is, and returns err.
func (e *Engine) noteDamage(id string, err error) error {
	if api.KindOf(err) == api.Corrupt {
		_ = e.withThread(id, func(*thread) error { return err })
	}
	return err
}

// prunes counts each thread's prunes, so that a long read can tell that one has come between.
type prunes struct {
	mu     sync.Mutex
	counts map[string]int
}

func (p *prunes) of(thread string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[thread]
}

// note ends the reads of a thread that are under way, which may need what is about to be deleted.
func (p *prunes) note(thread string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[thread]++
}
