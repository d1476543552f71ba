package workspace

import (
	"sort"

	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
)

// A removal is an item with no mode.
func (it item) isRemoval() bool { return it.mode == 0 }

// rebuild puts and removes items, which are in order, and returns the new root. It
// stores only the nodes of the new tree, and reads only those that change.
func (s nodes) rebuild(top node, edits []item) (string, error) {
	b := builder{nodes: s}
	if err := b.merge(top, edits, false); err != nil {
		return "", err
	}
	return b.finish()
}

// builder makes a tree from left to right, of files and of subtrees that stay as they are.
type builder struct {
	nodes nodes
	// open holds, for each level, the items of the node that is not yet complete.
	open  [maxLevel + 1][]item
	pacer pace.Pacer
}

// merge adds a node's content with its edits. joined means that the path which
// parted the node from the next one is removed, so its right edge must stay open.
func (b *builder) merge(n node, edits []item, joined bool) error {
	if n.level == 0 {
		return b.mergeFiles(n.items, edits)
	}
	for i, link := range n.items {
		own, joins := edits, joined
		if i+1 < len(n.items) {
			next := n.items[i+1].path
			own = edits[:sort.Search(len(edits), func(at int) bool { return edits[at].path >= next })]
			edits = edits[len(own):]
			joins = len(edits) > 0 && edits[0].path == next && edits[0].isRemoval()
		}
		if len(own) == 0 && !joins {
			if err := b.reuse(n.level, link); err != nil {
				return err
			}
			continue
		}
		child, err := b.nodes.child(n, i)
		if err == nil {
			err = b.merge(child, own, joins)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mergeFiles(files, edits []item) error {
	for len(files)+len(edits) > 0 {
		var next item
		if len(edits) == 0 || (len(files) > 0 && files[0].path < edits[0].path) {
			next, files = files[0], files[1:]
		} else if next, edits = edits[0], edits[1:]; len(files) > 0 && files[0].path == next.path {
			files = files[1:]
		}
		if b.pacer.Step(); next.isRemoval() {
			continue
		}
		if err := b.add(0, next); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) reuse(level int, link item) error {
	for below := range level {
		if err := b.close(below); err != nil {
			return err
		}
	}
	return b.add(level, link)
}

func (b *builder) add(level int, it item) error {
	if begins(it.path, level) {
		if err := b.close(level); err != nil {
			return err
		}
	}
	b.open[level] = append(b.open[level], it)
	return nil
}

// close stores a level's open node, and links it from the level above.
func (b *builder) close(level int) error {
	done := node{level: level, items: b.open[level]}
	if len(done.items) == 0 {
		return nil
	}
	b.open[level] = nil
	id, err := objects.Put(b.nodes.backend, objects.Node, done.encode())
	if err != nil {
		return err
	}
	return b.add(level+1, item{path: done.items[0].path, totals: done.totals(), child: id})
}

// finish returns the lowest node that covers every file.
func (b *builder) finish() (root string, err error) {
	level := 0
	for ; b.openAbove(level); level++ {
		if err := b.close(level); err != nil {
			return "", err
		}
	}
	top := node{level: level, items: b.open[level]}
	if len(top.items) == 0 {
		return "", nil
	}
	for top.level > 0 && len(top.items) == 1 {
		if top, err = b.nodes.child(top, 0); err != nil {
			return "", err
		}
	}
	id, err := objects.Put(b.nodes.backend, objects.Node, top.encode())
	return id.String(), err
}

func (b *builder) openAbove(level int) bool {
	for _, items := range b.open[level+1:] {
		if len(items) > 0 {
			return true
		}
	}
	return false
}
