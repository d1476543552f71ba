package store

import (
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// SpendRecord is an entry of the ledger, as a move or an attempt carries it.
type SpendRecord struct {
	api.LedgerEntry
	Number int64  `json:"number"`
	Day    string `json:"day"`
}

// SpendBatch is how many entries of a move are read or stored at once.
const SpendBatch = 1000

// SpendRecords emits the entries of a thread that has no request under way, up to its last attempt, and those of its tasks.
func (h *Host) SpendRecords(thread string, lastAttempt int64, emit func(Record) error) error {
	var tasks []string
	err := h.read(func() error {
		return h.db.Query("SELECT scope FROM counted WHERE scope != ?1 AND "+withTasks("scope", "?1"), []any{thread}, func(row sqlitedb.Row) error {
			tasks = append(tasks, "")
			return row.Scan(&tasks[len(tasks)-1])
		})
	})
	for _, task := range tasks {
		if err == nil {
			err = h.ownSpendRecords(task, maxID, emit)
		}
	}
	if err != nil {
		return err
	}
	return h.ownSpendRecords(thread, lastAttempt, emit)
}

func (h *Host) ownSpendRecords(thread string, lastAttempt int64, emit func(Record) error) error {
	for after := int64(0); ; {
		var batch []SpendRecord
		// What the disk has not yet taken must not go as unknown.
		err := h.transact(func() error {
			return h.db.Query(`SELECT id, attempt, thread, time, connection, model, coalesce(outcome, 'unknown'),
				cost, estimate, input IS NOT NULL, input, output, cache_read, cache_write, reasoning, number, day
				FROM spend WHERE thread = ? AND number > ? AND number <= ? ORDER BY number`,
				[]any{thread, after, lastAttempt}, func(row sqlitedb.Row) (err error) {
					var record SpendRecord
					if record.LedgerEntry, err = scanEntry(row, &record.Number, &record.Day); len(batch) >= SpendBatch && record.Number != after {
						return sqlitedb.ErrStop
					}
					batch, after = append(batch, record), record.Number
					return err
				})
		}, func() {})
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, record := range batch {
			if err := emit(Record{Spend: &record}); err != nil {
				return err
			}
		}
	}
}

// AddSpend enters the requests that a thread made elsewhere. One that the ledger has is left as it is,
// so none counts twice, and no bundle can lower what a limit counts.
func (h *Host) AddSpend(thread string, records []SpendRecord) error {
	for _, r := range records {
		if !r.valid() {
			return broken("its cost of attempt %d is malformed", r.Number)
		}
	}
	return h.write(func() error {
		for _, r := range records {
			if !api.IsBelow(r.Thread, thread) || !ValidID(r.Thread) {
				r.Thread = thread
			}
			if err := h.db.Exec(insertSpend+"NOTHING", r.columns()...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r SpendRecord) valid() bool {
	_, err := time.Parse(time.DateOnly, r.Day)
	if u := r.Usage; u != nil && min(u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Reasoning) < 0 {
		return false
	}
	return err == nil && validID(r.Number) && validTime(r.Time) && r.Outcome != "" && r.Outcome != transcript.OutcomeUnsent &&
		max(len(r.Attempt), len(r.Connection), len(r.Model), len(r.Outcome)) <= api.MaxNameBytes
}
