package view

import (
	"io"
	"io/fs"
	"path"
	"strconv"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
)

// node is an inode: it keeps its identity when it is renamed.
type node struct {
	view     *View
	id       uint32
	mode     fs.FileMode
	modified time.Time
	// links counts its names, and opens its open handles.
	links, opens int
	// origin is the entry of the base that it began as, or nil if it is new.
	origin *workspace.File

	// A folder has one name, in its parent.
	parent *node
	name   string
	// entries holds the names that were looked up or changed; nil marks a removed one. Until
	// listed, any other name is as in the origin. edited means that a name was added or removed.
	entries        map[string]*node
	listed, edited bool

	// A file is the first kept bytes of its origin, then zeros up to size, with pages laid over both.
	size, kept int64
	stored     io.ReaderAt
	pages      map[int64]page
	written    bool
	// cut means that a write went past the limit, so the content is not what the command meant.
	cut bool
}

func (v *View) newNode(mode fs.FileMode) *node {
	v.lastID++
	n := &node{view: v, id: v.lastID, mode: mode, modified: v.now()}
	if mode.IsDir() {
		n.entries, n.listed = map[string]*node{}, true
	}
	return n
}

// mirror makes the node of an entry of the base.
func (v *View) mirror(entry workspace.File) *node {
	n := v.newNode(entry.Mode)
	n.links, n.modified = 1, timeOf(entry)
	n.reset(entry)
	return n
}

// reset makes the node stand for an entry of the base, with no change of its own.
func (n *node) reset(entry workspace.File) {
	n.dropPages(0)
	n.origin, n.size, n.kept, n.stored = &entry, entry.Size, entry.Size, nil
	n.listed, n.edited, n.written = false, false, false
}

// timeOf stands in for the time of a change, which a workspace does not keep. Programs such as
// git take a file with the same time and size for unchanged, so the time follows the content.
func timeOf(entry workspace.File) time.Time {
	const year2016, digits = 1451606400, 7
	if entry.Mode.IsDir() {
		return time.Unix(year2016, 0)
	}
	seconds, _ := strconv.ParseInt(entry.Digest[:digits], 16, 64)
	return time.Unix(year2016+seconds, 0)
}

// pathOf is where a name in this folder is now.
func (n *node) pathOf(name string) string {
	for folder := n; folder.parent != nil; folder = folder.parent {
		name = folder.name + "/" + name
	}
	return name
}

// originOf is where a name in this folder would be in the base.
func (n *node) originOf(name string) string { return path.Join(n.origin.Path, name) }

func (n *node) Stat() port.NodeInfo {
	n.view.lock.Lock()
	defer n.view.lock.Unlock()
	return n.info()
}

func (n *node) info() port.NodeInfo {
	return port.NodeInfo{ID: n.id, Mode: n.mode, Size: n.size, Links: n.links, Modified: n.modified}
}

func (n *node) Chmod(permissions fs.FileMode) error {
	return n.view.locked(func() error {
		if n.mode&fs.ModeSymlink == 0 {
			n.mode = n.mode.Type() | permissions.Perm()
		}
		return nil
	})
}

func (n *node) Touch(modified time.Time) error {
	return n.view.locked(func() error {
		n.modified = modified
		return nil
	})
}
