package store

import (
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// In its parent's store, a task is an attempt that stays open, also across restarts, until it has the
// task's report as its receipt. The task's own store holds that report until then, as an Errand.

// Errand is a task's record of itself.
type Errand struct {
	// Base is the root of the files that it was given.
	Base string `json:"base,omitempty"`
	// End is set once, after which the thread takes no more writes.
	End api.TaskEnd `json:"end,omitempty"`
}

// TaskEnding is a task's receipt. One that never began, or ran when its parent was copied, has none.
type TaskEnding struct {
	// Account says how it ended, and Files what became of its changes, if it made any.
	Account string `json:"account"`
	Files   string `json:"files,omitempty"`
	Words   string `json:"words,omitempty"`
}

// Task is a task as its parent has it.
type Task struct {
	ID    int64
	Title string
	// Outcome is empty while it runs.
	Outcome transcript.Outcome
	Ending  *TaskEnding
}

// IsTask reports whether the attempt stands for a child thread.
func (a Attempt) IsTask() bool { return a.Job != nil && a.Job.Task }

// Tasks lists the tasks with the given ids, or without any the newest, oldest first.
func (t *Thread) Tasks(ids ...int64) (tasks []Task, err error) {
	const columns = `SELECT id, job, outcome, body FROM attempts LEFT JOIN receipts ON attempt = id WHERE job IS NOT NULL AND job ->> 'task'`
	query, args := "SELECT * FROM ("+columns+" ORDER BY id DESC LIMIT ?) ORDER BY id", []any{api.MaxTasksStarted + api.MaxTasksRunning}
	if len(ids) > 0 {
		query, args = columns+" AND id IN (SELECT value FROM json_each(?)) ORDER BY id", []any{asJSON(ids)}
	}
	err = t.db.Query(query, args, func(row sqlitedb.Row) error {
		var task Task
		var start JobStart
		var receipt Receipt
		err := row.Scan(&task.ID, asJSON(&start), (*string)(&task.Outcome), asJSON(&receipt))
		task.Title, task.Ending = start.Command, receipt.Task
		tasks = append(tasks, task)
		return err
	})
	return tasks, err
}

// RunningTasks lists the ids of the tasks that have no receipt, oldest first.
func (t *Thread) RunningTasks() (ids []int64, err error) {
	open, err := t.OpenAttempts()
	for _, attempt := range slices.Backward(open) {
		if attempt.IsTask() {
			ids = append(ids, attempt.ID)
		}
	}
	return ids, err
}

// TaskStart is the revision that a task began from.
func (t *Thread) TaskStart(id int64) (Revision, error) {
	var start JobStart
	if _, err := t.db.Get("SELECT job FROM attempts WHERE id = ?", []any{id}, asJSON(&start)); err != nil {
		return Revision{}, err
	}
	return t.Revision(start.Revision)
}

// Seed fills a task's new thread with files of its parent's and with its prompt, and leaves it running.
// It takes many transactions, so after an error the thread must be discarded.
func (t *Thread) Seed(now int64, parent Lender, root string, prompt transcript.Message) error {
	var batch []Object
	size := 0
	commit := func(then func(*Tx) error) error {
		return t.Update(now, func(tx *Tx) error {
			for _, object := range batch {
				if err := (objectTable{thread: t, tx: tx}).Put(object.Digest, object.Record); err != nil {
					return err
				}
			}
			batch, size = nil, 0
			return then(tx)
		})
	}
	source, seen := lentObjects{parent}, map[objects.Digest]bool{}
	err := workspace.Reach(source, root, func(id objects.Digest) (bool, error) {
		if seen[id] {
			return false, nil
		}
		record, err := source.Get(id)
		seen[id], batch = true, append(batch, Object{Digest: id, Record: record})
		if size += rowBytes + len(record); err == nil && size >= 4*batchBytes {
			err = commit(func(*Tx) error { return nil })
		}
		return true, err
	})
	if err != nil {
		return err
	}
	return commit(func(tx *Tx) error {
		if _, err := tx.Apply(turn.Save(tx.At.Head, turn.State{Status: turn.Running}, root)); err != nil {
			return err
		}
		return tx.Enqueue(prompt)
	})
}
