package view

import (
	"io"
	"io/fs"
	"path"
	"strings"

	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

// Result is a view as a tree.
type Result struct {
	Tree workspace.Tree
	// Cut names the files that are left as they were, because not all that was written to them fitted.
	Cut []string
	// Dropped names what a command made in a copy, and the workspace cannot have.
	Dropped []string
}

// Store stores the view's changes through a tree that can be written, which is its base.
// It leaves the view as it is, so after a failed commit it can be called again.
func (v *View) Store(base workspace.Tree) (Result, error) {
	c := collector{tree: base}
	if err := c.folder(v.root, "", true); err != nil {
		return Result{}, err
	}
	tree, err := base.Apply(c.changes)
	return Result{Tree: tree, Cut: c.cut, Dropped: v.dropped}, err
}

// Changed reports whether Store might find anything.
func (v *View) Changed() bool { return len(v.dropped) > 0 || v.root.changed() }

func (n *node) changed() bool {
	if !n.mode.IsDir() {
		return n.origin == nil || n.written || n.mode != n.origin.Mode
	}
	for _, child := range n.entries {
		if n.edited || child.changed() {
			return true
		}
	}
	return n.edited
}

// collector goes over the nodes that a command has touched.
type collector struct {
	tree    workspace.Tree
	changes []workspace.Change
	cut     []string
	pacer   pace.Pacer
}

// folder collects a folder that is now at a path. inPlace means that the base has it there too.
func (c *collector) folder(n *node, at string, inPlace bool) error {
	if !inPlace {
		if err := n.load(); err != nil {
			return err
		}
	}
	for name, child := range n.entries {
		if err := c.entry(child, path.Join(at, name), inPlace); err != nil {
			return err
		}
	}
	if at == "" || (inPlace && !n.edited) {
		return nil
	}
	empty, err := n.isEmpty()
	if !empty || err != nil {
		return err
	}
	folder, err := c.tree.Store(fs.ModeDir, strings.NewReader(""))
	c.changes = append(c.changes, workspace.Change{Path: at, After: &folder})
	return err
}

func (c *collector) entry(n *node, at string, parentInPlace bool) error {
	c.pacer.Step()
	if n != nil && n.cut {
		// One that was moved here is stored as it was before, or its removal would lose it.
		if c.cut = append(c.cut, at); n.origin == nil {
			return nil
		}
	}
	inPlace := parentInPlace && n != nil && n.origin != nil && n.origin.Path == at
	if parentInPlace && !inPlace {
		for old, err := range c.tree.Under(at) {
			if err != nil {
				return err
			}
			c.changes = append(c.changes, workspace.Change{Path: old.Path})
		}
	}
	switch {
	case n == nil:
		return nil
	case n.mode.IsDir():
		return c.folder(n, at, inPlace)
	case inPlace && !n.changed():
		return nil
	}
	file, err := c.file(n)
	c.changes = append(c.changes, workspace.Change{Path: at, After: &file})
	return err
}

func (c *collector) file(n *node) (workspace.File, error) {
	if n.origin != nil && (!n.written || n.cut) {
		return n.origin.WithMode(n.mode), nil
	}
	return c.tree.Store(n.mode, io.NewSectionReader(unlocked{n}, 0, n.size))
}

// unlocked reads a node for a caller that holds the lock.
type unlocked struct{ *node }

func (u unlocked) ReadAt(into []byte, offset int64) (int, error) { return u.read(into, offset) }
