package store

import "bobbin/shared/internal/sqlitedb"

var hostSchema = sqlitedb.Schema{ID: 0x42624e48, Steps: []func(*sqlitedb.DB) error{sqlitedb.SQL(`
	CREATE TABLE settings (one INTEGER PRIMARY KEY CHECK (one = 1), body TEXT NOT NULL) STRICT;
	CREATE TABLE connections (id TEXT NOT NULL UNIQUE, body TEXT NOT NULL) STRICT;
	CREATE TABLE work (thread TEXT PRIMARY KEY, kind TEXT NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TABLE probes (name TEXT PRIMARY KEY, time INTEGER NOT NULL, source TEXT NOT NULL, receipt TEXT) STRICT;
`)}}
