package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/index"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// catalog is the list of threads. It is kept in memory, so that it is current even
// when the disk is full, and written to the index as each thread is closed.
type catalog struct {
	disk Disk

	mu sync.Mutex
	// index is opened on first use.
	index     *index.Index
	discarded int
	// rows holds the threads seen since the start, and indexed what the index holds.
	rows, indexed map[string]api.ThreadSummary
}

func newCatalog(e *Engine) *catalog {
	return &catalog{disk: e.ports.Disk, rows: map[string]api.ThreadSummary{}}
}

// note records a thread's present state.
func (c *catalog) note(summary api.ThreadSummary) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rows[summary.ID] = summary
}

// waitsForUser knows only of the threads that were opened since the start, as every running task is.
func (c *catalog) waitsForUser(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rows[id].HoldsTask()
}

// noteUnreadable lists a thread that cannot be opened, and words the cause for the user.
func (c *catalog) noteUnreadable(id string, cause error) error {
	problem := api.AsError(cause)
	if problem.Kind == api.Corrupt {
		problem = damage(cause)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	summary, seen := c.rows[id]
	if !seen {
		_ = c.use(func(*index.Index) error { return nil }) // The index may still know its title.
		summary = c.indexed[id]
	}
	summary.ID, summary.Status, summary.Problem = id, api.StatusFailed, problem
	summary.Parent, _ = api.ParentOf(id)
	c.rows[id] = summary
	return problem
}

func (c *catalog) wasDamaged(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	summary, seen := c.rows[id]
	if !seen {
		summary = c.indexed[id]
	}
	return summary.Problem != nil && summary.Problem.Kind == api.Corrupt
}

// use runs work on the index. A damaged index is thrown away, and work runs on an empty one.
func (c *catalog) use(work func(*index.Index) error) error {
	err := c.tryUse(work)
	if api.KindOf(err) != api.Corrupt {
		return err
	}
	_ = c.closeIndex()
	c.discarded++
	if err := sqlitedb.Remove(c.disk, index.FileName); err != nil {
		return err
	}
	return c.tryUse(work)
}

func (c *catalog) tryUse(work func(*index.Index) error) error {
	if c.index == nil {
		opened, err := index.Open(c.disk)
		if err != nil {
			return err
		}
		c.index = opened
		summaries, err := opened.Threads()
		if err != nil {
			_ = c.closeIndex()
			return err
		}
		c.indexed = make(map[string]api.ThreadSummary, len(summaries))
		for _, summary := range summaries {
			c.indexed[summary.ID] = summary
		}
	}
	return work(c.index)
}

// sync brings the index up to a thread's head.
func (c *catalog) sync(summary api.ThreadSummary, line iter.Seq2[transcript.Message, error]) error {
	// Damage to the thread must not be taken for damage to the index.
	var unreadable error
	readable := func(yield func(transcript.Message, error) bool) {
		for message, err := range line {
			if unreadable = err; err != nil {
				yield(message, api.Errorf(api.Unavailable, "%s", err.Error()))
				return
			}
			if !yield(message, nil) {
				return
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.use(func(index *index.Index) error { return index.Sync(summary, readable) })
	if err == nil {
		c.indexed[summary.ID] = summary
	}
	return cmp.Or(unreadable, err)
}

// remove drops a thread. If the index cannot be written, the next list tries again.
func (c *catalog) remove(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.rows, id)
	if c.use(func(index *index.Index) error { return index.Remove(id) }) == nil {
		delete(c.indexed, id)
	}
}

// known is every thread that memory or the index knows of. An index that cannot be read counts as empty.
func (c *catalog) known() map[string]api.ThreadSummary {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.use(func(*index.Index) error { return nil })
	known := maps.Clone(c.rows)
	for id, summary := range c.indexed {
		if _, seen := known[id]; !seen {
			known[id] = summary
		}
	}
	return known
}

// stale writes the list to the index, and names the threads whose text it lacks.
func (c *catalog) stale() (ids []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.use(func(index *index.Index) error {
		if err := c.putRows(index); err != nil {
			return err
		}
		ids, err = index.Stale()
		return err
	})
	return ids, err
}

func (c *catalog) putRows(index *index.Index) error {
	for _, id := range slices.Sorted(maps.Keys(c.rows)) {
		summary, old := c.rows[id], c.indexed[id]
		if api.KindOf(problemOf(summary)) != api.Corrupt && summary.Problem != nil {
			continue // Any other problem may pass, so it is not worth keeping.
		}
		if api.KindOf(problemOf(summary)) == api.KindOf(problemOf(old)) {
			old.Problem = summary.Problem
		}
		if summary == old {
			continue
		}
		if err := index.Put(summary); err != nil {
			return err
		}
		c.indexed[id] = summary
	}
	return nil
}

func problemOf(summary api.ThreadSummary) error {
	if summary.Problem == nil {
		return nil
	}
	return summary.Problem
}

func (c *catalog) search(query string, limit int) (hits []api.SearchHit, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.use(func(index *index.Index) error {
		hits, err = index.Search(query, limit)
		return err
	})
	return hits, err
}

// rebuilds counts the times that the index was thrown away, and so had to be filled again.
func (c *catalog) rebuilds() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.discarded
}

func (c *catalog) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index != nil {
		_ = c.putRows(c.index) // The index can be rebuilt, so it is no loss if this fails.
	}
	return c.closeIndex()
}

func (c *catalog) closeIndex() error {
	opened := c.index
	if c.index, c.indexed = nil, nil; opened == nil {
		return nil
	}
	return opened.Close()
}
