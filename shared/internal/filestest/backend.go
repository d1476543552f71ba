package filestest

import (
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/sqlitedb"
)

// Backend is an objects.Backend that counts its work and can be damaged.
type Backend struct {
	// Reads counts the calls of Get, and Stored the bytes given to Put.
	Reads, Stored int
	// Failure, if set, is the result of every call.
	Failure error

	test testing.TB
	db   *sqlitedb.DB
}

// NewBackend opens an empty table, in a transaction that lasts for the test.
func NewBackend(t testing.TB) *Backend {
	t.Helper()
	table := sqlitedb.SQL("CREATE TABLE objects (id BLOB PRIMARY KEY, record BLOB NOT NULL)")
	db, err := sqlitedb.Open(&Disk{Dir: t.TempDir()}, "objects.db", sqlitedb.Schema{ID: 1, Steps: []func(*sqlitedb.DB) error{table}}, true)
	if err != nil {
		t.Fatal(err)
	}
	b := &Backend{test: t, db: db}
	b.must(db.Script("BEGIN"))
	t.Cleanup(func() {
		b.must(db.Script("ROLLBACK"))
		b.must(db.Close())
	})
	return b
}

// Get implements objects.Backend.
func (b *Backend) Get(id objects.Digest) (record []byte, err error) {
	if b.Failure != nil {
		return nil, b.Failure
	}
	b.Reads++
	found, err := b.db.Get("SELECT record FROM objects WHERE id = ?", []any{id[:]}, &record)
	if err == nil && !found {
		return nil, api.Errorf(api.Corrupt, "object %.12s is missing", id)
	}
	return record, err
}

// Has implements objects.Backend.
func (b *Backend) Has(id objects.Digest) (bool, error) {
	if b.Failure != nil {
		return false, b.Failure
	}
	return b.db.Get("SELECT 1 FROM objects WHERE id = ?", []any{id[:]})
}

// Put implements objects.Backend. It replaces a record, so it can also damage one.
func (b *Backend) Put(id objects.Digest, record []byte) error {
	if b.Failure != nil {
		return b.Failure
	}
	b.Stored += len(record)
	return b.db.Exec("INSERT OR REPLACE INTO objects VALUES (?, ?)", id[:], record)
}

// Lose deletes an object.
func (b *Backend) Lose(id objects.Digest) {
	b.must(b.db.Exec("DELETE FROM objects WHERE id = ?", id[:]))
}

func (b *Backend) must(err error) {
	if err != nil {
		b.test.Fatal(err)
	}
}
