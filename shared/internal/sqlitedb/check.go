package sqlitedb

import (
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"bobbin/shared/api"
)

// Check reads every page and index, and returns the first fault as api.Corrupt.
func (db *DB) Check() error {
	var verdict, table string
	if _, err := db.Get("PRAGMA integrity_check(1)", nil, &verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return api.Errorf(api.Corrupt, "%s is damaged: %s", db.name, verdict)
	}
	dangling, err := db.Get("PRAGMA foreign_key_check", nil, &table)
	if err == nil && dangling {
		return api.Errorf(api.Corrupt, "%s is damaged: a row of %s refers to one that is missing", db.name, table)
	}
	return err
}

// CheckSums finds what a disk has done to the file. It spares a sound one Check, whose code takes a browser long to compile.
func (db *DB) CheckSums() error {
	return db.use(func() error {
		if db.pagesMatchSums() {
			return nil
		}
		return db.Check() // A crash may have torn a page that the log holds whole.
	})
}

func (db *DB) pagesMatchSums() bool {
	const reservedAt = 20
	// Through this handle, the driver verifies each page that is read.
	handle, _ := db.conn.FileControl("main", sqlite3.FCNTL_FILE_POINTER)
	file := handle.(vfs.File)
	size, err := file.Size()
	page := make([]byte, pageBytes)
	for at := int64(0); at < size && err == nil; at += pageBytes {
		if _, err = file.ReadAt(page, at); at == 0 && page[reservedAt] != checksumBytes {
			return false
		}
	}
	return err == nil
}
