package workspace

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/pace"
)

// Verifier checks untrusted trees. What several roots share, it checks once.
type Verifier struct {
	nodes    nodes
	sound    map[objects.Digest]span
	contents map[objects.Content]error
	salvaged salvaged
	pacer    pace.Pacer
}

// span is what a parent needs to know about a sound subtree, or about one file.
type span struct {
	level       int
	first, last string
	totals      totals
	// prefixes are the files whose paths begin the last path. Only they can clash with
	// a later folder, which need not be adjacent: "a" < "a.txt" < "a/b".
	prefixes []string
}

// NewVerifier returns a Verifier for a backend that loses no object while it is in use.
func NewVerifier(backend objects.Backend) *Verifier {
	return &Verifier{nodes: nodes{backend: backend}, sound: map[objects.Digest]span{}, contents: map[objects.Content]error{}}
}

// Verify fails with api.Corrupt unless the tree is well formed, within every limit, has
// only clean paths, and has the whole content of each file.
func (v *Verifier) Verify(root string) error {
	if root == "" {
		return nil
	}
	id, err := objects.ParseDigest(root)
	if err != nil {
		return err
	}
	top, err := v.nodes.load(id)
	if err != nil {
		return err
	}
	if sum := top.totals(); sum.files > api.MaxFiles || sum.bytes > api.MaxWorkspaceBytes {
		return objects.Damaged(id, "holds more files or bytes than a workspace can")
	}
	if top.level > 0 && len(top.items) == 1 {
		return objects.Damaged(id, "is a needless level")
	}
	if _, done := v.sound[id]; done {
		return nil
	}
	return v.node(id, top)
}

// node checks a subtree, and adds it to those that are sound.
func (v *Verifier) node(id objects.Digest, n node) error {
	if objects.DigestOf(objects.Node, n.encode()) != id {
		return objects.Damaged(id, "is not in its shortest form")
	}
	whole := span{level: n.level, first: n.items[0].path, totals: n.totals()}
	for i, it := range n.items {
		v.pacer.Step()
		if i > 0 && (it.path <= whole.last || begins(it.path, n.level) || n.level > 0 && !begins(it.path, n.level-1)) {
			return objects.Damaged(id, fmt.Sprintf("has %q out of place", it.path))
		}
		part, err := v.item(n, i)
		if err != nil {
			return err
		}
		whole.prefixes = slices.DeleteFunc(whole.prefixes, func(file string) bool { return !strings.HasPrefix(it.path, file) })
		if err := v.checkNoFolder(id, node{level: n.level, items: n.items[i : i+1]}, whole.prefixes); err != nil {
			return err
		}
		whole.prefixes = append(whole.prefixes, part.prefixes...)
		whole.last = part.last
	}
	v.sound[id] = whole
	return nil
}

func (v *Verifier) checkNoFolder(id objects.Digest, within node, files []string) error {
	if len(files) == 0 {
		return nil
	}
	store := remembering(v.nodes.backend)
	for _, file := range files {
		clash, err := store.isFolder(within, file)
		if err != nil {
			return err
		}
		if clash {
			return objects.Damaged(id, fmt.Sprintf("has %q as both a file and a folder", file))
		}
	}
	return nil
}

func (v *Verifier) item(parent node, index int) (span, error) {
	it := parent.items[index]
	if parent.level == 0 {
		return span{last: it.path, prefixes: []string{it.path}}, v.file(it)
	}
	if _, done := v.sound[it.child]; !done {
		child, err := v.nodes.child(parent, index)
		if err != nil {
			return span{}, err
		}
		if err := v.node(it.child, child); err != nil {
			return span{}, err
		}
	}
	part := v.sound[it.child]
	if part.level != parent.level-1 || part.first != it.path || part.totals != it.totals {
		return span{}, mismatch(it.child)
	}
	return part, nil
}

func (v *Verifier) file(it item) error {
	if CheckClean(it.path) != nil {
		return api.Errorf(api.Corrupt, "stored files are damaged: the path %q is not allowed", it.path)
	}
	size := it.content.Size
	if known := it.mode&^modePermissions == modeRegular || (it.mode == modeFolder && size == 0) || (it.mode == modeLink && size <= api.MaxPathBytes); !known {
		return api.Errorf(api.Corrupt, "stored files are damaged: %q has the unknown mode %#o, or the wrong size for it", it.path, it.mode)
	}
	err, known := v.contents[it.content]
	if !known {
		if err = it.content.Verify(v.nodes.backend); err == nil || api.KindOf(err) == api.Corrupt {
			v.contents[it.content] = err
		}
	}
	if err != nil {
		return fmt.Errorf("%q: %w", it.path, err)
	}
	return nil
}
