// Package index keeps the thread list and full-text search in a file of their own,
// which can always be rebuilt from the threads.
package index

import (
	"errors"
	"hash/crc32"
	"sync"
	"unicode"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
)

// FileName is the index's database on the disk.
const FileName = "index.db"

// The words table holds no text: a row is deleted by giving its words again.
const tables = `
CREATE TABLE threads (
	id      TEXT PRIMARY KEY,
	pinned  INTEGER NOT NULL,
	updated INTEGER NOT NULL,
	head    INTEGER NOT NULL,
	synced  INTEGER,
	title   TEXT NOT NULL,
	summary TEXT NOT NULL
);
CREATE TABLE texts (
	id      INTEGER PRIMARY KEY,
	thread  TEXT NOT NULL,
	message INTEGER NOT NULL,
	time    INTEGER NOT NULL,
	text    TEXT NOT NULL
);
CREATE INDEX texts_by_message ON texts (thread, message, time);
CREATE VIRTUAL TABLE words USING fts5 (folded, content = '', columnsize = 0, tokenize = "ascii tokenchars '` + symbols + `'");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);`

// schema has no migrations. Its id changes with the tables and with whatever decides
// a text's words, so an index from another version is not recognised, and is replaced.
var schema = sqlitedb.Schema{
	ID: int32(crc32.ChecksumIEEE([]byte(tables+wordsVersion+unicode.Version+norm.Version)) >> 1),
	Steps: []func(*sqlitedb.DB) error{func(db *sqlitedb.DB) error {
		if err := db.Conn(fts5.Register); err != nil {
			return err
		}
		return db.Script(tables)
	}},
}

// Index is safe for concurrent use. An api.Corrupt error means that its own file is
// damaged: close it, remove FileName, and sync every thread again.
type Index struct {
	disk port.Disk

	mu sync.Mutex
	db *sqlitedb.DB
	// searchable is the connection that has FTS5, which listing threads does not need.
	searchable *sqlite3.Conn
}

// Open opens the index. One that is missing, damaged or of another version starts empty.
func Open(disk port.Disk) (*Index, error) {
	ix := &Index{disk: disk}
	err := ix.open(false)
	if kind := api.KindOf(err); kind == api.NotFound || kind == api.Corrupt || errors.Is(err, sqlitedb.ErrNewer) {
		err = ix.recreate()
	}
	if err != nil {
		return nil, err
	}
	return ix, nil
}

func (ix *Index) open(create bool) error {
	db, err := sqlitedb.Open(ix.disk, FileName, schema, create)
	if err != nil {
		return err
	}
	db.OnConnect = func(conn *sqlite3.Conn) error { return conn.Exec("PRAGMA secure_delete = on") }
	if err = db.Conn(db.OnConnect); err == nil {
		err = db.Exec("SELECT max(summary) FROM threads") // Reads the whole list, to find damage now.
	}
	if err != nil {
		_ = db.Close()
		return err
	}
	ix.db = db
	return nil
}

func (ix *Index) recreate() error {
	if err := sqlitedb.Remove(ix.disk, FileName); err != nil {
		return err
	}
	return ix.open(true)
}

// Close closes the file.
func (ix *Index) Close() error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.db.Close()
}

// withWords runs work that uses the words table.
func (ix *Index) withWords(work func() error) error {
	return ix.db.Conn(func(conn *sqlite3.Conn) error {
		if conn != ix.searchable {
			if err := fts5.Register(conn); err != nil {
				return err
			}
			ix.searchable = conn
		}
		return work()
	})
}
