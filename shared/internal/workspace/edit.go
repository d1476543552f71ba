package workspace

import (
	"slices"

	"bobbin/shared/internal/objects"
)

// An edit returns a node's new items unsaved. The caller saves them, as one node or
// several, and so changes its own items in turn.

// put adds or replaces a file.
func (s nodes) put(n node, file item) (node, error) {
	if n.level == 0 {
		index, exact := n.seek(file.path)
		if exact {
			return n.splice(index, index+1, file), nil
		}
		return n.splice(index, index, file), nil
	}
	index := n.route(file.path)
	child, err := s.child(n, index)
	if err != nil {
		return node{}, err
	}
	if child, err = s.put(child, file); err != nil {
		return node{}, err
	}
	return s.relink(n, index, index+1, child)
}

// remove drops a file that exists.
func (s nodes) remove(n node, path string) (node, error) {
	index := n.route(path)
	if n.level == 0 {
		return n.splice(index, index+1), nil
	}
	child, err := s.child(n, index)
	if err != nil {
		return node{}, err
	}
	if child, err = s.remove(child, path); err != nil {
		return node{}, err
	}
	if index == 0 || n.items[index].path != path || len(child.items) == 0 {
		return s.relink(n, index, index+1, child)
	}
	// The path was what parted this child from the one before.
	left, err := s.child(n, index-1)
	if err != nil {
		return node{}, err
	}
	if child, err = s.join(left, child); err != nil {
		return node{}, err
	}
	return s.relink(n, index-1, index+1, child)
}

// join merges two neighbours of one level, and their descendants along the seam.
func (s nodes) join(left, right node) (node, error) {
	seam := len(left.items)
	both := left.splice(seam, seam, right.items...)
	if both.level == 0 {
		return both, nil
	}
	left, err := s.child(both, seam-1)
	if err != nil {
		return node{}, err
	}
	if right, err = s.child(both, seam); err != nil {
		return node{}, err
	}
	joined, err := s.join(left, right)
	if err != nil {
		return node{}, err
	}
	return s.relink(both, seam-1, seam+1, joined)
}

func (n node) splice(from, to int, items ...item) node {
	return node{level: n.level, items: slices.Concat(n.items[:from], items, n.items[to:])}
}

// relink saves child, and puts the links to it in place of a range of n's links.
func (s nodes) relink(n node, from, to int, child node) (node, error) {
	links, err := s.save(child)
	return n.splice(from, to, links...), err
}

// save cuts items into nodes, stores them, and returns the links to them.
func (s nodes) save(n node) ([]item, error) {
	var links []item
	for rest := n.items; len(rest) > 0; {
		end := 1
		for end < len(rest) && !begins(rest[end].path, n.level) {
			end++
		}
		part := node{level: n.level, items: rest[:end]}
		id, err := objects.Put(s.backend, objects.Node, part.encode())
		if err != nil {
			return nil, err
		}
		links = append(links, item{path: rest[0].path, totals: part.totals(), child: id})
		rest = rest[end:]
	}
	return links, nil
}

// saveRoot adds or drops levels until the top is the lowest node that covers every file.
func (s nodes) saveRoot(top node) (string, error) {
	if len(top.items) == 0 {
		return "", nil
	}
	for top.level > 0 && len(top.items) == 1 {
		var err error
		if top, err = s.child(top, 0); err != nil {
			return "", err
		}
	}
	for {
		links, err := s.save(top)
		if err != nil {
			return "", err
		}
		if len(links) == 1 {
			return links[0].child.String(), nil
		}
		top = node{level: top.level + 1, items: links}
	}
}
