package workspace

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
)

var tallPaths = modelPaths()

func entry(tree Tree, mode fs.FileMode, content string) *File {
	return new(must(tree.Store(mode, strings.NewReader(content))))
}

func contents(tree Tree) model {
	all := model{}
	for file, err := range tree.List("") {
		all[file.Path] = must(tree.Target(must(file, err)))
	}
	return all
}

// edited makes a batch of random changes, and checks the result against a map.
func edited(t *rapid.T, tree Tree) Tree {
	want := contents(tree)
	var changes []Change
	for _, path := range rapid.SliceOfN(rapid.SampledFrom(tallPaths), 0, 40).Draw(t, "paths") {
		if text := rapid.SampledFrom([]string{"", "one", "two"}).Draw(t, "text"); text == "" {
			delete(want, path)
			changes = append(changes, Change{Path: path})
		} else if _, unwritable := want.refusal(path); !unwritable {
			want[path] = text
			changes = append(changes, Change{Path: path, After: entry(tree, DefaultMode, text)})
		}
	}
	var items []item
	for _, path := range slices.Sorted(maps.Keys(want)) {
		items = append(items, textItem(tree.backend, path, want[path]))
	}
	got := must(tree.Apply(changes))
	if got.Root() != build(tree.backend, items...).Root() {
		t.Fatalf("the tree has %v, and not the root of %v", contents(got), want)
	}
	return got
}

func TestBatchesDiffsAndMerges(t *testing.T) {
	backend := filestest.NewBackend(t)
	rapid.Check(t, func(t *rapid.T) {
		base := edited(t, Open(backend, ""))
		head, theirs := edited(t, base), edited(t, base)
		was, ours, other := contents(base), contents(head), contents(theirs)

		var changes []Change
		for change, err := range Diff(base, theirs) {
			if changes = append(changes, must(change, err)); was[change.Path] == other[change.Path] {
				t.Fatalf("%q is listed, but did not change", change.Path)
			}
		}
		if must(base.Apply(changes)).Root() != theirs.Root() {
			t.Fatal("the diff does not lead from one tree to the other")
		}

		merged := must(Merge(base, head, theirs))
		got, forced := contents(merged.Tree), must(merged.Tree.Force(merged.Conflicts))
		for _, path := range tallPaths {
			conflict := slices.ContainsFunc(merged.Conflicts, func(c Change) bool { return c.Path == path })
			want := other[path]
			if conflict || want == was[path] {
				want = ours[path]
			}
			if got[path] != want || (ours[path] != was[path] && got[path] != ours[path]) {
				t.Fatalf("%q is %q, from %q, ours %q and theirs %q", path, got[path], was[path], ours[path], other[path])
			}
			if conflict && contents(forced)[path] != other[path] {
				t.Fatalf("their version of %q cannot be recovered", path)
			}
		}
		for _, tree := range []Tree{merged.Tree, forced} {
			if err := NewVerifier(tree.backend).Verify(tree.Root()); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestLinksAreFollowedOnlyInside(t *testing.T) {
	tree := put(Open(filestest.NewBackend(t), ""), "docs/a.txt", "text")
	var links []Change
	for path, target := range map[string]string{
		"file": "docs/a.txt", "folder": "/workspace/docs/", "docs/up": "..", "out": "/etc/passwd", "above": "../x", "loop": "loop",
	} {
		links = append(links, Change{Path: path, After: entry(tree, fs.ModeSymlink, target)})
	}
	tree = must(tree.Apply(links))
	for _, path := range []string{"file", "folder/a.txt", "docs/up/file"} {
		if file, err := tree.Stat(path); err != nil || file.Path != "docs/a.txt" {
			t.Errorf("%s leads to %q, %v", path, file.Path, err)
		}
	}
	for path, cause := range map[string]string{"out": "outside the workspace", "above/y": "outside the workspace", "loop": "loop"} {
		if _, _, err := tree.Write(path, strings.NewReader("")); api.KindOf(err) != api.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("writing %s: %v", path, err)
		}
	}
	if left := contents(must(tree.Delete("file"))); left["docs/a.txt"] != "text" || left["file"] != "" {
		t.Errorf("deleting a link left %v", left)
	}
}

func TestAnEmptyFolderGivesWayToItsFirstFile(t *testing.T) {
	tree := put(put(Open(filestest.NewBackend(t), ""), "a.txt", ""), "b/c/d", "")
	tree = must(tree.Apply([]Change{{Path: "a", After: entry(tree, fs.ModeDir, "")}}))
	var children []string
	for child, err := range tree.Children("") {
		children = append(children, must(child, err).Mode.String()[:1]+child.Path)
	}
	if want := []string{"da", "-a.txt", "db"}; !slices.Equal(children, want) {
		t.Errorf("the root holds %q, want %q", children, want)
	}
	if got, want := paths(put(tree, "a/x/y", ""), ""), []string{"a.txt", "a/x/y", "b/c/d"}; !slices.Equal(got, want) {
		t.Errorf("the tree has %q, want %q", got, want)
	}
}

func TestARepositoryIsMergedWholeOrNotAtAll(t *testing.T) {
	base := put(Open(filestest.NewBackend(t), ""), ".git/index", "old")
	theirs := put(put(put(base, ".git/index", "theirs"), ".git/refs/main", "theirs"), "a", "theirs")
	merged := must(Merge(base, put(base, ".git/index", "ours"), theirs))
	if got, want := contents(merged.Tree), (model{".git/index": "ours", "a": "theirs"}); !maps.Equal(got, want) || len(merged.Conflicts) != 2 {
		t.Errorf("the merge has %v and %d conflicts, want %v", got, len(merged.Conflicts), want)
	}
}
