package workspace

import (
	"cmp"
	"errors"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
)

// ErrIncomplete marks the error of a Reach that went on to its end past damage.
var ErrIncomplete = errors.New("some files cannot be reached")

// Reach visits every object that a root needs, each before those that it refers to, and
// reads no file content. It visits an object once for each reference, so visit should
// decline to descend into one that it has seen. An error from visit ends the walk.
//
// A damaged or missing node or chunk list does not: the rest is visited, and the result
// is an api.Corrupt error that wraps ErrIncomplete.
func Reach(backend objects.Backend, root string, visit func(objects.Digest) (descend bool, err error)) error {
	if root == "" {
		return nil
	}
	r := reacher{nodes: nodes{backend: backend}, visit: visit}
	id, err := objects.ParseDigest(root)
	if err != nil {
		r.damage = err
	} else if err := r.node(id, func() (node, error) { return r.nodes.load(id) }); err != nil {
		return err
	}
	if r.damage != nil {
		return fmt.Errorf("%w: %w", ErrIncomplete, r.damage)
	}
	return nil
}

type reacher struct {
	nodes  nodes
	visit  func(objects.Digest) (bool, error)
	damage error
	pacer  pace.Pacer
}

func (r *reacher) enter(id objects.Digest) (bool, error) {
	r.pacer.Step()
	return r.visit(id)
}

func (r *reacher) node(id objects.Digest, load func() (node, error)) error {
	if descend, err := r.enter(id); !descend || err != nil {
		return err
	}
	n, err := load()
	if err != nil {
		return r.tolerate(err)
	}
	for i, it := range n.items {
		if n.level == 0 {
			err = r.content(it.content)
		} else {
			err = r.node(it.child, func() (node, error) { return r.nodes.child(n, i) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reacher) content(content objects.Content) error {
	if content.Chunked() {
		if descend, err := r.enter(content.List); !descend || err != nil {
			return err
		}
	}
	chunks, err := content.Chunks(r.nodes.backend)
	if err != nil {
		return r.tolerate(err)
	}
	for _, chunk := range chunks {
		if _, err := r.enter(chunk.ID); err != nil {
			return err
		}
	}
	return nil
}

func (r *reacher) tolerate(err error) error {
	if api.KindOf(err) != api.Corrupt {
		return err
	}
	r.damage = cmp.Or(r.damage, err)
	return nil
}
