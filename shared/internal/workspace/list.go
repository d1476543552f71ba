package workspace

import (
	"errors"
	"io/fs"
	"iter"
	"strings"

	"bobbin/shared/internal/pace"
)

// Entry describes what is at a clean path, or gives nil. It follows no link.
// A folder that holds something is given as if it were an empty one, and "" is the root.
func (t Tree) Entry(path string) (*File, error) {
	store := remembering(t.backend)
	top, err := store.root(t.root)
	if err != nil {
		return nil, err
	}
	if it, found, err := store.find(top, path); found || err != nil {
		return new(it.file()), err
	}
	if folder, err := store.isFolder(top, path); err != nil || (!folder && path != "") {
		return nil, err
	}
	return new(folderAt(path)), nil
}

// Entries looks up many clean paths, best in order. Unlike Entry, it gives nil for a folder that holds something.
func (t Tree) Entries() func(path string) (*File, error) {
	store := remembering(t.backend)
	top, err := store.root(t.root)
	var pacer pace.Pacer
	return func(path string) (*File, error) {
		if pacer.Step(); err != nil {
			return nil, err
		}
		it, found, err := store.find(top, path)
		if !found {
			return nil, err
		}
		return new(it.file()), err
	}
}

func folderAt(path string) File {
	return File{Path: path, Mode: fs.ModeDir | modeFolder&modePermissions}
}

// List yields the entries whose paths come after the given text, in byte order. An error ends it.
func (t Tree) List(after string) iter.Seq2[File, error] {
	return nodes{backend: t.backend}.list(t.root, after+"\x00", "")
}

// Under yields the entry at a clean path, or else every entry below it.
func (t Tree) Under(path string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		store := remembering(t.backend)
		for file, err := range store.list(t.root, path, path) {
			if err != nil || file.Path == path {
				yield(file, err)
				return
			}
			break
		}
		store.list(t.root, prefixOf(path), prefixOf(path))(yield)
	}
}

// Children yields what lies directly in a folder, as Entry gives it. It skips over what lies deeper.
func (t Tree) Children(folder string) iter.Seq2[File, error] { return t.ChildrenFrom(folder, "") }

// Place is where a child stands among the others. A folder that holds something stands where its entries do.
func (f File) Place() string {
	if f.Digest == "" {
		return f.Path + "/"
	}
	return f.Path
}

// ChildrenFrom is Children from a Place on.
func (t Tree) ChildrenFrom(folder, place string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		store, prefix := remembering(t.backend), prefixOf(folder)
		for from, more := max(prefix, place), true; more; {
			more = false
			for file, err := range store.list(t.root, from, prefix) {
				if name, _, deeper := strings.Cut(strings.TrimPrefix(file.Path, prefix), "/"); deeper {
					// '0' follows '/'.
					file, from, more = folderAt(prefix+name), prefix+name+"0", true
				}
				if !yield(file, err) {
					return
				}
				if more {
					break
				}
			}
		}
	}
}

func prefixOf(folder string) string { return strings.TrimPrefix(folder+"/", "/") }

// list yields the entries from a path on, for as long as they have the prefix.
func (s nodes) list(root, from, prefix string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		top, err := s.root(root)
		if err == nil {
			var pacer pace.Pacer
			err = s.walk(top, from, func(it item) bool {
				pacer.Step()
				return strings.HasPrefix(it.path, prefix) && yield(it.file(), nil)
			})
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(File{}, err)
		}
	}
}
