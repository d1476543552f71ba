package sqlitedb

import (
	"cmp"
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

// Tx runs work in one transaction, which is on the disk when Tx returns nil.
// An error from work undoes it. After an api.Unavailable error it may or may not have happened.
func (db *DB) Tx(work func() error) error {
	return db.use(func() error {
		if err := db.Flush(); err != nil {
			return err
		}
		if err := db.Exec("BEGIN IMMEDIATE"); err != nil {
			return err
		}
		if err := db.inside(work); err != nil {
			if !db.failed && !db.conn.GetAutocommit() && db.conn.Exec("ROLLBACK") != nil {
				db.failed = true
			}
			return err
		}
		if err := db.vfs.gathering(func() error { return db.Exec("COMMIT") }); err != nil {
			db.failed = true
			return err
		}
		return nil
	})
}

func (db *DB) inside(work func() error) error {
	db.inTx = true
	defer func() { db.inTx, db.aborted = false, nil }()
	err := db.explain(work())
	if err == nil && db.failed && db.aborted == nil {
		return api.Errorf(api.Internal, "%s: the connection broke during a transaction", db.name)
	}
	return cmp.Or(db.aborted, err)
}

// Flush makes durable all that can be read, as a transaction does before it starts.
func (db *DB) Flush() error {
	return db.use(func() error {
		err := db.settle()
		db.failed = db.failed || err != nil
		return err
	})
}

// Checkpoint folds the log into the file and empties it.
func (db *DB) Checkpoint() error {
	return db.use(func() error {
		if err := db.Flush(); err != nil {
			return err
		}
		return db.truncateLog()
	})
}

func (db *DB) truncateLog() error {
	_, _, err := db.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
	return err
}

// settle makes durable whatever an earlier connection left in the log.
//
// After a failed flush, a system may serve the log's last commit from its cache
// without ever writing it, and report later flushes as fine. A checkpoint from such
// a log would corrupt the file if it were cut short, so the log is first written again.
func (db *DB) settle() error {
	if db.settled {
		return nil
	}
	if err := db.conn.Exec("PRAGMA schema_version"); err != nil { // Opens the log.
		return err
	}
	if log := db.vfs.open[db.name+logSuffix]; log != nil && log.file != nil {
		if err := copyFile(log.file, log.file); err != nil {
			return DiskError(err)
		}
		if err := db.truncateLog(); err != nil {
			return err
		}
	}
	db.settled = true
	return nil
}

type syncWriter interface {
	io.WriterAt
	Sync() error
}

func copyFile(to syncWriter, from io.ReaderAt) error {
	var pacer pace.Pacer
	buffer := make([]byte, 256<<10)
	for offset := int64(0); ; {
		n, readErr := from.ReadAt(buffer, offset)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if n > 0 {
			if _, err := to.WriteAt(buffer[:n], offset); err != nil {
				return err
			}
		}
		if readErr != nil {
			return to.Sync()
		}
		offset += int64(n)
		pacer.Step()
	}
}
