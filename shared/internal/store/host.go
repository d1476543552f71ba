package store

import (
	"errors"
	"fmt"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
)

// HostFile is the name of the host store.
const HostFile = "host.db"

// DamagedHostPrefix starts the name of a host store that was set aside.
const DamagedHostPrefix = "host-damaged-"

// Host holds what outlives a thread. It is safe for concurrent use.
type Host struct {
	mu   sync.Mutex
	disk port.Disk
	db   *sqlitedb.DB
	// open holds the ledger's entries that are under way, each with its settlement once that waits to be stored.
	open map[Entry]*Settlement
	// models and settings last until the next write that is not the ledger's, since every step asks for them several times.
	models   map[api.ModelRef]KnownModel
	settings *api.Settings
}

// OpenHost opens the host store, or makes it. A damaged one is set aside and a
// new one started, since it must not lock the user out of every thread.
func OpenHost(disk port.Disk, now int64) (*Host, error) {
	db, err := sqlitedb.Open(disk, HostFile, hostSchema, true)
	if err == nil {
		if err = checkAtStart(disk, db); err != nil {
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
	return &Host{disk: disk, db: db, open: map[Entry]*Settlement{}, models: map[api.ModelRef]KnownModel{}}, nil
}

// The ledger grows for ever, so a start checks a large store only after a read has met damage and left suspectFile.
const (
	mostCheckedAtStart = 512 << 10
	suspectFile        = HostFile + "-suspect"
)

func checkAtStart(disk port.Disk, db *sqlitedb.DB) error {
	if _, err := disk.Size(suspectFile); err == nil {
		if err := db.Check(); err != nil {
			return err
		}
		return sqlitedb.DiskError(disk.Remove(suspectFile))
	}
	if size, err := disk.Size(HostFile); err == nil && size > mostCheckedAtStart {
		return nil
	}
	return db.Check()
}

// Close closes the store.
func (h *Host) Close() error {
	h.storeSettlements()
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
		return api.Errorf(api.Internal, "%s. Restart Bobbin, which will set it aside.", err.Error())
	}
	return err
}

func (h *Host) write(work func() error) error {
	return h.writeLedger(func() error {
		clear(h.models)
		h.settings = nil
		return work()
	}, func() {})
}

func (h *Host) exec(sql string, args ...any) error {
	return h.write(func() error { return h.db.Exec(sql, args...) })
}

// Settings returns the settings. Their slices are shared, and must not be changed.
func (h *Host) Settings() (settings api.Settings, err error) {
	err = h.read(func() error {
		if h.settings == nil {
			var loaded api.Settings
			if err := h.loadSettings(&loaded); err != nil {
				return err
			}
			h.settings = &loaded
		}
		settings = *h.settings
		return nil
	})
	return settings, err
}

func (h *Host) loadSettings(settings *api.Settings) error {
	settings.Approval = api.ApprovalAuto
	_, err := h.db.Get("SELECT body FROM settings", nil, asJSON(settings))
	return err
}

// ChangeSettings applies change, and returns the settings as stored.
func (h *Host) ChangeSettings(change func(*api.Settings)) (settings api.Settings, err error) {
	err = h.write(func() error {
		if err := h.loadSettings(&settings); err != nil {
			return err
		}
		change(&settings)
		return h.db.Exec("INSERT OR REPLACE INTO settings VALUES (1, ?)", asJSON(settings))
	})
	return settings, err
}

// Connection returns one connection.
func (h *Host) Connection(id string) (connection api.Connection, err error) {
	err = h.read(func() error {
		found, err := h.loadConnection(id, &connection)
		if err == nil && !found {
			return NoSuchConnection(id)
		}
		return err
	})
	return connection, err
}

func (h *Host) loadConnection(id string, into *api.Connection) (found bool, err error) {
	return h.db.Get("SELECT body FROM connections WHERE id = ?", []any{id}, asJSON(into))
}

// NoSuchConnection is the error for a connection that does not exist.
func NoSuchConnection(id string) error {
	return api.Errorf(api.NotFound, "There is no connection %.80q. Add it, or choose another model.", id)
}

// Connections lists the connections, oldest first.
func (h *Host) Connections() ([]api.Connection, error) {
	connections := []api.Connection{}
	err := h.read(func() error {
		return h.db.Query("SELECT body FROM connections ORDER BY rowid", nil, func(row sqlitedb.Row) error {
			connections = append(connections, api.Connection{})
			return row.Scan(asJSON(&connections[len(connections)-1]))
		})
	})
	return connections, err
}

// PutConnection adds or replaces a connection. What another server said of its models is forgotten.
func (h *Host) PutConnection(connection api.Connection) error {
	return h.write(func() error {
		same, err := h.pointsAt(connection)
		if err == nil && !same {
			err = h.db.Exec("UPDATE models SET listed = NULL, described = NULL, lacks = NULL WHERE connection = ?", connection.ID)
		}
		if err != nil {
			return err
		}
		return h.db.Exec("INSERT INTO connections VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body", connection.ID, asJSON(connection))
	})
}

// DeleteConnection removes a connection, if it exists, with what is known of its models.
func (h *Host) DeleteConnection(id string) error {
	return h.write(func() error {
		if err := h.db.Exec("DELETE FROM models WHERE connection = ?", id); err != nil {
			return err
		}
		return h.db.Exec("DELETE FROM connections WHERE id = ?", id)
	})
}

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
