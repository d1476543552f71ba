// Package store is the durable authority: one SQLite file for each thread, and one
// for the host. It checks and records; package turn decides.
package store

import (
	"strings"

	"bobbin/shared/internal/sqlitedb"
)

// Format is the version of the stores that this build writes.
const Format = 1

// Revisions and messages each form a tree, and a line is a path to the root. Intents,
// attempts, receipts and request ids belong to no line, and so are never rewound.
var threadSchema = sqlitedb.Schema{ID: 0x42624e54, Steps: []func(*sqlitedb.DB) error{sqlitedb.SQL(`
	CREATE TABLE thread (
		id       TEXT NOT NULL,
		epoch    INTEGER NOT NULL,
		head     INTEGER NOT NULL REFERENCES revisions,
		state    TEXT NOT NULL,
		info     TEXT NOT NULL,
		counters TEXT NOT NULL
	) STRICT;
	CREATE TABLE revisions (
		id        INTEGER PRIMARY KEY,
		parent    INTEGER REFERENCES revisions CHECK (parent < id),
		time      INTEGER NOT NULL,
		tip       INTEGER REFERENCES messages,
		workspace TEXT NOT NULL,
		state     TEXT NOT NULL
	) STRICT;
	CREATE TABLE messages (
		id       INTEGER PRIMARY KEY,
		previous INTEGER REFERENCES messages CHECK (previous < id),
		revision INTEGER NOT NULL REFERENCES revisions,
		body     TEXT NOT NULL
	) STRICT;
	CREATE TABLE lines (
		revision INTEGER PRIMARY KEY REFERENCES revisions,
		time     INTEGER NOT NULL,
		aside    TEXT
	) STRICT;
	CREATE TABLE queue (
		id      INTEGER PRIMARY KEY,
		preview TEXT NOT NULL,
		body    TEXT NOT NULL
	) STRICT;
	CREATE TABLE requests (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
	CREATE TABLE intents (
		id       INTEGER PRIMARY KEY,
		revision INTEGER NOT NULL,
		body     TEXT NOT NULL
	) STRICT;
	CREATE TABLE attempts (
		id     INTEGER PRIMARY KEY,
		name   TEXT NOT NULL,
		epoch  INTEGER NOT NULL,
		intent INTEGER NOT NULL REFERENCES intents,
		parent INTEGER REFERENCES attempts CHECK (parent < id),
		step   TEXT,
		time   INTEGER NOT NULL,
		job    TEXT,
		call   TEXT,
		charge TEXT
	) STRICT;
	CREATE INDEX jobs ON attempts (id) WHERE job IS NOT NULL;
	CREATE INDEX attempts_by_step ON attempts (step) WHERE step IS NOT NULL;
	CREATE TABLE receipts (
		attempt INTEGER PRIMARY KEY REFERENCES attempts,
		outcome TEXT NOT NULL,
		time    INTEGER NOT NULL,
		adopted INTEGER,
		body    TEXT NOT NULL
	) STRICT;
	CREATE TABLE objects (
		digest BLOB NOT NULL UNIQUE,
		record BLOB NOT NULL
	) STRICT;
`)}}

const threadPrefix, threadSuffix = "thread-", ".db"

// FileName is the name of a thread's database.
func FileName(thread string) string { return threadPrefix + thread + threadSuffix }

// ThreadOf is the thread that a file belongs to, as its database, log or copy.
func ThreadOf(file string) (thread string, ok bool) {
	owner, isDatabase := sqlitedb.Owner(file)
	thread, isThread := strings.CutPrefix(strings.TrimSuffix(owner, threadSuffix), threadPrefix)
	return thread, isDatabase && isThread && ValidID(thread)
}

// ValidID reports whether text can be a thread's id, and so part of a file name.
func ValidID(text string) bool {
	return text != "" && len(text) <= 64 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// orNull stores a zero value, such as the id 0 that no row has, as NULL.
func orNull[T int64 | string](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func jsonOrNull[T any](value *T) any {
	if value == nil {
		return nil
	}
	return asJSON(value)
}

func asJSON(value any) sqlitedb.JSON { return sqlitedb.JSON{Value: value} }
