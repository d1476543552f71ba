package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
)

// HostFile is the name of the host store.
const HostFile = "host.db"

// DamagedHostPrefix starts the name of a host store that was set aside.
const DamagedHostPrefix = "host-damaged-"

// ErrHostDamaged is in the error of a read that has met damage. The next OpenHost sets the store aside.
var ErrHostDamaged = errors.New("Restart Bobbin, which will set it aside")

// Host holds what outlives a thread. It is safe for concurrent use.
type Host struct {
	mu   sync.Mutex
	disk port.Disk
	db   *sqlitedb.DB
	// open holds the ledger's entries that are under way or held back, oldest first.
	open []*Entry
	// charged is the time of the last entry that had a flush of its own. A write that fails clears it.
	charged time.Time
	// models and settings last until the next write that is not the ledger's, since every step asks for them several times.
	models   map[api.ModelRef]KnownModel
	settings *api.Settings
}

// OpenHost opens the host store, or makes it. A damaged one is set aside and a
// new one started, since it must not lock the user out of every thread.
func OpenHost(disk port.Disk, now int64) (*Host, error) {
	check := chooseCheck(disk)
	db, err := sqlitedb.Open(disk, HostFile, hostSchema, true)
	if err == nil {
		if err = check(db); err != nil {
			_ = db.Close()
		}
	}
	if api.KindOf(err) == api.Corrupt {
		if err = sqlitedb.SetAside(disk, HostFile, fmt.Sprintf("%s%d.db", DamagedHostPrefix, now)); err == nil {
			db, err = sqlitedb.Open(disk, HostFile, hostSchema, true)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Host{disk: disk, db: db, models: map[api.ModelRef]KnownModel{}}, nil
}

// The ledger grows for ever, so a start checks a large store only after a read has met damage and left suspectFile.
const (
	mostCheckedAtStart = 512 << 10
	suspectFile        = HostFile + "-suspect"
)

// chooseCheck asks the disk before the store opens: a browser answers slowly while it compiles SQLite.
func chooseCheck(disk port.Disk) func(*sqlitedb.DB) error {
	if _, err := disk.Size(suspectFile); err == nil {
		return func(db *sqlitedb.DB) error {
			if err := db.Check(); err != nil {
				return err
			}
			return sqlitedb.DiskError(disk.Remove(suspectFile))
		}
	}
	if size, err := disk.Size(HostFile); err == nil && size > mostCheckedAtStart {
		return func(*sqlitedb.DB) error { return nil }
	}
	return (*sqlitedb.DB).CheckSums
}

// Close closes the store.
func (h *Host) Close() error {
	h.StoreHeld()
	return h.read(h.db.Close)
}

// Check verifies every page of the store.
func (h *Host) Check() error { return h.read(h.db.Check) }

func (h *Host) read(work func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	err := work()
	if api.KindOf(err) == api.Corrupt {
		if mark, err := h.disk.Open(suspectFile, true); err == nil {
			_ = errors.Join(mark.Sync(), mark.Close()) // Should this fail, the next read of the damage tries again.
		}
		// Not Corrupt, which would mark the caller's thread as damaged.
		return api.Errorf(api.Internal, "%s. %w.", err.Error(), ErrHostDamaged)
	}
	return err
}

// transact runs work after what the ledger holds back, and then committed, under the same lock.
// An error undoes all of it, so a statement can say OR FAIL and spare SQLite a journal of its own.
func (h *Host) transact(work func() error, committed func()) error {
	return h.read(func() error {
		err := h.db.Tx(func() error {
			if err := h.putHeld(); err != nil {
				return err
			}
			return work()
		})
		if err != nil {
			h.charged = time.Time{}
			return err
		}
		h.heldAreStored()
		committed()
		return nil
	})
}

// write is transact for work that may change the models or the settings.
func (h *Host) write(work func() error) error {
	return h.transact(func() error {
		clear(h.models)
		h.settings = nil
		return work()
	}, func() {})
}

func (h *Host) exec(sql string, args ...any) error {
	return h.write(func() error { return h.db.Exec(sql, args...) })
}

// listed decodes the one column of each row.
func listed[T any](h *Host, sql string, args ...any) ([]T, error) {
	all := []T{}
	err := h.read(func() error {
		return h.db.Query(sql, args, func(row sqlitedb.Row) error {
			all = append(all, *new(T))
			return row.Scan(asJSON(&all[len(all)-1]))
		})
	})
	return all, err
}

// listedOpen decodes a table's open rows. Every start asks, and the table is mostly empty:
// then it need not wait while a browser compiles SQLite's code for conditions.
func listedOpen[T any](h *Host, table, order string) ([]T, error) {
	var filled bool
	err := h.read(func() (err error) {
		filled, err = h.db.Get("SELECT 1 FROM "+table, nil, new(int))
		return err
	})
	if !filled {
		return []T{}, err
	}
	return listed[T](h, "SELECT body FROM "+table+" WHERE open ORDER BY "+order)
}
