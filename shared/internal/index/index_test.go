package index

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func open(t testing.TB) (*Index, *filestest.Disk) {
	disk := &filestest.Disk{Dir: t.TempDir()}
	return reopen(t, disk), disk
}

func reopen(t testing.TB, disk *filestest.Disk) *Index {
	ix := must(Open(disk))
	t.Cleanup(func() { _ = ix.Close() })
	return ix
}

func said(texts ...string) (line []transcript.Message) {
	for i, text := range texts {
		line = append(line, transcript.Message{ID: int64(i + 1), Role: transcript.RoleUser, Blocks: transcript.TextBlocks(text)})
	}
	return line
}

// newestFirst also counts the messages that are read.
func newestFirst(line []transcript.Message, read *int) iter.Seq2[transcript.Message, error] {
	return func(yield func(transcript.Message, error) bool) {
		for _, message := range slices.Backward(line) {
			if *read++; !yield(message, nil) {
				return
			}
		}
	}
}

func syncLine(ix *Index, thread string, line []transcript.Message) (read int) {
	check(ix.Sync(api.ThreadSummary{ID: thread, Head: int64(len(line))}, newestFirst(line, &read)))
	return read
}

func found(ix *Index, query string) (messages []int64) {
	for _, hit := range must(ix.Search(query, 200)) {
		messages = append(messages, hit.Message)
	}
	return messages
}

func TestTheListIsOrderedAndSurvivesAReopen(t *testing.T) {
	ix, disk := open(t)
	want := []api.ThreadSummary{
		{ID: "c", Pinned: true, Updated: 1, Title: "Pinned", Status: api.StatusIdle},
		{ID: "b", Updated: 9, Problem: &api.Error{Kind: api.Corrupt, Message: "damaged"}},
		{ID: "a", Updated: 5},
	}
	check(ix.Put(api.ThreadSummary{ID: "a", Updated: 20}))
	for _, summary := range want {
		check(ix.Put(summary))
	}
	check(ix.Close())
	if got := must(reopen(t, disk).Threads()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAThreadIsStaleUntilItsHeadIsSynced(t *testing.T) {
	ix, _ := open(t)
	for i, step := range []struct {
		do    func()
		stale int
	}{
		{func() { check(ix.Put(api.ThreadSummary{ID: "t", Head: 1})) }, 1},
		{func() { syncLine(ix, "t", said("one")) }, 0},
		{func() { check(ix.Put(api.ThreadSummary{ID: "t", Head: 1, Title: "Renamed"})) }, 0},
		{func() { check(ix.Put(api.ThreadSummary{ID: "t", Head: 2})) }, 1},
		{func() { check(ix.Remove("t")) }, 0},
	} {
		step.do()
		if stale := must(ix.Stale()); len(stale) != step.stale {
			t.Errorf("after step %d: %q", i, stale)
		}
	}
}

func TestSyncReadsOnlyWhatIsNewAndFlushesOnce(t *testing.T) {
	ix, disk := open(t)
	line := said(slices.Repeat([]string{"text"}, 103)...)
	syncLine(ix, "t", line[:100])
	disk.Flushes = 0
	if read := syncLine(ix, "t", line); read != 4 || disk.Flushes != 1 {
		t.Errorf("read %d messages, with %d flushes", read, disk.Flushes)
	}
	if syncLine(ix, "t", line); disk.Flushes != 1 {
		t.Error("a sync that changed nothing flushed")
	}
}

func TestSearchFollowsRewindsAndRemovals(t *testing.T) {
	ix, _ := open(t)
	vocabulary, threads := []string{"red", "green", "blue", "red blue", ""}, []string{"a", "b"}
	rapid.Check(t, func(t *rapid.T) {
		defer func() { check(errors.Join(ix.Remove("a"), ix.Remove("b"))) }()
		current, earlier := map[string][]transcript.Message{}, map[string][][]transcript.Message{}
		var lastID int64
		for range rapid.IntRange(1, 10).Draw(t, "steps") {
			thread := rapid.SampledFrom(threads).Draw(t, "thread")
			line := rapid.SampledFrom(append([][]transcript.Message{current[thread], nil}, earlier[thread]...)).Draw(t, "head")
			for _, message := range said(rapid.SliceOfN(rapid.SampledFrom(vocabulary), 0, 3).Draw(t, "texts")...) {
				lastID++
				message.ID = lastID
				line = append(slices.Clone(line), message)
				earlier[thread] = append(earlier[thread], line)
			}
			current[thread] = line
			syncLine(ix, thread, line)
			for _, query := range vocabulary[:3] {
				var want []int64
				for _, message := range slices.Concat(current["a"], current["b"]) {
					if strings.Contains(message.Text(), query) {
						want = append(want, message.ID)
					}
				}
				slices.Sort(want)
				if got := slices.Sorted(slices.Values(found(ix, query))); !slices.Equal(got, want) {
					t.Fatalf("%q is in %v, want %v", query, got, want)
				}
			}
		}
	})
	check(ix.db.Check())
}

func TestADamagedThreadChangesNothingAndIsNotADamagedIndex(t *testing.T) {
	ix, _ := open(t)
	syncLine(ix, "t", said("kept"))
	damage := api.Errorf(api.Corrupt, "the thread is damaged")
	err := ix.Sync(api.ThreadSummary{ID: "t", Head: 3}, func(yield func(transcript.Message, error) bool) {
		_ = yield(said("", "", "added")[2], nil) && yield(transcript.Message{}, damage)
	})
	if !errors.Is(err, damage) || api.KindOf(err) == api.Corrupt || len(found(ix, "kept")) != 1 || len(found(ix, "added")) != 0 {
		t.Errorf("got %v", err)
	}
}

func TestARemovedThreadLeavesNoTextOnTheDisk(t *testing.T) {
	ix, disk := open(t)
	onDisk := func(text string) bool {
		return slices.ContainsFunc(must(disk.List()), func(name string) bool {
			return bytes.Contains(must(os.ReadFile(filepath.Join(disk.Dir, name))), []byte(text))
		})
	}
	var texts []string
	for number := range 100 {
		texts = append(texts, fmt.Sprintf("%dxylophone %s", number, strings.Repeat("filler ", number*10)))
		syncLine(ix, "secret", said(texts...))
		syncLine(ix, fmt.Sprint("other", number), said("filler marimba"))
	}
	check(ix.Put(api.ThreadSummary{ID: "secret", Title: "Glockenspiel"}))
	check(ix.Close())
	ix = reopen(t, disk)
	if !onDisk("xylophone") || !onDisk("Glockenspiel") {
		t.Fatal("the text is not on the disk to begin with")
	}
	check(ix.Remove("secret"))
	if onDisk("xylophone") || onDisk("lockenspiel") {
		t.Error("the text is still on the disk")
	}
	if hits := found(ix, "filler"); len(hits) != 100 {
		t.Errorf("%d messages of other threads are left", len(hits))
	}
}

func TestAnUnusableIndexStartsEmpty(t *testing.T) {
	for name, spoil := range map[string]func(disk *filestest.Disk, path string){
		"missing": func(_ *filestest.Disk, path string) { check(os.Remove(path)) },
		"empty":   func(_ *filestest.Disk, path string) { check(os.Truncate(path, 0)) },
		"cut":     func(_ *filestest.Disk, path string) { check(os.Truncate(path, 5000)) },
		"junk":    func(_ *filestest.Disk, path string) { check(os.WriteFile(path, filestest.Rows(9000), 0o600)) },
		"list":    func(_ *filestest.Disk, path string) { alter(path, "Title") },
		"newer": func(disk *filestest.Disk, _ string) {
			newer := sqlitedb.Schema{ID: schema.ID, Steps: append(slices.Clone(schema.Steps), sqlitedb.SQL("CREATE TABLE more (a)"))}
			check(must(sqlitedb.Open(disk, FileName, newer, false)).Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			ix, disk := open(t)
			check(errors.Join(ix.Put(api.ThreadSummary{ID: "old", Title: "Title"}), ix.Close()))
			spoil(disk, filepath.Join(disk.Dir, FileName))
			ix = reopen(t, disk)
			syncLine(ix, "new", said("works"))
			if threads := must(ix.Threads()); len(threads) != 1 || len(found(ix, "works")) != 1 {
				t.Errorf("got %+v", threads)
			}
		})
	}
}

func alter(path, text string) {
	check(os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte(text), bytes.Repeat([]byte("x"), len(text))), 0o600))
}

func TestDamageFoundLaterIsCorruptAndANewFileMendsIt(t *testing.T) {
	ix, disk := open(t)
	syncLine(ix, "t", said("needle"))
	check(ix.Close())
	alter(filepath.Join(disk.Dir, FileName), "needle")
	ix = reopen(t, disk)
	if _, err := ix.Search("needle", 1); api.KindOf(err) != api.Corrupt {
		t.Fatalf("got %v", err)
	}
	check(errors.Join(ix.Close(), sqlitedb.Remove(disk, FileName)))
	ix = reopen(t, disk)
	if syncLine(ix, "t", said("needle")); len(found(ix, "needle")) != 1 {
		t.Error("the new index does not work")
	}
}

func TestManyGoroutinesShareAnIndex(t *testing.T) {
	ix, _ := open(t)
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			syncLine(ix, fmt.Sprint(worker), said("shared"))
			if len(found(ix, "shared")) == 0 || len(must(ix.Threads())) == 0 {
				t.Error("a sync is not visible")
			}
		})
	}
	group.Wait()
	if hits := found(ix, "shared"); len(hits) != 8 {
		t.Errorf("%d hits", len(hits))
	}
}

func BenchmarkThreadOf10000Messages(b *testing.B) {
	var texts []string
	for rows := range slices.Chunk(filestest.Rows(3_000_000)[:3_000_000], 300) {
		texts = append(texts, string(rows))
	}
	ix, _ := open(b)
	timed := func(name string, work func()) {
		start := time.Now()
		work()
		b.ReportMetric(float64(time.Since(start).Milliseconds()), name+"-ms")
	}
	for b.Loop() {
		timed("sync", func() { syncLine(ix, "t", said(texts...)) })
		timed("search", func() { found(ix, "ite 1") })
		timed("remove", func() { check(ix.Remove("t")) })
	}
}
