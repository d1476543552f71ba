// Package workspace keeps a thread's files as immutable trees that share their nodes.
package workspace

import (
	"errors"
	"io"
	"iter"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
)

// Tree is one state of a workspace. Its methods take paths in any spelling that
// Clean accepts. An edit that fails returns the tree unchanged.
type Tree struct {
	backend objects.Backend
	root    string
}

// File describes one file of a tree.
type File struct {
	Path string
	Size int64
	// Digest is the SHA-256 of the whole content, in hex.
	Digest string

	content objects.Content
}

func (it item) file() File {
	return File{Path: it.path, Size: it.content.Size, Digest: it.content.Sum.String(), content: it.content}
}

// Open reads nothing yet. The root of the empty tree is "".
func Open(backend objects.Backend, root string) Tree {
	return Tree{backend: backend, root: root}
}

// Root names the tree. Trees with the same files have the same root.
func (t Tree) Root() string { return t.root }

// Reader gives random access to a file's content.
func (t Tree) Reader(file File) io.ReaderAt {
	return objects.NewReader(t.backend, file.content)
}

// place is a path in a tree, and the file there if there is one.
type place struct {
	nodes  nodes
	top    node
	path   string
	item   item
	exists bool
}

// locate refuses a path that is a folder.
func (t Tree) locate(path string) (at place, err error) {
	at.nodes = remembering(t.backend)
	if at.path, err = Clean(path); err != nil {
		return at, err
	}
	if at.top, err = at.nodes.root(t.root); err != nil {
		return at, err
	}
	if at.item, at.exists, err = at.nodes.find(at.top, at.path); at.exists || err != nil {
		return at, err
	}
	folder, err := at.nodes.isFolder(at.top, at.path)
	if folder {
		return at, badPath(at.path, "is a folder; name a file in it")
	}
	return at, err
}

func (t Tree) locateFile(path string) (place, error) {
	at, err := t.locate(path)
	if err == nil && !at.exists {
		return at, api.Errorf(api.NotFound, "there is no file %q; list the files to see their names", at.path)
	}
	return at, err
}

// Stat describes a file. It fails with api.NotFound, or with api.Invalid for a folder.
func (t Tree) Stat(path string) (File, error) {
	at, err := t.locateFile(path)
	if err != nil {
		return File{}, err
	}
	return at.item.file(), nil
}

// Write creates or replaces a file. Folders exist for as long as they hold one.
func (t Tree) Write(path string, content io.Reader) (Tree, File, error) {
	at, err := t.locate(path)
	if err != nil {
		return t, File{}, err
	}
	mode := at.item.mode
	if !at.exists {
		mode = modeDefault
		if err := at.checkNew(path); err != nil {
			return t, File{}, err
		}
	}
	stored, err := objects.Write(t.backend, content)
	if err != nil {
		return t, File{}, err
	}
	if at.top.totals().bytes-at.item.bytes+stored.Size > api.MaxWorkspaceBytes {
		return t, File{}, api.Errorf(api.Limit, "the workspace cannot hold more than %d GiB; delete some files first", api.MaxWorkspaceBytes>>30)
	}
	file := fileItem(at.path, mode, stored)
	top, err := at.nodes.put(at.top, file)
	if err != nil {
		return t, File{}, err
	}
	t, err = t.with(at.nodes, top)
	return t, file.file(), err
}

// checkNew decides whether a file can be created at the place, which was spelled as typed.
func (at place) checkNew(typed string) error {
	if strings.TrimRight(typed, `/\`) != typed {
		return badPath(typed, "ends with a slash, so it names a folder; name a file in it, and the folder is made")
	}
	if at.top.totals().files >= api.MaxFiles {
		return api.Errorf(api.Limit, "the workspace cannot hold more than %d files; delete some first", api.MaxFiles)
	}
	for end := range len(at.path) {
		if at.path[end] != '/' {
			continue
		}
		_, isFile, err := at.nodes.find(at.top, at.path[:end])
		if err != nil {
			return err
		}
		if isFile {
			return api.Errorf(api.Invalid, "%q is a file, not a folder, so it cannot hold %q; choose another path", at.path[:end], at.path[end+1:])
		}
	}
	return nil
}

// Delete removes a file. It fails as Stat does.
func (t Tree) Delete(path string) (Tree, error) {
	at, err := t.locateFile(path)
	if err != nil {
		return t, err
	}
	top, err := at.nodes.remove(at.top, at.path)
	if err != nil {
		return t, err
	}
	return t.with(at.nodes, top)
}

func (t Tree) with(store nodes, top node) (Tree, error) {
	root, err := store.saveRoot(top)
	if err != nil {
		return t, err
	}
	return Open(t.backend, root), nil
}

// List yields the files whose paths come after the given text, in byte order. An error ends it.
func (t Tree) List(after string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		store := nodes{backend: t.backend}
		top, err := store.root(t.root)
		if err == nil {
			var pacer pace.Pacer
			err = store.walk(top, after+"\x00", func(it item) bool {
				pacer.Step()
				return yield(it.file(), nil)
			})
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(File{}, err)
		}
	}
}
