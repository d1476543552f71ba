package view

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
)

// Names are composed, as the workspace stores them, so either spelling of an accent finds the same file.

func (n *node) Lookup(name string) (found port.Node, err error) {
	err = n.view.locked(func() error {
		found, err = n.existing(norm.NFC.String(name))
		return err
	})
	return found, err
}

func (n *node) existing(name string) (*node, error) {
	child, err := n.child(name)
	if child == nil && err == nil {
		err = port.ErrNoEntry
	}
	return child, err
}

func (n *node) child(name string) (*node, error) {
	switch {
	case !n.mode.IsDir():
		return nil, port.ErrNotFolder
	case name == "" || name == "." || name == ".." || strings.Contains(name, "/"):
		return nil, port.ErrInvalid
	}
	if child, known := n.entries[name]; known || n.listed {
		return child, nil
	}
	entry, err := n.view.base.Entry(n.originOf(name))
	if entry == nil || err != nil {
		return nil, err
	}
	return n.place(name, n.view.mirror(*entry)), nil
}

func (n *node) place(name string, child *node) *node {
	n.entries[name], child.parent, child.name = child, n, name
	return child
}

func (n *node) List() (list []port.NamedNode, err error) {
	err = n.view.locked(func() error {
		if err := n.load(); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			if child := n.entries[name]; child != nil {
				list = append(list, port.NamedNode{Name: name, NodeInfo: child.info()})
			}
		}
		return nil
	})
	return list, err
}

// load gives every name of the origin its node.
func (n *node) load() error {
	if !n.mode.IsDir() {
		return port.ErrNotFolder
	}
	if n.listed {
		return nil
	}
	for entry, err := range n.view.base.Children(n.origin.Path) {
		if err != nil {
			return err
		}
		name := path.Base(entry.Path)
		if _, known := n.entries[name]; !known {
			n.place(name, n.view.mirror(entry))
		}
	}
	n.listed = true
	return nil
}

// isEmpty reads no further than the first name that is still there.
func (n *node) isEmpty() (bool, error) {
	for _, child := range n.entries {
		if child != nil {
			return false, nil
		}
	}
	if n.listed {
		return true, nil
	}
	for entry, err := range n.view.base.Children(n.origin.Path) {
		if _, removed := n.entries[path.Base(entry.Path)]; !removed || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (n *node) Make(name string, mode fs.FileMode, target string) (made port.Node, err error) {
	err = n.view.locked(func() error {
		switch {
		case mode.Type() == fs.ModeSymlink && len(target) > api.MaxPathBytes:
			return api.Errorf(api.Invalid, "a link's target cannot be longer than %d bytes", api.MaxPathBytes)
		case mode.Type() == fs.ModeSymlink:
			mode |= fs.ModePerm
		case !mode.IsRegular() && !mode.IsDir():
			return n.view.refuse(port.ErrNotPermitted, api.Errorf(api.Invalid, "the workspace cannot hold pipes, sockets or devices; make them in /tmp"))
		}
		child := n.view.newNode(mode.Type() | mode.Perm())
		if err := n.add(norm.NFC.String(name), child); err != nil {
			return err
		}
		made = child
		return child.write([]byte(target), 0)
	})
	return made, err
}

func (n *node) Link(name string, file port.Node) error {
	return n.view.locked(func() error {
		child, ours := file.(*node)
		if !ours || child.view != n.view || child.mode.IsDir() {
			return port.ErrNotPermitted
		}
		return n.add(norm.NFC.String(name), child)
	})
}

func (n *node) add(name string, child *node) error {
	switch old, err := n.child(name); {
	case err != nil:
		return err
	case old != nil:
		return port.ErrExists
	}
	if err := n.admit(name, child); err != nil {
		return err
	}
	if err := n.view.grow(child.weight(), child.size); err != nil {
		return err
	}
	child.links++
	n.change(name, child)
	return nil
}

// weight is what a node adds to the count of files. A folder counts only if it stays empty, which the commit finds out.
func (n *node) weight() int64 {
	if n.mode.IsDir() {
		return 0
	}
	return 1
}

// admit refuses a name under which the node, or anything in it, could not be stored.
func (n *node) admit(name string, child *node) error {
	if n.links == 0 {
		return port.ErrNoEntry
	}
	if n.view.lastID > mostNodes {
		return api.Errorf(api.Limit, "one command cannot make or touch more than %d files and folders", mostNodes)
	}
	return child.checkPaths(n.pathOf(name))
}

// mostNodes bounds the memory of a command that makes folders without end.
const mostNodes = 8 * api.MaxFiles

func (n *node) checkPaths(at string) error {
	if err := workspace.CheckClean(at); err != nil || !n.mode.IsDir() {
		return err
	}
	if err := n.load(); err != nil {
		return err
	}
	for name, child := range n.entries {
		if child != nil {
			if err := child.checkPaths(at + "/" + name); err != nil {
				return err
			}
		}
	}
	return nil
}

// change gives a name to a node, or with nil removes it.
func (n *node) change(name string, child *node) {
	n.edited, n.modified = true, n.view.now()
	if n.entries[name] = child; child != nil {
		n.place(name, child)
	} else if n.origin == nil {
		delete(n.entries, name)
	}
}

func (n *node) Remove(name string) error {
	return n.view.locked(func() error { return n.remove(norm.NFC.String(name)) })
}

func (n *node) remove(name string) error {
	child, err := n.existing(name)
	if err != nil {
		return err
	}
	if child.mode.IsDir() {
		if empty, err := child.isEmpty(); err != nil {
			return err
		} else if !empty {
			return port.ErrNotEmpty
		}
	}
	if err := n.view.grow(-child.weight(), -child.size); err != nil {
		return err
	}
	n.change(name, nil)
	child.links--
	child.freeIfUnused()
	return nil
}

func (n *node) Rename(name string, to port.Node, newName string) error {
	name, newName = norm.NFC.String(name), norm.NFC.String(newName)
	return n.view.locked(func() error {
		target, ours := to.(*node)
		if !ours || target.view != n.view {
			return port.ErrNotPermitted
		}
		child, err := n.existing(name)
		if err != nil {
			return err
		}
		old, err := target.child(newName)
		if err != nil || old == child {
			return err
		}
		for above := target; above != nil; above = above.parent {
			if above == child {
				return port.ErrInvalid
			}
		}
		if err := target.admit(newName, child); err != nil {
			return err
		}
		if err := target.makeWay(newName, old, child); err != nil {
			return err
		}
		n.change(name, nil)
		target.change(newName, child)
		return nil
	})
}

func (n *node) makeWay(name string, old, child *node) error {
	switch {
	case old == nil:
		return nil
	case old.mode.IsDir() && !child.mode.IsDir():
		return port.ErrIsFolder
	case child.mode.IsDir() && !old.mode.IsDir():
		return port.ErrNotFolder
	}
	return n.remove(name)
}
