package sqlitedb_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/sqlitedb"
)

const name = "notes.db"

func schema(later ...func(*sqlitedb.DB) error) sqlitedb.Schema {
	first := sqlitedb.SQL("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT")
	return sqlitedb.Schema{ID: 7, Steps: append([]func(*sqlitedb.DB) error{first}, later...)}
}

// stride thins out a long loop for wasm, where SQLite is slow to open.
func stride() int {
	if testing.Short() {
		return 10
	}
	return 1
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, kind api.ErrorKind, says string) {
	t.Helper()
	if api.KindOf(err) != kind || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %q: %v, want %q with %q", api.KindOf(err), err, kind, says)
	}
}

func open(t *testing.T, disk port.Disk, with sqlitedb.Schema) *sqlitedb.DB {
	t.Helper()
	db, err := sqlitedb.Open(disk, name, with, true)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() }) // Its disk may have crashed.
	return db
}

func add(db *sqlitedb.DB, text string) error {
	return db.Tx(func() error { return db.Exec("INSERT INTO notes (text) VALUES (?)", text) })
}

func notes(t *testing.T, db *sqlitedb.DB) (all string) {
	t.Helper()
	_, err := db.Get("SELECT group_concat(text, ' ') FROM notes", nil, &all)
	must(t, err)
	return all
}

func wantNotes(t *testing.T, db *sqlitedb.DB, want string) {
	t.Helper()
	if got := notes(t, db); got != want {
		t.Fatalf("the notes are %.100q, want %.100q", got, want)
	}
}

// closedWith is a disk with a closed database that holds some notes.
func closedWith(t *testing.T, texts ...string) *crashdisk.Disk {
	t.Helper()
	disk := crashdisk.New(1)
	db := open(t, disk, schema())
	for _, text := range texts {
		must(t, add(db, text))
	}
	must(t, db.Close())
	return disk
}

func restart(disk *crashdisk.Disk, db *sqlitedb.DB, loss crashdisk.Loss) {
	if disk.Crash(); db != nil {
		_ = db.Close() // It can only report the crash.
	}
	disk.Restart(loss)
}

func TestACommitTakesOneFlushAndSurvivesACrash(t *testing.T) {
	disk := crashdisk.New(1)
	db := open(t, disk, schema())
	before := len(disk.FlushOperations())
	must(t, add(db, "one"))
	if flushes := len(disk.FlushOperations()) - before; flushes != 1 {
		t.Errorf("a commit took %d flushes", flushes)
	}
	restart(disk, db, crashdisk.Drop)
	wantNotes(t, open(t, disk, schema()), "one")
}

// A commit ends with a write after its flush, on which the next commit builds.
func TestACommitFailsIfAnyOfItsWritesDoes(t *testing.T) {
	for pass := 0; ; pass++ {
		disk := closedWith(t, "one")
		db := open(t, disk, schema())
		disk.Plan(crashdisk.Frozen, pass)
		err := add(db, "two")
		if disk.Planned() {
			return
		}
		if (err != nil) != (disk.Faults() > 0) {
			t.Fatalf("after %d operations, %d failed and the commit gave %v", pass, disk.Faults(), err)
		}
		disk.Heal()
		must(t, add(db, "three"))
		restart(disk, db, crashdisk.Drop)
		if got := notes(t, open(t, disk, schema())); !strings.HasSuffix(got, "three") {
			t.Fatalf("with a full disk after %d operations, the notes are %q", pass, got)
		}
	}
}

func TestAFailedTransactionIsUndone(t *testing.T) {
	db, refusal := open(t, closedWith(t, "kept"), schema()), errors.New("no")
	for _, end := range []func() error{
		func() error { return refusal },
		func() error { panic(refusal) },
		func() error { return db.Exec("INSERT INTO notes (text) VALUES (NULL)") },
		func() error {
			// SQLite ends the transaction by itself, so what follows must not commit alone.
			_ = db.Exec("INSERT OR ROLLBACK INTO notes (text) VALUES (NULL)")
			_ = db.Exec("INSERT INTO notes (text) VALUES ('alone')")
			return nil
		},
	} {
		err := db.Tx(func() error { return errors.Join(db.Exec("INSERT INTO notes (text) VALUES ('undone')"), end()) })
		if err == nil {
			t.Error("the transaction succeeded")
		}
		wantNotes(t, db, "kept")
	}
	must(t, add(db, "next"))
	wantNotes(t, db, "kept next")
}

func TestWhatFollowsAFailedFlushIsDurableWithAllThatItRead(t *testing.T) {
	for seed := uint64(0); seed < 30; seed += uint64(stride()) {
		disk := crashdisk.New(seed)
		db := open(t, disk, schema())
		must(t, add(db, "one"))
		generation := db.Generation()
		disk.Plan(crashdisk.FailedFlush, 0)
		if wantError(t, add(db, "doubtful"), api.Unavailable, "input/output"); db.Generation() == generation {
			t.Fatal("the connection was kept")
		}
		must(t, add(db, "three"))
		read := notes(t, db)
		restart(disk, db, crashdisk.Drop)
		db = open(t, disk, schema())
		wantNotes(t, db, read)
		must(t, db.Check())
	}
}

func TestAFullDiskCanBeReadAndIsWrittenOnceThereIsRoom(t *testing.T) {
	disk := closedWith(t, "one")
	disk.Plan(crashdisk.Frozen, 0)
	db := open(t, disk, schema())
	wantNotes(t, db, "one")
	err := add(db, "two")
	if wantError(t, err, api.Unavailable, "full"); !errors.Is(err, port.ErrDiskFull) {
		t.Errorf("%v does not wrap ErrDiskFull", err)
	}
	wantNotes(t, db, "one")
	disk.Heal()
	must(t, add(db, "two"))
	wantNotes(t, db, "one two")
}

func TestReadingWritesNothing(t *testing.T) {
	disk := crashdisk.New(1)
	db := open(t, disk, schema())
	must(t, add(db, "in the log"))
	restart(disk, db, crashdisk.Keep)
	before := disk.Operations()
	db = open(t, disk, schema())
	wantNotes(t, db, "in the log")
	if must(t, errors.Join(db.Check(), db.CheckSums(), db.Close())); disk.Operations() != before {
		t.Errorf("reading took %d operations that write", disk.Operations()-before)
	}
}

func TestOneWrongBitInAnyPageIsFound(t *testing.T) {
	files := closedWith(t, strings.Repeat("long ", 3000), "short").Files()
	places := []int{20} // This byte says that there are checksums.
	for at := 2000; at < len(files[name]); at += 4096 {
		places = append(places, at)
	}
	for _, at := range places {
		disk := crashdisk.Holding(map[string][]byte{name: slices.Concat(files[name][:at], []byte{files[name][at] ^ 1}, files[name][at+1:])})
		for _, check := range []func(*sqlitedb.DB) error{(*sqlitedb.DB).Check, (*sqlitedb.DB).CheckSums} {
			db, err := sqlitedb.Open(disk, name, schema(), false)
			if err == nil {
				err = errors.Join(check(db), db.Close())
			}
			wantError(t, err, api.Corrupt, name+" is damaged")
		}
	}
}

func TestATornPageThatTheLogHoldsWholeIsNoDamage(t *testing.T) {
	disk := closedWith(t, "one")
	db := open(t, disk, schema())
	must(t, add(db, "two"))
	restart(disk, db, crashdisk.Keep)
	files := disk.Files()
	files[name][len(files[name])-100] ^= 1
	db = open(t, crashdisk.Holding(files), schema())
	must(t, db.CheckSums())
	wantNotes(t, db, "one two")
}

func TestOpenRefusesWhatIsNotItsKindOfFile(t *testing.T) {
	whole := closedWith(t, "one").Files()[name]
	for _, content := range [][]byte{{}, []byte(strings.Repeat("text\n", 2000)), whole[:100]} {
		_, err := sqlitedb.Open(crashdisk.Holding(map[string][]byte{name: content}), name, schema(), false)
		wantError(t, err, api.Corrupt, "damaged")
	}
	_, err := sqlitedb.Open(closedWith(t), name, sqlitedb.Schema{ID: 8, Steps: schema().Steps}, true)
	wantError(t, err, api.Corrupt, "not a file of this kind")
	_, err = sqlitedb.Open(crashdisk.New(1), name, schema(), false)
	wantError(t, err, api.NotFound, name)
}

func TestValuesComeBackAsTheyWereStored(t *testing.T) {
	db := open(t, crashdisk.New(1), schema())
	var text string
	var data []byte
	var number int64
	var list []int
	_, err := db.Get("SELECT ?, ?, ?, ?", []any{"a\x00'; DROP TABLE notes; --é", []byte{0, 255}, int64(-1 << 62), sqlitedb.JSON{Value: []int{1, 2}}},
		&text, &data, &number, sqlitedb.JSON{Value: &list})
	if got := fmt.Sprintf("%q %v %d %v", text, data, number, list); err != nil || got != `"a\x00'; DROP TABLE notes; --é" [0 255] -4611686018427387904 [1 2]` {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = db.Get("SELECT '{'", nil, sqlitedb.JSON{Value: &list})
	wantError(t, err, api.Corrupt, "record")
}

func TestRemoveAndSetAsideTouchOnlyOneDatabase(t *testing.T) {
	files := map[string][]byte{"a.db": []byte("a"), "a.db-wal": []byte("log"), "a.db-format-1": {}, "aa.db": {}, "upload-a": {}}
	wantFiles := func(disk *crashdisk.Disk, want ...string) {
		t.Helper()
		if got := slices.Sorted(maps.Keys(disk.Files())); !slices.Equal(got, want) {
			t.Errorf("the files are %q, want %q", got, want)
		}
	}
	disk := crashdisk.Holding(files)
	disk.Plan(crashdisk.Frozen, 0)
	must(t, sqlitedb.Remove(disk, "a.db"))
	wantFiles(disk, "aa.db", "upload-a")

	disk = crashdisk.Holding(files)
	must(t, sqlitedb.SetAside(disk, "a.db", "b.db"))
	disk.Restart(crashdisk.Drop)
	if wantFiles(disk, "aa.db", "b.db", "b.db-wal", "upload-a"); string(disk.Files()["b.db-wal"]) != "log" {
		t.Error("the log was not kept")
	}
}
