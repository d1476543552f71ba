package view

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
)

// ErrUnknownVersion means that a copy holds files which the store has since let go of, so it is of no use.
var ErrUnknownVersion = errors.New("the copy holds a version that the workspace does not know")

// Fill gives a copy the view's files, at the cost of those that differ. It does nothing while the view
// has changes that are not saved, as the copy has those too. It takes the lock.
func (v *View) Fill(ctx context.Context, files port.Copy) error {
	had, changed := files.State()
	version, entries, err := v.plan(had, changed)
	if err != nil || (version == had && len(entries) == 0) {
		return err
	}
	return files.Update(ctx, version, entries)
}

func (v *View) plan(had string, changed []string) (version string, entries []port.CopyEntry, err error) {
	v.lock.Lock()
	defer v.lock.Unlock()
	switch {
	case v.closed:
		return "", nil, port.ErrIO
	case v.Changed():
		return had, nil, nil
	}
	p := planner{tree: v.base, wanted: map[string]*workspace.File{}}
	if err := p.compare(had, changed); err != nil {
		if had != "" {
			err = errors.Join(ErrUnknownVersion, err)
		}
		return "", nil, err
	}
	var present []port.CopyEntry
	for _, at := range slices.Sorted(maps.Keys(p.wanted)) {
		if file := p.wanted[at]; file == nil {
			entries = append(entries, port.CopyEntry{Path: at, Gone: true})
		} else {
			present = append(present, port.CopyEntry{Path: at, Mode: file.Mode, Size: file.Size, Digest: file.Digest, Open: func() io.Reader {
				return io.NewSectionReader(lockedReader{v, p.tree.Reader(*file)}, 0, file.Size)
			}})
		}
	}
	return p.tree.Root(), append(entries, present...), nil
}

// planner finds out what a tree has wherever a copy may differ from it.
type planner struct {
	tree workspace.Tree
	// wanted has nil for a path at which the tree has nothing.
	wanted map[string]*workspace.File
}

func (p *planner) compare(had string, changed []string) error {
	doubtful := slices.Clone(changed)
	for change, err := range workspace.Diff(p.tree.At(had), p.tree) {
		switch {
		case err != nil:
			return err
		case change.After == nil:
			doubtful = append(doubtful, change.Path)
		default:
			p.wanted[change.Path] = change.After
		}
	}
	slices.Sort(doubtful)
	for _, at := range doubtful {
		if err := p.look(at); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) look(at string) error {
	if _, known := p.wanted[at]; known {
		return nil
	}
	if workspace.CheckClean(at) != nil {
		p.wanted[at] = nil
		return nil
	}
	for above := path.Dir(at); above != "."; above = path.Dir(above) {
		if file, known := p.wanted[above]; known && file == nil {
			return nil
		}
	}
	found := false
	for file, err := range p.tree.Under(at) {
		if err != nil {
			return err
		}
		p.wanted[file.Path], found = &file, true
	}
	if found {
		return nil
	}
	// A folder goes with its last entry.
	for ; path.Dir(at) != "."; at = path.Dir(at) {
		if above, err := p.tree.Entry(path.Dir(at)); err != nil {
			return err
		} else if above != nil {
			break
		}
	}
	p.wanted[at] = nil
	return nil
}

// lockedReader holds the store for one read at a time.
type lockedReader struct {
	view   *View
	stored io.ReaderAt
}

func (r lockedReader) ReadAt(into []byte, offset int64) (int, error) {
	r.view.lock.Lock()
	defer r.view.lock.Unlock()
	if r.view.closed {
		return 0, port.ErrIO
	}
	return r.stored.ReadAt(into, offset)
}
