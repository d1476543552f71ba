package enginetest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"bobbin/shared/engine"
)

// Disk checks an adapter of the Disk port. Each call of open gives an empty disk.
func Disk(t *testing.T, open func(t *testing.T) engine.Disk) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(diskTest)
	}{
		{"MissingFile", diskTest.missingFile},
		{"ContentSurvivesReopening", diskTest.contentSurvivesReopening},
		{"ReadPastTheEnd", diskTest.readPastTheEnd},
		{"ListAndRemove", diskTest.listAndRemove},
		{"ClosedFileFails", diskTest.closedFileFails},
		{"RandomWorkMatchesMemory", diskTest.randomWorkMatchesMemory},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(diskTest{T: t, disk: open(t)}) })
	}
}

type diskTest struct {
	*testing.T
	disk engine.Disk
}

func (t diskTest) missingFile() {
	if _, err := t.disk.Open("none.db", false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Open = %v, want fs.ErrNotExist", err)
	}
	if _, err := t.disk.Size("none.db"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Size = %v, want fs.ErrNotExist", err)
	}
	t.ok(t.disk.Remove("none.db"))
	t.wantNames()
}

func (t diskTest) contentSurvivesReopening() {
	file := t.open("a.db", true)
	t.write(file, []byte("kept"), 0)
	t.ok(file.Sync())
	t.ok(file.Close())
	for _, create := range []bool{false, true} {
		t.wantSize("a.db", 4)
		file = t.open("a.db", create)
		t.wantContent(file, []byte("kept"))
		t.ok(file.Close())
	}
}

func (t diskTest) readPastTheEnd() {
	file := t.open("a.db", true)
	t.write(file, []byte("abcde"), 0)
	buffer := make([]byte, 4)
	for offset, want := range map[int64]string{3: "de", 5: "", 1 << 33: ""} {
		if n, err := file.ReadAt(buffer, offset); string(buffer[:n]) != want || !errors.Is(err, io.EOF) {
			t.Errorf("ReadAt(%d) = %q, %v; want %q, io.EOF", offset, buffer[:n], err, want)
		}
	}
	t.ok(file.Close())
}

func (t diskTest) listAndRemove() {
	database, log := t.open("a-1.db", true), t.open("a-1.db-wal", true)
	t.write(log, []byte("old"), 0)
	t.wantNames("a-1.db", "a-1.db-wal")
	t.ok(log.Close())
	t.ok(t.disk.Remove("a-1.db-wal"))
	t.wantNames("a-1.db")
	log = t.open("a-1.db-wal", true)
	t.wantContent(log, nil)
	t.ok(errors.Join(log.Close(), database.Close()))
}

func (t diskTest) closedFileFails() {
	closed := t.open("a.db", true)
	t.ok(closed.Close())
	other := t.open("b.db", true)
	if _, err := closed.WriteAt([]byte("x"), 0); err == nil || errors.Is(err, engine.ErrDiskFull) {
		t.Errorf("WriteAt = %v, want an error other than ErrDiskFull", err)
	}
	if closed.Sync() == nil {
		t.Error("Sync of a closed file succeeded")
	}
	t.wantContent(other, nil)
	t.ok(other.Close())
}

// Gaps and regrown ends must read as zeros, and files must not disturb each other.
func (t diskTest) randomWorkMatchesMemory() {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	names := []string{"a.db", "b.db"}
	files := []engine.File{t.open(names[0], true), t.open(names[1], true)}
	models := make([][]byte, len(files))
	for range 120 {
		at := random.IntN(len(files))
		offset, data := random.IntN(2<<20), make([]byte, 1+random.IntN(1<<17))
		switch random.IntN(5) {
		case 0:
			t.ok(files[at].Truncate(int64(offset)))
			models[at] = padded(models[at], offset)[:offset]
		case 1:
			t.ok(errors.Join(files[at].Sync(), files[at].Close()))
			files[at] = t.open(names[at], false)
		default:
			_, _ = source.Read(data)
			t.write(files[at], data, int64(offset))
			models[at] = padded(models[at], offset+len(data))
			copy(models[at][offset:], data)
		}
		t.wantContent(files[at], models[at])
		t.wantSize(names[at], len(models[at]))
	}
	t.ok(errors.Join(files[0].Close(), files[1].Close()))
}

func padded(data []byte, size int) []byte {
	return append(data, make([]byte, max(0, size-len(data)))...)
}

func (t diskTest) ok(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t diskTest) open(name string, create bool) engine.File {
	t.Helper()
	file, err := t.disk.Open(name, create)
	t.ok(err)
	return file
}

func (t diskTest) write(file engine.File, data []byte, offset int64) {
	t.Helper()
	if n, err := file.WriteAt(data, offset); n != len(data) || err != nil {
		t.Fatalf("WriteAt = %d, %v; want %d, nil", n, err, len(data))
	}
}

func (t diskTest) wantContent(file engine.File, want []byte) {
	t.Helper()
	size, err := file.Size()
	t.ok(err)
	got := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(file, 0, size), got)
	t.ok(err)
	if !bytes.Equal(got, want) {
		t.Fatalf("the file's %d bytes differ from the %d that were written", len(got), len(want))
	}
}

func (t diskTest) wantSize(name string, want int) {
	t.Helper()
	if size, err := t.disk.Size(name); size != int64(want) || err != nil {
		t.Fatalf("Size(%q) = %d, %v; want %d", name, size, err, want)
	}
}

func (t diskTest) wantNames(want ...string) {
	t.Helper()
	names, err := t.disk.List()
	t.ok(err)
	if slices.Sort(names); !slices.Equal(names, want) {
		t.Fatalf("List = %q, want %q", names, want)
	}
}
