package workspace

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/objects"
)

// nameAt finds a name with the prefix that begins a leaf, and no higher node.
func nameAt(prefix string) string {
	for number := 0; ; number++ {
		if name := fmt.Sprint(prefix, number); begins(name, 0) && !begins(name, 1) {
			return name
		}
	}
}

func TestVerifyRefusesTreesThatNoEditCouldMake(t *testing.T) {
	backend := filestest.NewBackend(t)
	file := func(path string) item { return textItem(backend, path, "text") }
	link := func(level int, items ...item) item {
		n := node{level: level, items: items}
		return item{path: items[0].path, totals: n.totals(), child: must(objects.Put(backend, objects.Node, n.encode()))}
	}
	changed := func(it item, change func(*item)) item {
		change(&it)
		return it
	}
	first, second := link(0, file("a")), link(0, file(nameAt("m")))
	sound := link(1, first, second)
	padded := append([]byte{0x80 | nodeFormat, 0}, node{items: []item{file("a")}}.encode()[1:]...)

	for _, test := range []struct {
		cause string
		root  item
	}{
		{"is not allowed", link(0, file("../a"))},
		{"is not allowed", link(0, file("/workspace/a"))},
		{"is not allowed", link(0, file("e\u0301"))},
		{"unknown mode", link(0, changed(file("a"), func(it *item) { it.mode = 0o020666 }))},
		{"wrong size", link(0, changed(file("a"), func(it *item) { it.content.Size++ }))},
		{"is missing", link(0, changed(file("a"), func(it *item) { it.content.Sum[0]++ }))},
		{"wrong kind", link(0, changed(file("a"), func(it *item) { it.content.Sum = first.child }))},
		{"well-formed", link(0, changed(file("a"), func(it *item) { it.content.Size = api.MaxFileBytes + 1 }))},
		{"well-formed", link(0, file("b"), file("a"))},
		{"well-formed", link(0, file("a"), file("a"))},
		{"well-formed", link(maxLevel+1, first, second)},
		{"both a file and a folder", link(0, file("a"), file("a.txt"), file("a/b"))},
		{"both a file and a folder", link(1, first, link(0, file(nameAt("a.")), file("a/b")))},
		{"both a file and a folder", link(1, first, link(0, file(nameAt("a."))), link(0, file(nameAt("a/"))))},
		{"out of place", link(0, file("a"), file(nameAt("m")))},
		{"out of place", link(1, first, link(0, file("b")))},
		{"out of place", link(1, link(0, file("a"), file("z")), second)},
		{"does not match the link", link(2, first, link(1, second))},
		{"does not match the link", link(1, changed(first, func(it *item) { it.bytes = 0 }), second)},
		{"does not match the link", link(1, changed(first, func(it *item) { it.path = "0" }), second)},
		{"more files or bytes", link(1, changed(first, func(it *item) { it.files = api.MaxFiles }), second)},
		{"needless level", link(1, first)},
		{"shortest form", item{child: must(objects.Put(backend, objects.Node, padded))}},
	} {
		warm := NewVerifier(backend)
		if err := warm.Verify(sound.child.String()); err != nil {
			t.Fatal(err)
		}
		for _, verifier := range []*Verifier{NewVerifier(backend), warm, warm} {
			if err := verifier.Verify(test.root.child.String()); api.KindOf(err) != api.Corrupt || !strings.Contains(err.Error(), test.cause) {
				t.Errorf("got %v, want %q", err, test.cause)
			}
		}
	}
	if err := NewVerifier(backend).Verify("not hex"); api.KindOf(err) != api.Corrupt {
		t.Errorf("a malformed root gave %v", err)
	}
}

func TestVerifyChecksSharedNodesOnce(t *testing.T) {
	backend := filestest.NewBackend(t)
	verifier, tree := NewVerifier(backend), flat(backend, 5000)
	edited := put(tree, flatName(1234), "edited")
	var reads []int
	for _, root := range []string{tree.Root(), edited.Root()} {
		backend.Reads = 0
		if err := verifier.Verify(root); err != nil {
			t.Fatal(err)
		}
		reads = append(reads, backend.Reads)
	}
	if reads[0] < 200 || reads[1] > maxLevel+1 {
		t.Errorf("reads: %v", reads)
	}
}

func TestAlteredNodesAreRefusedOrWork(t *testing.T) {
	backend := filestest.NewBackend(t)
	var bodies [][]byte
	for _, id := range must(reached(backend, flat(backend, 60).Root())) {
		if body, err := objects.Get(backend, objects.Node, id); err == nil {
			bodies = append(bodies, body)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		body := []byte(string(rapid.SampledFrom(bodies).Draw(t, "node")))
		body[rapid.IntRange(0, len(body)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		body = body[:len(body)-rapid.IntRange(0, len(body)).Draw(t, "cut")]
		tree := Open(backend, must(objects.Put(backend, objects.Node, body)).String())
		verdict := NewVerifier(backend).Verify(tree.Root())
		_, _, err := tree.Write("new", strings.NewReader(""))
		if (verdict != nil && api.KindOf(verdict) != api.Corrupt) || (err != nil && verdict == nil) {
			t.Fatalf("Verify: %v; Write: %v", verdict, err)
		}
	})
}
