package view

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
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

type spillFile struct{ *os.File }

func (f spillFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }

func open(t *testing.T, base workspace.Tree) *View {
	return New(base, new(sync.Mutex), time.Now, func() (port.File, error) {
		file, err := os.Create(filepath.Join(t.TempDir(), "spill"))
		return spillFile{file}, err
	})
}

func find(v *View, name string) (port.Node, error) {
	node, err := v.Root(), error(nil)
	for part := range strings.SplitSeq(name, "/") {
		if part != "." && err == nil {
			node, err = node.Lookup(part)
		}
	}
	return node, err
}

// An action does the same thing to a view and to a real folder.
type action struct {
	view func(folder port.Node, name string) error
	real func(name string) error
}

func withContent(folder port.Node, name string, use func(port.Content) error) error {
	node, err := folder.Lookup(name)
	if errors.Is(err, port.ErrNoEntry) {
		node, err = folder.Make(name, 0o644, "")
	}
	if err != nil {
		return err
	}
	content, err := node.Open()
	if err != nil {
		return err
	}
	return errors.Join(use(content), content.Close())
}

func onContent(use func(port.Content) error) action {
	return action{
		func(folder port.Node, name string) error { return withContent(folder, name, use) },
		func(name string) error {
			file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o644)
			if err != nil {
				return err
			}
			return errors.Join(use(file), file.Close())
		},
	}
}

var names = rapid.SampledFrom([]string{"a", "b", "a.txt", "a/a", "a/b", "b/a", "a/a/a", "a/a/b", "b/a/a"})

func drawAction(t *rapid.T, v *View, dir string) action {
	offset := rapid.SampledFrom([]int64{0, 3, pageBytes - 2, pageBytes, 5 * pageBytes}).Draw(t, "offset")
	switch rapid.IntRange(0, 6).Draw(t, "action") {
	case 0:
		data := strings.Repeat(rapid.StringMatching("[a-z]{3}").Draw(t, "text"), rapid.SampledFrom([]int{1, 3000}).Draw(t, "times"))
		return onContent(func(file port.Content) error { _, err := file.WriteAt([]byte(data), offset); return err })
	case 1:
		return onContent(func(file port.Content) error { return file.Truncate(offset) })
	case 2:
		return action{port.Node.Remove, os.Remove}
	case 3, 4:
		other := names.Draw(t, "to")
		return action{
			func(folder port.Node, name string) error {
				to, err := find(v, path.Dir(other))
				if err != nil {
					return err
				}
				return folder.Rename(name, to, path.Base(other))
			},
			func(name string) error { return rename(name, filepath.Join(dir, other)) },
		}
	}
	return action{
		func(folder port.Node, name string) error {
			_, err := folder.Make(name, fs.ModeDir|0o755, "")
			return err
		},
		func(name string) error { return os.Mkdir(name, 0o755) },
	}
}

// rename also replaces an empty folder, which os.Rename refuses to.
func rename(from, to string) error {
	source, err := os.Stat(from)
	if err != nil || from == to {
		return err
	}
	if target, err := os.Stat(to); err == nil && source.IsDir() && target.IsDir() && !strings.HasPrefix(to, from+string(filepath.Separator)) {
		if err := os.Remove(to); err != nil {
			return err
		}
	}
	return os.Rename(from, to)
}

func entries(tree workspace.Tree) map[string]string {
	all := map[string]string{}
	for file, err := range tree.List("") {
		if all[must(file, err).Path] = must(tree.Target(file)); file.Mode.IsDir() {
			all[file.Path] = "(empty)"
		}
	}
	return all
}

func realEntries(dir string) map[string]string {
	all := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if at := filepath.Join(dir, name); !entry.IsDir() {
			all[name] = string(must(os.ReadFile(at)))
		} else if name != "." && len(must(os.ReadDir(at))) == 0 {
			all[name] = "(empty)"
		}
		return err
	}))
	return all
}

func TestAViewBehavesAsARealFolder(outer *testing.T) {
	backend := filestest.NewBackend(outer)
	rapid.Check(outer, func(t *rapid.T) {
		dir, v := outer.TempDir(), open(outer, workspace.Open(backend, ""))
		for range 4 {
			for range rapid.IntRange(0, 25).Draw(t, "steps") {
				name, act := names.Draw(t, "name"), drawAction(t, v, dir)
				folder, err := find(v, path.Dir(name))
				if err == nil {
					err = act.view(folder, path.Base(name))
				}
				if want := act.real(filepath.Join(dir, name)); (err == nil) != (want == nil) {
					t.Fatalf("on %s the view gives %v, and a real folder %v", name, err, want)
				}
			}
			stored := must(v.Store(v.Base())).Tree
			if got, want := entries(stored), realEntries(dir); !maps.Equal(got, want) {
				t.Fatalf("the view is stored as %.20q, want %.20q", got, want)
			}
			if stored.Root() != v.Base().Root() && !v.Changed() {
				t.Fatal("the view hides that it has changed")
			}
			if rapid.Bool().Draw(t, "rebase") {
				must(0, v.Rebase(stored, stored))
			} else {
				v = open(outer, stored)
			}
		}
	})
}

func TestWhatAWorkspaceCannotHoldIsRefusedWithItsCause(t *testing.T) {
	base, _, _ := workspace.Open(filestest.NewBackend(t), "").Write("big", strings.NewReader("before"))
	v := open(t, base)
	for name, cause := range map[string]string{"caf\xe9": "not valid UTF-8", "a\nb": "control character", `a\b`: "backslash"} {
		_, err := v.Root().Make(name, 0o644, "")
		if told := v.Refusals(); !errors.Is(err, port.ErrInvalid) || len(told) != 1 || !strings.Contains(told[0], cause) {
			t.Errorf("making %q gives %v, and tells %q", name, err, told)
		}
	}
	err := withContent(v.Root(), "big", func(file port.Content) error {
		must(file.WriteAt([]byte("after"), 0))
		_, err := file.WriteAt([]byte("xy"), api.MaxFileBytes-1)
		return err
	})
	if result := must(v.Store(base)); !errors.Is(err, port.ErrTooLarge) || result.Tree.Root() != base.Root() || len(result.Cut) != 1 {
		t.Errorf("a write past the limit gives %v, and leaves %q", err, entries(result.Tree))
	}
	must(0, v.Root().Rename("big", v.Root(), "moved"))
	if got := entries(must(v.Store(base)).Tree); len(got) != 1 || got["moved"] != "before" {
		t.Errorf("moving that file leaves %q", got)
	}
}

func TestLargeWritesSpillToTheDisk(t *testing.T) {
	v := open(t, workspace.Open(filestest.NewBackend(t), ""))
	defer v.Close()
	data := strings.Repeat("0123456789abcde", pagesInMemory*pageBytes/10)
	must(0, withContent(v.Root(), "cafe\u0301", func(file port.Content) error { _, err := file.WriteAt([]byte(data), 0); return err }))
	if got := entries(must(v.Store(v.Base())).Tree); got["café"] != data || len(v.scratch.memory) != pagesInMemory {
		t.Errorf("stored %.20q, with %d pages in memory", got, len(v.scratch.memory))
	}
}
