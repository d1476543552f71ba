package workspace

import (
	"errors"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/objects"
)

// reached lists each object once, as a prune or an export would.
func reached(backend objects.Backend, root string) (order []objects.Digest, err error) {
	seen := map[objects.Digest]bool{}
	err = Reach(backend, root, func(id objects.Digest) (bool, error) {
		if seen[id] {
			return false, nil
		}
		seen[id], order = true, append(order, id)
		return true, nil
	})
	return order, err
}

func TestWhatReachVisitsIsEnoughForACopy(t *testing.T) {
	backend, duplicate := filestest.NewBackend(t), filestest.NewBackend(t)
	tree := put(flat(backend, 500), "rows.csv", string(filestest.Rows(200_000)))
	// A file with the very bytes of a later chunk list must not hide that list's chunks.
	list := must(objects.Get(backend, objects.List, must(tree.Stat("rows.csv")).content.List))
	tree = put(tree, "a", string(list))

	backend.Reads = 0
	order, structural := must(reached(backend, tree.Root())), 0
	reads := backend.Reads
	for _, id := range order {
		record := must(backend.Get(id))
		if objects.Kind(record[0]) != objects.Data {
			structural++
		}
		if err := errors.Join(objects.Verify(id, record), duplicate.Put(id, record)); err != nil {
			t.Fatal(err)
		}
	}
	if order[0].String() != tree.Root() || reads != structural {
		t.Errorf("began at %s, and read %d objects for %d nodes and lists", order[0], reads, structural)
	}
	if err := NewVerifier(duplicate).Verify(tree.Root()); err != nil {
		t.Error(err)
	}
}

func TestReachGoesOnPastDamageButNotPastAFailure(t *testing.T) {
	backend := filestest.NewBackend(t)
	tree := put(flat(backend, 500), "last", "the last file")
	order := must(reached(backend, tree.Root()))
	backend.Lose(order[1])
	rest, err := reached(backend, tree.Root())
	if !errors.Is(err, ErrIncomplete) || api.KindOf(err) != api.Corrupt || rest[len(rest)-1] != order[len(order)-1] {
		t.Errorf("got %v after %d of %d objects", err, len(rest), len(order))
	}

	refusal := api.Errorf(api.Corrupt, "from the visitor")
	if err := Reach(backend, tree.Root(), func(objects.Digest) (bool, error) { return true, refusal }); !errors.Is(err, refusal) || errors.Is(err, ErrIncomplete) {
		t.Errorf("a visitor's error became %v", err)
	}
	backend.Failure = errors.New("the disk failed")
	if _, err := reached(backend, tree.Root()); !errors.Is(err, backend.Failure) || errors.Is(err, ErrIncomplete) {
		t.Errorf("a failure became %v", err)
	}
}
