package store

import (
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/crashdisk"
)

const leftBytes = 60_000

// withALeftLine is at "a c", and has left "a b", whose file is large.
func withALeftLine(t *testing.T) (s *subject, left int64) {
	t.Helper()
	s = newSubject(t)
	a, b := s.say("a", 20_000), s.say("b", leftBytes)
	s.rewind(a)
	s.say("c", 10)
	s.must(s.db.Checkpoint())
	return s, b
}

func TestAPruneThatIsCutOffAnywhereCanBeRunAgain(t *testing.T) {
	original, _ := withALeftLine(t)
	files, stride := original.disk.Files(), 5
	if testing.Short() {
		stride = 97
	}
	for at, reached := 0, true; reached; at += stride {
		s := &subject{t: t, disk: crashdisk.Holding(files)}
		s.adopt(Open(s.disk, subjectID))
		s.disk.Plan(crashdisk.Crash, at)
		if reached = s.Prune(2, true) != nil; reached == s.disk.Planned() {
			t.Fatalf("with a crash at operation %d, that the prune failed is %t", at, reached)
		}
		s.disk.Plan("", 0)
		s.restart(crashdisk.Tear)
		s.must(Check(s.Lend))
		s.must(s.Prune(3, true))
		s.wantLine("a", "c")
		if before, after := len(files[FileName(subjectID)]), len(s.disk.Files()[FileName(subjectID)]); before-after < leftBytes*9/10 {
			t.Fatalf("after a crash at operation %d, the file went from %d to %d bytes", at, before, after)
		}
		s.must(s.Close())
	}
}

func TestAPruneLeavesADamagedThreadAlone(t *testing.T) {
	s, left := withALeftLine(t)
	s.must(s.db.Tx(func() error {
		return s.db.Exec("DELETE FROM objects WHERE lower(hex(digest)) = ?", s.at().Workspace)
	}))
	s.wantError(s.Prune(2, true), api.Corrupt, "missing")
	s.rewind(left)
	s.wantLine("a", "b")
}

func TestCheckFindsWhatNoChecksumCan(t *testing.T) {
	sound, _ := withALeftLine(t)
	sound.must(Check(sound.Lend))
	for damage, says := range map[string]string{
		"DELETE FROM messages WHERE id = 2":                                                    "missing",
		"DELETE FROM objects WHERE rowid = 1":                                                  "bytes of files",
		"UPDATE objects SET record = CAST(record || 'x' AS BLOB) WHERE rowid = 1":              "digest",
		"UPDATE messages SET body = '{' WHERE id = 1":                                          "record is damaged",
		"UPDATE messages SET body = json_set(body, '$.role', 'tool') WHERE id = 1":             "role",
		"UPDATE messages SET previous = 2 WHERE id = 3":                                        "does not follow",
		"UPDATE revisions SET state = json_set(state, '$.status', 'interrupted') WHERE id = 3": "status",
		"UPDATE thread SET counters = json_set(counters, '$.lastMessage', 1)":                  "last message",
		"UPDATE thread SET counters = json_set(counters, '$.queued', 1)":                       "queued",
		"UPDATE thread SET counters = json_set(counters, '$.revisions', 9)":                    "counted 9",
	} {
		s := &subject{t: t, disk: crashdisk.Holding(sound.disk.Files())}
		s.adopt(Open(s.disk, subjectID))
		s.must(s.db.Tx(func() error { return s.db.Script(damage) }))
		s.restart(crashdisk.Drop)
		s.wantError(Check(s.Lend), api.Corrupt, says)
	}
}
