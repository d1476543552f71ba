package workspace

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/objects"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func textItem(backend objects.Backend, path, text string) item {
	return fileItem(path, storedMode(DefaultMode), must(objects.Write(backend, strings.NewReader(text))))
}

// build makes a tree in one step, from files in order.
func build(backend objects.Backend, files ...item) Tree {
	return Open(backend, must(nodes{backend: backend}.rebuild(node{}, files)))
}

func flatName(number int) string { return fmt.Sprintf("data/%05d.txt", number) }

func flat(backend objects.Backend, count int) Tree {
	files := slices.Repeat([]item{textItem(backend, "", "text")}, count)
	for i := range files {
		files[i].path = flatName(i)
	}
	return build(backend, files...)
}

func put(tree Tree, path, text string) Tree {
	tree, _, err := tree.Write(path, strings.NewReader(text))
	return must(tree, err)
}

func paths(tree Tree, after string) (listed []string) {
	for file, err := range tree.List(after) {
		listed = append(listed, must(file, err).Path)
	}
	return listed
}

// model is a workspace as a map from path to content.
type model map[string]string

// refusal is how Stat and Delete must fail, and whether Write must.
func (m model) refusal(path string) (kind api.ErrorKind, unwritable bool) {
	if _, exists := m[path]; exists {
		return "", false
	}
	for other := range m {
		if strings.HasPrefix(other, path+"/") {
			return api.Invalid, true
		}
		unwritable = unwritable || strings.HasPrefix(path, other+"/")
	}
	return api.NotFound, unwritable
}

// modelPaths are mostly names that begin nodes, so that few files make a tall tree.
func modelPaths() []string {
	names := []string{"a", "a.txt", "a/b", "a/b/c", "a/b.c", "a0", "é"}
	for level := range 3 {
		for number := 0; len(names) < 7+12*(level+1); number++ {
			if name := fmt.Sprint([]string{"a/", "a.", "b", "a/b/"}[number%4], number); begins(name, level) {
				names = append(names, name)
			}
		}
	}
	return names
}

func TestEditsAgreeWithAMap(t *testing.T) {
	backend := filestest.NewBackend(t)
	verifier := NewVerifier(backend)
	anyPath := rapid.SampledFrom(modelPaths())
	anyText := rapid.SampledFrom([]string{"", "one", "two"})
	rapid.Check(t, func(t *rapid.T) {
		tree, files := Open(backend, ""), model{}
		write := func(t *rapid.T) {
			path, text := anyPath.Draw(t, "path"), anyText.Draw(t, "text")
			_, unwritable := files.refusal(path)
			var err error
			if tree, _, err = tree.Write(path, strings.NewReader(text)); (err != nil) != unwritable {
				t.Fatalf("Write: %v", err)
			}
			if !unwritable {
				files[path] = text
			}
		}
		for range rapid.IntRange(0, 40).Draw(t, "first writes") {
			write(t)
		}
		t.Repeat(map[string]func(*rapid.T){
			"write": write,
			"delete": func(t *rapid.T) {
				path := anyPath.Draw(t, "path")
				want, _ := files.refusal(path)
				var err error
				if tree, err = tree.Delete(path); api.KindOf(err) != want {
					t.Fatalf("Delete: %v, want %q", err, want)
				}
				delete(files, path)
			},
			"read": func(t *rapid.T) {
				path := anyPath.Draw(t, "path")
				want, _ := files.refusal(path)
				file, err := tree.Stat(path)
				if api.KindOf(err) != want {
					t.Fatalf("Stat: %v, want %q", err, want)
				}
				if got := must(io.ReadAll(io.NewSectionReader(tree.Reader(file), 0, file.Size))); string(got) != files[path] {
					t.Fatalf("read %q, want %q", got, files[path])
				}
				later := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(other string) bool { return other <= path })
				if got := paths(tree, path); !slices.Equal(got, later) {
					t.Fatalf("listed %q, want %q", got, later)
				}
			},
			"": func(t *rapid.T) {
				var items []item
				for _, path := range slices.Sorted(maps.Keys(files)) {
					items = append(items, textItem(backend, path, files[path]))
				}
				if tree.Root() != build(backend, items...).Root() {
					t.Fatal("the root depends on the order of the edits")
				}
				if err := verifier.Verify(tree.Root()); err != nil {
					t.Fatal(err)
				}
			},
		})
	})
}

// If this fails, stored trees no longer read or no longer compare: add a format instead.
func TestFormatOneIsStable(t *testing.T) {
	backend := filestest.NewBackend(t)
	tree, file, err := flat(backend, 100).Write("rows.csv", bytes.NewReader(filestest.Rows(100_000)))
	if want := "6d7134fc4249632eb132adaae9d4cfb174ccc86936aa5bc058efc77f305585d0"; tree.Root() != want {
		t.Errorf("the root is %s, %v; want %s", tree.Root(), err, want)
	}
	if want := fmt.Sprintf("%x", sha256.Sum256(filestest.Rows(100_000))); file.Digest != want {
		t.Errorf("the digest is %s, want %s", file.Digest, want)
	}
}

func TestAnEditLeavesEarlierTreesAsTheyWere(t *testing.T) {
	before := flat(filestest.NewBackend(t), 300)
	after := before
	for _, path := range paths(before, "") {
		after = must(after.Delete(path))
	}
	if after.Root() != "" || len(paths(before, "")) != 300 {
		t.Errorf("the root is %q, and the earlier tree has %d files", after.Root(), len(paths(before, "")))
	}
}

func TestAWriteKeepsTheMode(t *testing.T) {
	backend := filestest.NewBackend(t)
	script := textItem(backend, "run.sh", "old")
	script.mode = modeRegular | 0o755
	if mode := must(put(build(backend, script), "run.sh", "new").locate("run.sh", false)).item.mode; mode != script.mode {
		t.Errorf("the mode is %o", mode)
	}
}

func TestFilesAndFoldersDoNotMix(t *testing.T) {
	tree := put(Open(filestest.NewBackend(t), ""), "docs/a.md", "")
	for path, cause := range map[string]string{
		"docs":          `"docs" is a folder`,
		"docs/a.md/b/c": `"docs/a.md" is a file`,
		"new/":          "ends with a slash",
	} {
		after, _, err := tree.Write(path, strings.NewReader("x"))
		if api.KindOf(err) != api.Invalid || !strings.Contains(err.Error(), cause) || after != tree {
			t.Errorf("%s: got %v, want %q", path, err, cause)
		}
	}
}

func TestTheFileCountIsLimited(t *testing.T) {
	full := flat(filestest.NewBackend(t), api.MaxFiles)
	if _, _, err := full.Write("more", strings.NewReader("")); api.KindOf(err) != api.Limit {
		t.Errorf("one more file gave %v", err)
	}
	room := must(put(full, flatName(7), "replaced").Delete(flatName(8)))
	if count := len(paths(put(room, "more", ""), "")); count != api.MaxFiles {
		t.Errorf("%d files", count)
	}
}

func TestTheTotalSizeIsLimited(t *testing.T) {
	backend := filestest.NewBackend(t)
	var files []item
	for number := range api.MaxWorkspaceBytes / api.MaxFileBytes {
		files = append(files, fileItem(flatName(number), storedMode(DefaultMode), objects.Content{Size: api.MaxFileBytes}))
	}
	full := put(build(backend, files...), "empty", "")
	if _, _, err := full.Write("empty", strings.NewReader("x")); api.KindOf(err) != api.Limit {
		t.Errorf("one more byte gave %v", err)
	}
	if _, _, err := full.Write(flatName(0), strings.NewReader("x")); err != nil {
		t.Errorf("shrinking a file gave %v", err)
	}
}

// editor rewrites files all over a flat folder, and adds up what that costs.
type editor struct {
	backend      *filestest.Backend
	tree         Tree
	files, edits int
	took         time.Duration
}

func newEditor(t testing.TB, files int) *editor {
	backend := filestest.NewBackend(t)
	e := &editor{backend: backend, tree: flat(backend, files), files: files}
	backend.Reads, backend.Stored = 0, 0
	return e
}

func (e *editor) edit() {
	e.edits++
	start := time.Now()
	e.tree = put(e.tree, flatName(e.edits*7919%e.files), fmt.Sprint(e.edits))
	e.took += time.Since(start)
}

func TestAnEditAmongManyFilesReadsAndStoresLittleMore(t *testing.T) {
	few, many := newEditor(t, 500), newEditor(t, 50_000)
	for range 200 {
		few.edit()
		many.edit()
	}
	if many.backend.Stored > 3*few.backend.Stored || many.backend.Reads > 3*few.backend.Reads {
		t.Errorf("stored %d against %d bytes, in %d against %d reads", many.backend.Stored, few.backend.Stored, many.backend.Reads, few.backend.Reads)
	}
}

func BenchmarkEditAmong50000Against500(b *testing.B) {
	few, many := newEditor(b, 500), newEditor(b, 50_000)
	for b.Loop() {
		few.edit()
		many.edit()
	}
	b.ReportMetric(float64(many.took)/float64(few.took), "time-ratio")
	b.ReportMetric(float64(many.backend.Stored)/float64(few.backend.Stored), "bytes-ratio")
	b.ReportMetric(float64(many.backend.Stored)/float64(many.edits), "bytes/edit")
}
