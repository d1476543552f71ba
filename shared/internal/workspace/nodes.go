package workspace

import (
	"errors"
	"strings"

	"bobbin/shared/internal/objects"
)

// nodes reads and writes the nodes of trees.
type nodes struct {
	backend objects.Backend
	// seen, unless nil, lets the lookups of one operation share their reads.
	seen map[objects.Digest]node
}

func remembering(backend objects.Backend) nodes {
	return nodes{backend: backend, seen: map[objects.Digest]node{}}
}

func (s nodes) load(id objects.Digest) (node, error) {
	if n, ok := s.seen[id]; ok {
		return n, nil
	}
	body, err := objects.Get(s.backend, objects.Node, id)
	if err != nil {
		return node{}, err
	}
	n, err := decodeNode(id, body)
	if err == nil && s.seen != nil {
		s.seen[id] = n
	}
	return n, err
}

// root loads the top of a tree. That of the empty tree has no items.
func (s nodes) root(root string) (node, error) {
	if root == "" {
		return node{}, nil
	}
	id, err := objects.ParseDigest(root)
	if err != nil {
		return node{}, err
	}
	return s.load(id)
}

// child follows a link. Levels must fall, which bounds every recursion over a tree.
func (s nodes) child(parent node, index int) (node, error) {
	link := parent.items[index]
	n, err := s.load(link.child)
	if err == nil && (n.level != parent.level-1 || n.items[0].path != link.path || n.totals() != link.totals) {
		return node{}, mismatch(link.child)
	}
	return n, err
}

func mismatch(id objects.Digest) error {
	return objects.Damaged(id, "does not match the link to it")
}

// errEnough ends a walk early.
var errEnough = errors.New("enough")

// walk yields the files from a path on, in order.
func (s nodes) walk(n node, from string, yield func(item) bool) error {
	if n.level == 0 {
		start, _ := n.seek(from)
		for _, it := range n.items[start:] {
			if !yield(it) {
				return errEnough
			}
		}
		return nil
	}
	for i := n.route(from); i < len(n.items); i++ {
		child, err := s.child(n, i)
		if err != nil {
			return err
		}
		if err := s.walk(child, from, yield); err != nil {
			return err
		}
	}
	return nil
}

// find looks for the file at path.
func (s nodes) find(n node, path string) (it item, found bool, err error) {
	for n.level > 0 {
		if n, err = s.child(n, n.route(path)); err != nil {
			return item{}, false, err
		}
	}
	if index, exact := n.seek(path); exact {
		return n.items[index], true, nil
	}
	return item{}, false, nil
}

// isFolder reports whether any file lies under path.
func (s nodes) isFolder(n node, path string) (bool, error) {
	prefix := path + "/"
	for {
		if next, _ := n.seek(prefix); next < len(n.items) && strings.HasPrefix(n.items[next].path, prefix) {
			return true, nil
		}
		if n.level == 0 {
			return false, nil
		}
		var err error
		if n, err = s.child(n, n.route(prefix)); err != nil {
			return false, err
		}
	}
}
