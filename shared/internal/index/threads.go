package index

import (
	"math"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
)

const listOrder = " ORDER BY pinned DESC, updated DESC, id"

// Threads lists pinned threads first, and then the most recently updated.
func (ix *Index) Threads() ([]api.ThreadSummary, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	threads := []api.ThreadSummary{}
	err := ix.db.Query("SELECT summary FROM threads"+listOrder, nil, func(row sqlitedb.Row) error {
		threads = append(threads, api.ThreadSummary{})
		return row.Scan(sqlitedb.JSON{Value: &threads[len(threads)-1]})
	})
	return threads, err
}

// Put sets a thread's row in the list. Its text is stale until Sync has seen the same head.
func (ix *Index) Put(summary api.ThreadSummary) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.db.Tx(func() error { return ix.put(summary) })
}

// put writes nothing, and so costs no flush, if the row is as it should be.
func (ix *Index) put(summary api.ThreadSummary) error {
	return ix.db.Exec(`INSERT INTO threads (id, pinned, updated, head, title, summary) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (id) DO UPDATE SET pinned = ?2, updated = ?3, head = ?4, title = ?5, summary = ?6 WHERE summary != ?6`,
		summary.ID, summary.Pinned, summary.Updated, summary.Head, summary.Title, sqlitedb.JSON{Value: summary})
}

// Stale names the threads that need a Sync. The oldest is first, because a search
// gives first what was synced last.
func (ix *Index) Stale() ([]string, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	var stale []string
	err := ix.db.Query("SELECT id FROM threads WHERE synced IS NOT head ORDER BY updated, id", nil, func(row sqlitedb.Row) error {
		stale = append(stale, "")
		return row.Scan(&stale[len(stale)-1])
	})
	return stale, err
}

// Remove forgets a thread, and leaves none of its text in the file or its log.
func (ix *Index) Remove(thread string) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.withWords(func() error {
		err := ix.db.Tx(func() error {
			if err := ix.dropTexts(thread, 0, math.MaxInt64); err != nil {
				return err
			}
			return ix.db.Exec("DELETE FROM threads WHERE id = ?", thread)
		})
		if err != nil {
			return err
		}
		return ix.db.Checkpoint()
	})
}
