package sqlitedb_test

import (
	"errors"
	"reflect"
	"runtime"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/sqlitedb"
)

var (
	exclaim = sqlitedb.SQL("UPDATE notes SET text = text || '!'")
	addTags = sqlitedb.SQL("CREATE TABLE tags (note INTEGER REFERENCES notes); INSERT INTO tags SELECT id FROM notes")
)

// withALog has one note in its file and one in its log, as a crash leaves it.
func withALog(t *testing.T, with sqlitedb.Schema) *crashdisk.Disk {
	t.Helper()
	disk := closedWith(t, "one")
	db := open(t, disk, with)
	must(t, add(db, "two"))
	restart(disk, db, crashdisk.Drop)
	return disk
}

// wantCopy checks the copy that is made natively, and that a browser makes none.
func wantCopy(t *testing.T, disk *crashdisk.Disk) {
	t.Helper()
	copied, exists := disk.Files()[name+"-format-1"]
	if exists != (runtime.GOOS != "js") {
		t.Fatalf("on %s, that there is a copy is %t", runtime.GOOS, exists)
	}
	if exists {
		db, err := sqlitedb.Open(crashdisk.Holding(map[string][]byte{name: copied}), name, schema(), false)
		must(t, err)
		wantNotes(t, db, "one two")
		must(t, db.Close())
	}
}

func TestAMigrationRunsEachStepOnceAfterACopy(t *testing.T) {
	disk := withALog(t, schema())
	for range 2 {
		db := open(t, disk, schema(exclaim, addTags))
		wantNotes(t, db, "one! two!")
		restart(disk, db, crashdisk.Drop)
		wantCopy(t, disk)
	}
}

func TestAMigrationThatFailsOrBreaksAReferenceChangesNothing(t *testing.T) {
	for says, step := range map[string]func(*sqlitedb.DB) error{
		"to format 4":         func(*sqlitedb.DB) error { return api.Errorf(api.Corrupt, "a row is unreadable") },
		"one that is missing": sqlitedb.SQL("DELETE FROM notes WHERE id = 1"),
	} {
		disk := withALog(t, schema())
		_, err := sqlitedb.Open(disk, name, schema(exclaim, addTags, step), false)
		wantError(t, err, api.Corrupt, says)
		wantNotes(t, open(t, disk, schema()), "one two")
	}
}

func TestAMigrationIsWholeOrAbsentAfterAnyFault(t *testing.T) {
	files := withALog(t, schema()).Files()
	for _, fault := range []crashdisk.Fault{crashdisk.Crash, crashdisk.FailedFlush, crashdisk.Full} {
		for at, reached := 0, true; reached; at += stride() {
			disk := crashdisk.Holding(files)
			disk.Plan(fault, at)
			db, err := sqlitedb.Open(disk, name, schema(exclaim, addTags), false)
			if reached = !disk.Planned(); err != nil {
				wantError(t, err, api.Unavailable, "")
			}
			disk.Plan("", 0)
			restart(disk, db, []crashdisk.Loss{crashdisk.Tear, crashdisk.Drop, crashdisk.Keep}[at%3])
			db = open(t, disk, schema(exclaim, addTags))
			wantNotes(t, db, "one! two!")
			must(t, errors.Join(db.Check(), db.Close()))
			wantCopy(t, disk)
		}
	}
}

func TestANewerFileIsRefusedUntouched(t *testing.T) {
	disk := withALog(t, schema(exclaim))
	before, operations := disk.Files(), disk.Operations()
	_, err := sqlitedb.Open(disk, name, schema(), true)
	if wantError(t, err, api.Conflict, "format 2; this one reads up to 1"); !errors.Is(err, sqlitedb.ErrNewer) {
		t.Errorf("%v does not wrap ErrNewer", err)
	}
	if disk.Operations() != operations || !reflect.DeepEqual(disk.Files(), before) {
		t.Error("the files were written to")
	}
}
