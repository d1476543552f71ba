package workspace

import (
	"slices"
	"strings"
)

// Merged is the outcome of a three-way merge.
type Merged struct {
	Tree Tree
	// Made holds the changes that the tree took. It kept its own version of the Conflicts.
	Made, Conflicts []Change
}

// Merge makes in head the changes from base to theirs, whole file by whole file.
// Where head has changed too, and differently, head wins.
func Merge(base, head, theirs Tree) (Merged, error) {
	merged, err := classify(base, head, theirs)
	if err != nil || base.root == head.root {
		merged.Tree = theirs
		return merged, err
	}
	return merged, merged.settle(head)
}

// MergeForeign is Merge for a base and theirs in another store. It copies the content of every change into head's.
func MergeForeign(base, head, theirs Tree) (Merged, error) {
	merged, err := classify(base, head, theirs)
	if err != nil {
		return merged, err
	}
	for _, change := range slices.Concat(merged.Made, merged.Conflicts) {
		if file := change.After; file != nil {
			if err := file.content.Copy(theirs.backend, head.backend); err != nil {
				return merged, err
			}
		}
	}
	return merged, merged.settle(head)
}

// classify sorts their changes into those that head can take, and the conflicts.
func classify(base, head, theirs Tree) (merged Merged, err error) {
	store := remembering(head.backend)
	top, err := store.root(head.root)
	if err != nil {
		return merged, err
	}
	for change, err := range Diff(base, theirs) {
		if err != nil {
			return merged, err
		}
		it, found, err := store.find(top, change.Path)
		if err != nil {
			return merged, err
		}
		var now *File
		if found {
			now = new(it.file())
		}
		switch {
		case Same(now, change.After):
		case Same(now, change.Before):
			merged.Made = append(merged.Made, change)
		default:
			merged.Conflicts = append(merged.Conflicts, change)
		}
	}
	merged.keepRepositoriesWhole()
	return merged, nil
}

// keepRepositoriesWhole takes all of a .git folder's changes or none. With their commit
// and the head's index, the next commit would undo theirs.
func (m *Merged) keepRepositoriesWhole() {
	repositoryOf := func(change Change) (string, bool) {
		above, _, inside := strings.Cut("/"+change.Path, "/.git/")
		return above, inside
	}
	torn := map[string]bool{}
	for _, change := range m.Conflicts {
		if repository, inside := repositoryOf(change); inside {
			torn[repository] = true
		}
	}
	m.giveUp(func(change Change) bool {
		repository, inside := repositoryOf(change)
		return inside && torn[repository]
	})
}

func (m *Merged) giveUp(inConflict func(Change) bool) {
	m.Made = slices.DeleteFunc(m.Made, func(change Change) bool {
		if !inConflict(change) {
			return false
		}
		m.Conflicts = append(m.Conflicts, change)
		return true
	})
}

// settle applies what was made, less any change that needs a file of head to be a folder, or the reverse.
func (m *Merged) settle(head Tree) error {
	for {
		tree, clashes, err := head.try(m.Made)
		if m.Tree = tree; err != nil || len(clashes) == 0 {
			slices.SortFunc(m.Conflicts, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
			return err
		}
		clashing := map[string]bool{}
		for _, clash := range clashes {
			clashing[clash.path] = true
		}
		m.giveUp(func(change Change) bool { return clashing[change.Path] })
	}
}

// Force applies changes, and first removes whatever stands in the way of one.
func (t Tree) Force(changes []Change) (Tree, error) {
	tree, clashes, err := t.try(changes)
	if err != nil || len(clashes) == 0 {
		return tree, err
	}
	var removals []Change
	cleared := map[string]bool{}
	for _, clash := range clashes {
		if cleared[clash.file] {
			continue
		}
		cleared[clash.file] = true
		for file, err := range t.Under(clash.file) {
			if err != nil {
				return t, err
			}
			removals = append(removals, Change{Path: file.Path})
		}
	}
	return t.Apply(append(removals, changes...))
}
