// Package sqlitedb runs SQLite on the Disk port: durable transactions, recovery
// from a failed flush, page checksums and migrations. Every store is built on it.
package sqlitedb

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// DB is one database file. It is not safe for concurrent use.
//
// After a failure of the disk it drops its connection, and the next use opens a new one.
type DB struct {
	disk    port.Disk
	name    string
	schema  Schema
	damaged bool
	// OnConnect, if set, runs on each later connection, to register extensions.
	OnConnect func(*sqlite3.Conn) error

	conn       *sqlite3.Conn
	vfs        *diskVFS
	vfsName    string
	statements map[string]*sqlite3.Stmt
	// settled means that all that this connection can read is known to be on the disk.
	settled bool
	// depth counts the calls under way. A failed connection is dropped when the last returns.
	depth  int
	failed bool
	// aborted is the error with which SQLite ended the current transaction by itself.
	aborted    error
	inTx       bool
	generation int64
	closed     bool
}

// Open opens a database and migrates it to the schema's version. A missing file
// is made only with create, and is otherwise api.NotFound.
func Open(disk port.Disk, name string, schema Schema, create bool) (*DB, error) {
	return (&DB{disk: disk, name: name, schema: schema}).open(create)
}

// OpenDamaged opens a database only to read it, even if its file is cut short.
func OpenDamaged(disk port.Disk, name string, schema Schema) (*DB, error) {
	return (&DB{disk: disk, name: name, schema: schema, damaged: true}).open(false)
}

func (db *DB) open(create bool) (*DB, error) {
	if !create {
		if _, err := db.disk.Size(db.name); errors.Is(err, fs.ErrNotExist) {
			return nil, api.Errorf(api.NotFound, "%s does not exist", db.name)
		}
	}
	if err := db.use(func() error { return db.migrate(create) }); err != nil {
		db.drop()
		return nil, err
	}
	return db, nil
}

// Generation changes whenever the connection is dropped. What was read before
// may then differ from what the disk holds.
func (db *DB) Generation() int64 { return db.generation }

// Conn runs work on the connection itself, for what the helpers do not cover.
func (db *DB) Conn(work func(*sqlite3.Conn) error) error {
	return db.use(func() error { return work(db.conn) })
}

// Close closes the database. If it was written to, the log is folded into the file first.
func (db *DB) Close() error {
	var err error
	if db.conn != nil && db.settled {
		err = db.Checkpoint()
	}
	written := db.conn != nil && db.settled
	db.drop()
	db.closed = true
	if written && err == nil {
		err = DiskError(db.disk.Remove(db.name + logSuffix))
	}
	return err
}

// use runs work with a connection, and gives its error an API kind.
func (db *DB) use(work func() error) (err error) {
	if db.closed {
		return api.Errorf(api.Unavailable, "%s is closed", db.name)
	}
	db.depth++
	defer func() {
		if cause := recover(); cause != nil {
			db.failed = true
			err = api.Errorf(api.Internal, "%s: %v", db.name, cause)
		}
		if db.depth--; db.depth == 0 && db.failed {
			db.drop()
		}
	}()
	if db.conn == nil {
		if err := db.connect(); err != nil {
			db.failed = true
			return db.explain(err)
		}
	}
	if db.aborted != nil {
		return db.aborted // Or the rest of the transaction would commit piece by piece.
	}
	err = db.explain(work())
	if err != nil && db.inTx && (db.failed || db.conn.GetAutocommit()) {
		db.aborted = err
	}
	return err
}

// The log is folded into the file once it has this many pages. That costs three
// flushes, so it is rare; a larger log would slow the first open after a crash.
const checkpointPages = 4096

var vfsCount atomic.Int64

func (db *DB) connect() error {
	db.vfs = &diskVFS{disk: db.disk, open: map[string]*diskFile{}}
	db.vfsName = "bobbin" + strconv.FormatInt(vfsCount.Add(1), 10)
	db.statements = map[string]*sqlite3.Stmt{}
	vfs.Register(db.vfsName, db.vfs)
	conn, err := sqlite3.Open("file:" + db.name + "?vfs=" + db.vfsName)
	if err != nil {
		return err
	}
	db.conn = conn
	conn.Limit(sqlite3.LIMIT_EXPR_DEPTH, 100) // SQLite's own stack is 64 KiB.
	// Only Close checkpoints, so a newer, damaged or doubtful file is left as it is.
	if _, err := conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true); err != nil {
		return err
	}
	if db.damaged {
		// The first makes SQLite trust a file's size over its header.
		if err := conn.Exec("PRAGMA writable_schema = on; PRAGMA query_only = on"); err != nil {
			return err
		}
	}
	// Without shared memory, the locking mode must be set before the first read of a log.
	// Check verifies the references: to enforce them on each write would cost an index apiece.
	err = conn.Exec(fmt.Sprintf(`PRAGMA locking_mode = exclusive; PRAGMA synchronous = full; PRAGMA foreign_keys = off;
		PRAGMA temp_store = memory; PRAGMA cache_size = -1024; PRAGMA wal_autocheckpoint = %d;
		PRAGMA journal_size_limit = %d`, checkpointPages, 2*checkpointPages*pageBytes))
	if err == nil && db.OnConnect != nil {
		err = db.OnConnect(conn)
	}
	return err
}

func (db *DB) drop() {
	if db.vfs == nil {
		return
	}
	conn, statements, files, name := db.conn, db.statements, db.vfs, db.vfsName
	db.conn, db.vfs, db.statements = nil, nil, nil
	db.settled, db.failed = false, false
	db.generation++
	defer func() {
		_ = recover() // A connection that has panicked may do so again as it closes.
		files.closeAll()
		vfs.Unregister(name)
	}()
	if conn != nil {
		for _, statement := range statements {
			_ = statement.Close()
		}
		_ = conn.Close()
	}
}
