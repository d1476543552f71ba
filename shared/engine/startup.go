package engine

import (
	"errors"
	"maps"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

// openHost opens the host store, and reads all that a start needs of it. If it fails, it can be called again.
func (e *Engine) openHost() (work map[string]store.Work, moving bool, err error) {
	if e.host, err = store.OpenHost(e.ports.Disk, e.now()); err != nil {
		return nil, false, err
	}
	work, err = e.host.Work()
	if err == nil {
		moving, err = e.openMoves()
	}
	if err == nil {
		err = e.openMCP()
	}
	// The link comes last, as nothing takes it back.
	if err == nil {
		err = e.openLink()
	}
	if err != nil {
		return nil, false, errors.Join(err, e.host.Close())
	}
	return work, moving, nil
}

// openListed opens those listed threads whose costs the ledger may lack, so that it has them
// before any request is held to a limit. The others are left to resume.
func (e *Engine) openListed(work map[string]store.Work) {
	for _, id := range slices.Sorted(maps.Keys(work)) {
		if work[id] == store.Building {
			e.setBuilding(id, true)
		} else if e.host.MayLackCosts(id) {
			_ = e.withLock(id, (*thread).open) // resume tries again.
		}
	}
}

// resume lets the listed threads go on, and removes those that were half made.
func (e *Engine) resume(work map[string]store.Work) {
	defer close(e.recovered)
	for _, id := range slices.Sorted(maps.Keys(work)) {
		if work[id] == store.Building {
			e.discard(id)
			continue
		}
		// A thread that cannot be opened is reported by threads.list.
		err := e.withThread(id, func(t *thread) error {
			t.listed = true
			return nil
		})
		if api.KindOf(err) == api.NotFound {
			_ = e.host.ClearWork(id)
		}
	}
}
