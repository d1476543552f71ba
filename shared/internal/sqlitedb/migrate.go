package sqlitedb

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/ncruces/go-sqlite3"

	"bobbin/shared/api"
)

// Schema is a kind of database and its history.
type Schema struct {
	// ID tells this kind of file from any other SQLite file.
	ID int32
	// Steps[n] takes a file from version n to n+1, where 0 is an empty file.
	// A released step never changes.
	Steps []func(*DB) error
}

// Version is the format version that the schema writes.
func (s Schema) Version() int { return len(s.Steps) }

// SQL is a migration step made of statements alone.
func SQL(script string) func(*DB) error {
	return func(db *DB) error { return db.Script(script) }
}

// ErrNewer is wrapped by Open's error when a later version of Bobbin wrote the file.
var ErrNewer = errors.New("a newer version of Bobbin")

// A browser may have no room for a copy, and its user no way to reach one.
const copyBeforeMigration = runtime.GOOS != "js"

func (db *DB) migrate(create bool) error {
	var id, version int
	if _, err := db.Get("PRAGMA application_id", nil, &id); err != nil {
		return err
	}
	if _, err := db.Get("PRAGMA user_version", nil, &version); err != nil {
		return err
	}
	switch {
	case id == 0 && version == 0 && create:
		if err := db.format(); err != nil {
			return err
		}
	case id != int(db.schema.ID) || version < 1:
		return api.Errorf(api.Corrupt, "%s is damaged: it is empty, or is not a file of this kind", db.name)
	case version > db.schema.Version():
		return api.Errorf(api.Conflict, "%s was written by %w (format %d; this one reads up to %d). Update Bobbin; nothing was changed.",
			db.name, ErrNewer, version, db.schema.Version())
	case version == db.schema.Version():
		return nil
	case copyBeforeMigration:
		if err := db.backUp(version); err != nil {
			return err
		}
	}
	return db.Tx(func() error { return db.applySteps(version) })
}

const (
	pageBytes = 4096
	// With this many reserved, the driver keeps and verifies a checksum on every page.
	checksumBytes = 8
)

// format sets what must be chosen before the first page is written.
func (db *DB) format() error {
	if _, err := db.conn.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES, checksumBytes); err != nil {
		return err
	}
	return db.conn.Exec(fmt.Sprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal", pageBytes))
}

func (db *DB) backUp(version int) error {
	if err := db.Checkpoint(); err != nil {
		return err
	}
	return writeCopy(db.disk, fmt.Sprintf("%s-format-%d", db.name, version), db.vfs.open[db.name])
}

func (db *DB) applySteps(from int) error {
	for version := from; version < db.schema.Version(); version++ {
		if err := db.schema.Steps[version](db); err != nil {
			return fmt.Errorf("bring %s to format %d: %w", db.name, version+1, err)
		}
	}
	if from > 0 {
		if err := db.Check(); err != nil {
			return err
		}
	}
	return db.Script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", db.schema.ID, db.schema.Version()))
}
