package folders

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"bobbin/shared/engine"
)

// The core passes over the links that it has listed. These are the ones that appear after that.
func TestAFolderFollowsNoLinkAndKeepsWhatChanged(t *testing.T) {
	dir, path, outside, ctx := t.TempDir(), t.TempDir(), t.TempDir(), t.Context()
	link, err := Offer(dir, path)
	kept := []string{filepath.Join(path, ".git", "config"), filepath.Join(outside, "config")}
	err = errors.Join(err, os.Mkdir(filepath.Join(path, ".git"), 0o755), os.WriteFile(kept[0], []byte("mine"), 0o644), os.WriteFile(kept[1], []byte("mine"), 0o644))
	opened, openErr := Offered{dir}.Open(ctx, link.Folder)
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	for name, target := range map[string]string{"in": ".git", "out": outside, "file": ".git/config"} {
		if err := os.Symlink(target, filepath.Join(path, name)); err != nil {
			t.Skip("This system makes no links: ", err)
		}
	}
	stamps, err := opened.Stat(ctx, []string{".git/config"})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"in/config", "out/config", "file", "in/new", "out/a/new", "../new"} {
		_, readErr := opened.Read(ctx, name)
		seen, _ := opened.Stat(ctx, []string{name})
		for at, err := range []error{
			readErr, opened.Write(ctx, name, nil, strings.NewReader("x")), opened.Write(ctx, name, stamps[0], strings.NewReader("x")),
			opened.Remove(ctx, name, stamps[0]), opened.Remove(ctx, name, nil),
		} {
			if err == nil || (len(seen) > 0 && seen[0] != nil) {
				t.Errorf("operation %d reaches %s", at, name)
			}
		}
	}

	stale := &engine.Stamp{Size: 4, Modified: 1}
	if err := opened.Write(ctx, ".git/config", stale, strings.NewReader("x")); !errors.Is(err, engine.ErrChanged) {
		t.Errorf("a write over a file that changed gives %v", err)
	}
	if err := opened.Write(ctx, ".git/config", stamps[0], iotest.ErrReader(fs.ErrClosed)); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a write that is cut off gives %v", err)
	}
	for _, file := range kept {
		content, _ := os.ReadFile(file)
		if beside, _ := os.ReadDir(filepath.Dir(file)); string(content) != "mine" || len(beside) != 1 {
			t.Errorf("%s holds %q, among %v", file, content, beside)
		}
	}
	for _, id := range []string{outside, "../" + link.Folder, strings.Repeat("0", 32)} {
		if _, err := (Offered{dir}).Open(ctx, id); err == nil {
			t.Errorf("%q opens, though it was not offered", id)
		}
	}
}
