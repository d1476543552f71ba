package view

import (
	"path"

	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

// Rebase makes the view that of another tree, given the tree that Store made of it.
// Folders, and files that are the same in both, keep their nodes, so a shell stays where it is.
func (v *View) Rebase(stored, next workspace.Tree) error {
	r := rebaser{stored: stored, next: next, changed: map[string]bool{}}
	for change, err := range workspace.Diff(v.base, next) {
		if err != nil {
			return err
		}
		r.changed[change.Path] = true
	}
	v.base, v.counted, v.dropped = next, false, nil
	return r.folder(v.root, "")
}

type rebaser struct {
	stored, next workspace.Tree
	// changed holds the paths at which the old base and the next differ.
	changed map[string]bool
	pacer   pace.Pacer
}

func (r *rebaser) folder(n *node, at string) error {
	n.reset(workspace.File{Path: at, Mode: n.mode})
	for name, child := range n.entries {
		kept, err := r.follow(child, path.Join(at, name))
		if err != nil {
			return err
		}
		if !kept {
			if delete(n.entries, name); child != nil {
				child.links--
				child.freeIfUnused()
			}
		}
	}
	return nil
}

// follow moves a node on to the new base, if that has its like at the path.
func (r *rebaser) follow(n *node, at string) (kept bool, err error) {
	switch r.pacer.Step(); {
	case n == nil || n.cut:
		return false, nil
	case !n.mode.IsDir() && !n.changed() && n.origin.Path == at && !r.changed[at]:
		return true, nil
	}
	now, err := r.next.Entry(at)
	if now == nil || err != nil || now.Mode.IsDir() != n.mode.IsDir() {
		return false, err
	}
	if n.mode.IsDir() {
		return true, r.folder(n, at)
	}
	was, err := r.stored.Entry(at)
	if kept = err == nil && workspace.Same(was, now); kept {
		n.reset(*now)
	}
	return kept, err
}
