package workspace

import (
	"maps"
	"path"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

// Change is one path's entry before and after. Nil means that there is none.
type Change struct {
	Path          string
	Before, After *File
}

// Kind says what was done to the file.
func (c Change) Kind() api.ChangeKind {
	switch {
	case c.Before == nil:
		return api.ChangeAdded
	case c.After == nil:
		return api.ChangeDeleted
	}
	return api.ChangeEdited
}

// PathsOf lists the paths of changes, in their order.
func PathsOf(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Apply makes each change's After the entry at its Path, which is clean, whatever is there now.
// It follows no link. An empty folder gives way to what is put into it. Of two changes to one path, the later counts.
func (t Tree) Apply(changes []Change) (Tree, error) {
	next, clashes, err := t.try(changes)
	if err == nil && len(clashes) > 0 {
		return t, clashes[0].refusal()
	}
	return next, err
}

// clash is a file that would also have to be a folder, because of the change at path.
type clash struct{ path, file string }

func (c clash) refusal() error {
	if c.path == c.file {
		return badPath(c.path, "is a folder; name a file in it")
	}
	return api.Errorf(api.Invalid, "%q is a file, not a folder, so it cannot hold %q; choose another path", c.file, c.path[len(c.file)+1:])
}

// try is Apply, but lists every clash. With any, the tree is unchanged.
func (t Tree) try(changes []Change) (Tree, []clash, error) {
	edits, err := editsOf(changes)
	if err != nil || len(edits) == 0 {
		return t, nil, err
	}
	store := remembering(t.backend)
	root, top, err := store.edited(t.root, edits)
	if err != nil {
		return t, nil, err
	}
	filled, clashes, err := store.clashes(top, edits)
	if err != nil || len(clashes) > 0 {
		return t, clashes, err
	}
	if len(filled) > 0 {
		if root, _, err = store.edited(root, filled); err != nil {
			return t, nil, err
		}
	}
	return Open(t.backend, root), nil, nil
}

// CheckTotals refuses a workspace of so many entries and bytes.
func CheckTotals(files, bytes int64) error {
	switch {
	case files > api.MaxFiles:
		return api.Errorf(api.Limit, "the workspace cannot hold more than %d files; delete some first", api.MaxFiles)
	case bytes > api.MaxWorkspaceBytes:
		return api.Errorf(api.Limit, "the workspace cannot hold more than %d GiB; delete some files first", api.MaxWorkspaceBytes>>30)
	}
	return nil
}

func editsOf(changes []Change) (map[string]item, error) {
	edits := make(map[string]item, len(changes))
	var pacer pace.Pacer
	for _, change := range changes {
		pacer.Step()
		edits[change.Path] = item{path: change.Path}
		if after := change.After; after != nil {
			if err := CheckClean(change.Path); err != nil {
				return nil, err
			}
			edits[change.Path] = fileItem(change.Path, storedMode(after.Mode), after.content)
		}
	}
	return edits, nil
}

func (s nodes) edited(root string, edits map[string]item) (string, node, error) {
	top, err := s.root(root)
	if err != nil {
		return "", top, err
	}
	ordered := make([]item, 0, len(edits))
	sum := top.totals()
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		old, _, err := s.find(top, name)
		if err != nil {
			return "", top, err
		}
		edit := edits[name]
		sum = totals{files: sum.files + edit.files - old.files, bytes: sum.bytes + edit.bytes - old.bytes}
		ordered = append(ordered, edit)
	}
	if err := CheckTotals(sum.files, sum.bytes); err != nil {
		return "", top, err
	}
	if root, err = s.rebuild(top, ordered); err != nil {
		return "", top, err
	}
	top, err = s.root(root)
	return root, top, err
}

// clashes looks at a tree with its edits made. filled removes the empty folders that are so no longer.
func (s nodes) clashes(top node, edits map[string]item) (filled map[string]item, clashes []clash, err error) {
	filled = map[string]item{}
	folders := map[string]bool{".": true}
	var pacer pace.Pacer
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if pacer.Step(); edits[name].isRemoval() {
			continue
		}
		switch holds, err := s.isFolder(top, name); {
		case err != nil:
			return nil, nil, err
		case holds && edits[name].mode == modeFolder:
			filled[name] = item{path: name}
		case holds:
			clashes = append(clashes, clash{path: name, file: name})
		}
		for above := path.Dir(name); !folders[above]; above = path.Dir(above) {
			it, found, err := s.find(top, above)
			if err != nil {
				return nil, nil, err
			}
			if found && it.mode != modeFolder {
				clashes = append(clashes, clash{path: name, file: above})
				break
			}
			if folders[above] = true; found {
				filled[above] = item{path: above}
			}
		}
	}
	return filled, clashes, nil
}
