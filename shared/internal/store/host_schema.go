package store

import "bobbin/shared/internal/sqlitedb"

var hostSchema = sqlitedb.Schema{ID: 0x42624e48, Steps: []func(*sqlitedb.DB) error{sqlitedb.SQL(`
	CREATE TABLE settings (one INTEGER PRIMARY KEY CHECK (one = 1), body TEXT NOT NULL) STRICT;
	CREATE TABLE connections (id TEXT NOT NULL UNIQUE, body TEXT NOT NULL) STRICT;
	CREATE TABLE work (thread TEXT PRIMARY KEY, kind TEXT NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TABLE leaves (thread TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TABLE prompts (id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, text TEXT NOT NULL) STRICT;
	CREATE TABLE grants (prefix TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TABLE mcp_servers (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
	CREATE TABLE scripts (id TEXT NOT NULL UNIQUE, body TEXT NOT NULL, source TEXT NOT NULL) STRICT;
	CREATE TABLE runs (script TEXT NOT NULL, number INTEGER NOT NULL, open INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (script, number)) STRICT, WITHOUT ROWID;
	CREATE TABLE models (
		connection TEXT NOT NULL, model TEXT NOT NULL,
		listed TEXT, described TEXT, lacks TEXT, override TEXT,
		PRIMARY KEY (connection, model)
	) STRICT, WITHOUT ROWID;

	CREATE TABLE identity (id TEXT NOT NULL) STRICT;
	INSERT INTO identity VALUES (lower(hex(randomblob(10))));
	CREATE TABLE pairing (one INTEGER PRIMARY KEY CHECK (one = 1), body TEXT NOT NULL) STRICT;
	CREATE TABLE remote (thread TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TABLE moves (id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL, open INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
	CREATE INDEX moves_of_thread ON moves (thread);
	CREATE INDEX open_moves ON moves (open) WHERE open;

	-- Money is in billionths of a US dollar, and NULL where it is unknown.
	CREATE TABLE spend (
		id INTEGER PRIMARY KEY, attempt TEXT NOT NULL, thread TEXT NOT NULL, number INTEGER NOT NULL,
		time INTEGER NOT NULL, day TEXT NOT NULL, connection TEXT NOT NULL, model TEXT NOT NULL, estimate INTEGER,
		outcome TEXT, cost INTEGER, input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER, reasoning INTEGER
	) STRICT;
	CREATE UNIQUE INDEX spend_of_thread ON spend (thread, number, attempt);
	CREATE INDEX spend_of_day ON spend (day);

	-- What the limits count for each day and thread, so that checking one reads a single row.
	-- The first two triggers run at every step, and one statement for both rows would build a temporary table.
	CREATE TABLE counted (scope TEXT PRIMARY KEY, amount ANY NOT NULL) STRICT, WITHOUT ROWID;
	CREATE TRIGGER spend_added AFTER INSERT ON spend BEGIN
		INSERT INTO counted VALUES (new.day, coalesce(new.cost, new.estimate, 0)) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount;
		INSERT INTO counted VALUES (new.thread, coalesce(new.cost, new.estimate, 0)) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount;
	END;
	CREATE TRIGGER spend_settled AFTER UPDATE ON spend BEGIN
		UPDATE counted SET amount = amount + coalesce(new.cost, new.estimate, 0) - coalesce(old.cost, old.estimate, 0) WHERE scope = old.day;
		UPDATE counted SET amount = amount + coalesce(new.cost, new.estimate, 0) - coalesce(old.cost, old.estimate, 0) WHERE scope = old.thread;
	END;
	CREATE TRIGGER spend_withdrawn AFTER DELETE ON spend BEGIN
		UPDATE counted SET amount = amount - coalesce(old.cost, old.estimate, 0) WHERE scope IN (old.day, old.thread);
	END;
`)}}
