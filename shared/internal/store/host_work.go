package store

import "bobbin/shared/internal/sqlitedb"

// Work is why start-up must look at a thread.
type Work string

// The kinds of work.
const (
	// Building means that the thread's file may be half made, and is to be removed.
	Building Work = "building"
	// Active means that the thread may have a turn to resume, or changes that the index lacks.
	Active Work = "active"
)

// SetWork lists a thread for start-up.
func (h *Host) SetWork(thread string, work Work) error {
	return h.exec("INSERT OR REPLACE INTO work VALUES (?, ?)", thread, string(work))
}

// ClearWork takes a thread off that list.
func (h *Host) ClearWork(thread string) error {
	return h.exec("DELETE FROM work WHERE thread = ?", thread)
}

// Work returns the list.
func (h *Host) Work() (map[string]Work, error) {
	listed := map[string]Work{}
	err := h.read(func() error {
		return h.db.Query("SELECT thread, kind FROM work", nil, func(row sqlitedb.Row) error {
			var thread, kind string
			err := row.Scan(&thread, &kind)
			listed[thread] = Work(kind)
			return err
		})
	})
	return listed, err
}
