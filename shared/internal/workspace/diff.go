package workspace

import (
	"iter"

	"bobbin/shared/internal/pace"
)

// Diff yields, by path, the entries that differ between two trees. It skips the nodes that they share.
func Diff(from, to Tree) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		if from.root == to.root {
			return
		}
		before, after := from.cursor(), to.cursor()
		var pacer pace.Pacer
		for before.err == nil && after.err == nil && (!before.done() || !after.done()) {
			pacer.Step()
			if change, found := compare(before, after); found && !yield(change, nil) {
				return
			}
		}
		for _, c := range []*cursor{before, after} {
			if c.err != nil {
				yield(Change{}, c.err)
				return
			}
		}
	}
}

// compare moves at least one cursor on.
func compare(before, after *cursor) (change Change, found bool) {
	a, aLevel := before.peek()
	b, bLevel := after.peek()
	switch {
	case aLevel == bLevel && a == b:
		before.skip()
		after.skip()
	case aLevel == 0 && (after.done() || a.path < b.path):
		before.skip()
		return Change{Path: a.path, Before: new(a.file())}, true
	case bLevel == 0 && (before.done() || b.path < a.path):
		after.skip()
		return Change{Path: b.path, After: new(b.file())}, true
	case aLevel == 0 && bLevel == 0:
		before.skip()
		after.skip()
		return Change{Path: a.path, Before: new(a.file()), After: new(b.file())}, true
	case after.done() || (!before.done() && (a.path < b.path || (a.path == b.path && aLevel > bLevel))):
		before.descend()
	default:
		after.descend()
	}
	return change, false
}

// cursor goes through a tree in order. It holds what is left of each node on the way down.
type cursor struct {
	nodes nodes
	stack []node
	err   error
}

func (t Tree) cursor() *cursor {
	c := &cursor{nodes: nodes{backend: t.backend}}
	c.push(c.nodes.root(t.root))
	return c
}

func (c *cursor) push(n node, err error) {
	if c.err = err; len(n.items) > 0 {
		c.stack = append(c.stack, n)
	}
}

func (c *cursor) done() bool { return len(c.stack) == 0 }

// peek gives the next item, and the level of its node: -1 at the end.
func (c *cursor) peek() (item, int) {
	if c.done() {
		return item{}, -1
	}
	n := c.stack[len(c.stack)-1]
	return n.items[0], n.level
}

func (c *cursor) skip() {
	n := &c.stack[len(c.stack)-1]
	if n.items = n.items[1:]; len(n.items) == 0 {
		c.stack = c.stack[:len(c.stack)-1]
	}
}

func (c *cursor) descend() {
	parent := c.stack[len(c.stack)-1]
	c.skip()
	c.push(c.nodes.child(parent, 0))
}
