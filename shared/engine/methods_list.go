package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.ThreadsList, (*Engine).listThreads)
	handle(api.ThreadsSearch, (*Engine).searchThreads)
}

func (e *Engine) listThreads(ctx context.Context, _ api.Empty) (api.ThreadList, error) {
	threads, err := e.withRemote(ctx, e.allThreads)
	slices.SortFunc(threads, func(a, b api.ThreadSummary) int {
		if a.Pinned != b.Pinned {
			if a.Pinned {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(b.Created, a.Created), cmp.Compare(a.ID, b.ID))
	})
	return api.ThreadList{Threads: threads}, err
}

// allThreads lists the threads in any order. Their files are the authority: a thread
// that the index lacks is read, and a row without a file is dropped.
func (e *Engine) allThreads() ([]api.ThreadSummary, error) {
	<-e.recovered
	e.scratch.sweepOnce()
	known := e.catalog.known()
	stored, err := e.storedThreads()
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		if summary, listed := known[id]; !listed || (summary.Problem != nil && summary.Problem.Kind != api.Corrupt) {
			_ = e.withThread(id, func(*thread) error { return nil }) // A failure is listed as its problem.
		}
	}
	for id := range known {
		if !stored[id] {
			e.catalog.remove(id)
		}
	}
	threads := []api.ThreadSummary{}
	for id, summary := range e.catalog.known() {
		if stored[id] {
			threads = append(threads, summary)
		}
	}
	return threads, nil
}

// storedThreads names the threads on the disk, and removes what a cut-off deletion left.
func (e *Engine) storedThreads() (map[string]bool, error) {
	files, err := e.ports.Disk.List()
	if err != nil {
		return nil, sqlitedb.DiskError(err)
	}
	stored := map[string]bool{}
	for _, file := range files {
		if id, ok := store.ThreadOf(file); ok && !e.isBuilding(id) {
			stored[id] = stored[id] || file == store.FileName(id)
		}
	}
	// A parent sorts before its tasks.
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		if !stored[id] {
			delete(stored, id)
			e.removeLeftovers(id)
		} else if e.deleteIfOrphan(id) {
			delete(stored, id)
		}
	}
	return stored, nil
}

func (e *Engine) removeLeftovers(id string) {
	_ = e.withLock(id, func(*thread) error { // The next list tries again.
		if e.exists(id) {
			return nil
		}
		return sqlitedb.Remove(e.ports.Disk, store.FileName(id))
	})
}

func (e *Engine) searchThreads(ctx context.Context, params api.SearchParams) (api.SearchHits, error) {
	limit, err := pageSize(params.Limit, 50, 200)
	if err != nil {
		return api.SearchHits{}, err
	}
	hits, rebuilt, err := e.search(params.Query, limit)
	if rebuilt {
		hits, _, err = e.search(params.Query, limit)
	}
	if err == nil {
		hits = e.withRemoteHits(ctx, params, hits, limit)
	}
	return api.SearchHits{Hits: append([]api.SearchHit{}, hits...)}, err
}

func (e *Engine) search(query string, limit int) (hits []api.SearchHit, rebuilt bool, err error) {
	threads, err := e.allThreads()
	if err != nil {
		return nil, false, err
	}
	before := e.catalog.rebuilds()
	stale, err := e.catalog.stale()
	if err != nil {
		return nil, false, err
	}
	for _, id := range stale {
		// A thread that is damaged or gone must not keep the others from being found.
		if err := e.withThread(id, (*thread).syncIndex); api.KindOf(err) == api.Unavailable {
			return nil, false, err
		}
	}
	hits, err = e.catalog.search(query, limit)
	hits = slices.DeleteFunc(hits, func(hit api.SearchHit) bool {
		return !slices.ContainsFunc(threads, func(t api.ThreadSummary) bool { return t.ID == hit.Thread })
	})
	return hits, e.catalog.rebuilds() != before, err
}
