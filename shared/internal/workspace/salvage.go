package workspace

import "bobbin/shared/api"

// salvaged is what a Verifier keeps between calls of Salvage.
type salvaged struct {
	nodes nodes
	roots map[string]string
	// root is the last tree that was made, and files its items. Revisions differ
	// little, so the next is derived from it.
	root  string
	files map[string]item
}

// Salvage returns a sound tree with the files of root that are whole. It writes to the backend.
func (v *Verifier) Salvage(root string) (string, error) {
	s := &v.salvaged
	if mended, done := s.roots[root]; done {
		return mended, nil
	}
	if err := v.Verify(root); api.KindOf(err) != api.Corrupt {
		return root, err
	}
	if s.roots == nil {
		s.nodes, s.roots = remembering(v.nodes.backend), map[string]string{}
	}
	files := map[string]item{}
	top, err := s.nodes.root(root)
	if err == nil && top.totals().files <= api.MaxFiles {
		err = v.gather(top, files)
	}
	if err != nil && api.KindOf(err) != api.Corrupt {
		return "", err
	}
	if err := s.become(files); err != nil {
		return "", err
	}
	s.roots[root] = s.root
	return s.root, nil
}

// gather collects the whole files under a node, and passes over what is damaged.
func (v *Verifier) gather(n node, files map[string]item) error {
	for i, it := range n.items {
		v.pacer.Step()
		var err error
		if n.level > 0 {
			var child node
			if child, err = v.salvaged.nodes.child(n, i); err == nil {
				err = v.gather(child, files)
			}
		} else if v.salvaged.files[it.path] == it {
			files[it.path] = it
		} else if err = v.file(it); err == nil {
			files[it.path] = it
		}
		if err != nil && api.KindOf(err) != api.Corrupt {
			return err
		}
	}
	return nil
}

func (s *salvaged) become(files map[string]item) (err error) {
	edits := map[string]item{}
	for path := range s.files {
		if _, kept := files[path]; !kept {
			edits[path] = item{path: path}
		}
	}
	for path, it := range files {
		if s.files[path] != it {
			edits[path] = it
		}
	}
	s.files = files
	s.root, _, err = remembering(s.nodes.backend).edited(s.root, edits)
	return err
}
