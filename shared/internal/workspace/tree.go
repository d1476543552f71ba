// Package workspace keeps a thread's files as immutable trees that share their nodes.
package workspace

import (
	"io"

	"bobbin/shared/internal/objects"
)

// Tree is one state of a workspace. Its methods take paths in any spelling that
// Clean accepts. An edit that fails returns the tree unchanged.
type Tree struct {
	backend objects.Backend
	root    string
}

// Open reads nothing yet. The root of the empty tree is "".
func Open(backend objects.Backend, root string) Tree {
	return Tree{backend: backend, root: root}
}

// Root names the tree. Trees with the same files have the same root.
func (t Tree) Root() string { return t.root }

// Totals counts the tree's entries and their bytes.
func (t Tree) Totals() (files, bytes int64, err error) {
	top, err := nodes{backend: t.backend}.root(t.root)
	return top.totals().files, top.totals().bytes, err
}

// At is the tree with another root, in the same store.
func (t Tree) At(root string) Tree { return Open(t.backend, root) }

// Stat describes a regular file, and follows links to it. It fails with api.NotFound,
// or with api.Invalid for a folder, or a link that leads outside.
func (t Tree) Stat(path string) (File, error) {
	at, err := t.locate(path, true)
	if err == nil && at.item.mode == modeFolder {
		err = at.isFolder()
	}
	if err == nil && !at.exists {
		err = at.missing()
	}
	if err != nil {
		return File{}, err
	}
	return at.item.file(), nil
}

// Write creates or replaces a regular file, and follows links to it. Folders are made as needed.
func (t Tree) Write(path string, content io.Reader) (Tree, File, error) {
	at, err := t.locate(path, true)
	mode := at.item.file().Mode
	switch {
	case err != nil:
	case mode.IsDir():
		err = at.isFolder()
	case !at.exists:
		mode, err = DefaultMode, at.checkNew(path)
	}
	if err != nil {
		return t, File{}, err
	}
	file, err := t.Store(mode, content)
	if err != nil {
		return t, File{}, err
	}
	file.Path = at.path
	t, err = t.Apply([]Change{{Path: at.path, After: &file}})
	return t, file, err
}

// Delete removes a file, a link itself or an empty folder. A folder goes with its last entry.
func (t Tree) Delete(path string) (Tree, error) {
	at, err := t.locate(path, false)
	if err == nil && !at.exists {
		err = at.missing()
	}
	if err != nil {
		return t, err
	}
	return t.Apply([]Change{{Path: at.path}})
}
