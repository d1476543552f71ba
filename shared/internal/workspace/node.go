package workspace

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"sort"

	"bobbin/shared/internal/objects"
)

// A tree is a B+ tree over whole paths, in byte order. A path's hash, not the order of
// edits, decides where nodes begin. So equal workspaces have equal roots, and two trees
// can be compared by skipping the nodes that they share.
const (
	// fanoutBits makes a node hold 16 items on average.
	fanoutBits = 4
	maxLevel   = 8
)

// node holds files at level 0, and above that links to nodes of the level below.
type node struct {
	level int
	items []item
}

// item is a file or a link. A link has the first path of its subtree.
type item struct {
	path string
	totals

	mode    uint64
	content objects.Content

	child objects.Digest
}

// totals counts what is in and under an item.
type totals struct{ files, bytes int64 }

func fileItem(path string, mode uint64, content objects.Content) item {
	return item{path: path, totals: totals{files: 1, bytes: content.Size}, mode: mode, content: content}
}

func (n node) totals() totals {
	var sum totals
	for _, it := range n.items {
		sum.files += it.files
		sum.bytes += it.bytes
	}
	return sum
}

// begins reports whether a node of the level must begin at the path.
func begins(path string, level int) bool {
	hash := sha256.Sum256([]byte(path))
	return level < maxLevel && bits.LeadingZeros64(binary.BigEndian.Uint64(hash[:]))/fanoutBits > level
}

// seek is the index of the first item at or after path.
func (n node) seek(path string) (index int, exact bool) {
	index = sort.Search(len(n.items), func(i int) bool { return n.items[i].path >= path })
	return index, index < len(n.items) && n.items[index].path == path
}

// route is the index of the link under which path belongs.
func (n node) route(path string) int {
	index, exact := n.seek(path)
	if exact {
		return index
	}
	return max(index-1, 0)
}
