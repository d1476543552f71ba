package folder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

// Item is a change from the base to the workspace.
type Item struct {
	workspace.Change
	State  api.WriteState
	Reason string
	// Written means that the disk has the change.
	Written bool
	spot    *Spot
	// keeps is the nearest folder above a deleted file that the workspace still has.
	keeps string
}

// Describe gives the item's API form.
func (it *Item) Describe() api.FolderChange {
	described := api.FolderChange{Path: it.Path, Change: api.ChangeEdited, State: it.State, Reason: it.Reason}
	switch {
	case it.Before == nil:
		described.Change = api.ChangeAdded
	case it.After == nil:
		described.Change = api.ChangeDeleted
	}
	if it.spot != nil {
		described.Disk = it.spot.Digest
	}
	return described
}

// Spot is what Judge found on disk, or nil if it did not look.
func (it *Item) Spot() *Spot { return it.spot }

func (it *Item) refuse(format string, args ...any) {
	it.State, it.Reason = api.WriteRefused, fmt.Sprintf(format, args...)
}

// Pending lists, by path, how head differs from a base that has had some corrections. Judge must see it next.
func Pending(base, head workspace.Tree, corrections []workspace.Change) ([]*Item, error) {
	differing := map[string]workspace.Change{}
	for change, err := range workspace.Diff(base, head) {
		if differing[change.Path] = change; err != nil {
			return nil, err
		}
	}
	inHead := head.Entries()
	for _, correction := range corrections {
		now, err := inHead(correction.Path)
		if differing[correction.Path] = (workspace.Change{Path: correction.Path, Before: correction.After, After: now}); err != nil {
			return nil, err
		}
	}
	rules := &ignores{read: func(folder string) (string, error) {
		file, err := inHead(join(folder, ignoreFile))
		if sum(file) == "" {
			return "", err
		}
		text, err := io.ReadAll(io.NewSectionReader(head.Reader(*file), 0, min(file.Size, maxIgnoreBytes)))
		return string(text), err
	}}
	var items []*Item
	for _, name := range slices.Sorted(maps.Keys(differing)) {
		item := &Item{Change: differing[name], State: api.WriteReady}
		if item.After != nil && item.After.Mode.IsDir() {
			item.After = nil
		}
		if sum(item.Before) == sum(item.After) && (item.After == nil || !item.After.IsLink()) {
			continue
		}
		if err := cmp.Or(item.check(rules), item.findKept(head)); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return distinct(items), nil
}

// check applies the rules that need no look at the disk.
func (it *Item) check(rules *ignores) error {
	if err := it.checkIgnored(rules); err != nil || it.State == api.WriteIgnored {
		return err
	}
	for step := range steps(it.Path) {
		if IsGit(baseName(step)) {
			it.Path = it.Path[:min(len(step)+1, len(it.Path))]
			it.refuse("Nothing is written under .git.")
			return nil
		}
	}
	switch {
	case it.After != nil && it.After.IsLink():
		it.refuse("It is a link, and links are not written.")
	case it.Before == nil && isScratch(it.Path):
		it.State, it.Reason = api.WriteOptional, "It is an attachment or a tool's output."
	}
	return nil
}

func (it *Item) checkIgnored(rules *ignores) error {
	if pace.Yield(); it.Before != nil {
		return nil
	}
	covering, err := rules.covering(it.Path)
	if covering != "" {
		it.Path, it.State, it.Reason = covering, api.WriteIgnored, "A .gitignore names it."
	}
	return err
}

func (it *Item) findKept(head workspace.Tree) error {
	if it.After != nil {
		return nil
	}
	for it.keeps = parent(it.Path); it.keeps != ""; it.keeps = parent(it.keeps) {
		if entry, err := head.Entry(it.keeps); err != nil || (entry != nil && entry.Mode.IsDir()) {
			return err
		}
	}
	return nil
}

// distinct keeps one of the items that stand for the same folder.
func distinct(items []*Item) []*Item {
	return slices.CompactFunc(items, func(a, b *Item) bool { return a.Path == b.Path })
}

// Judge compares the items with the disk.
func (d *Disk) Judge(ctx context.Context, items []*Item) ([]*Item, error) {
	rules := d.ignores(ctx)
	var open []*Item
	var paths []string
	for _, it := range items {
		if it.State != api.WriteReady && it.State != api.WriteOptional {
			continue
		}
		if err := it.checkIgnored(rules); err != nil {
			return nil, err
		}
		if it.State != api.WriteIgnored {
			open, paths = append(open, it), append(paths, it.Path)
		}
	}
	spots, err := d.Look(ctx, paths)
	if err != nil {
		return nil, err
	}
	ways := ways{Disk: d, leaving: map[string]bool{}, claimed: map[string]string{}}
	for _, it := range open {
		if it.compare(spots[it.Path]); it.State == api.WriteReady && it.After == nil {
			ways.leaving[it.Path] = true
		}
	}
	for _, it := range open {
		if it.State != api.WriteRefused && it.After != nil && it.spot.stamp == nil {
			if err := ways.check(ctx, it); err != nil {
				return nil, err
			}
		}
	}
	return distinct(items), nil
}

func (it *Item) compare(spot *Spot) {
	switch it.spot = spot; {
	case spot.unread != "":
		it.refuse("%s", spot.unread)
	case spot.Digest == sum(it.After):
		it.Written = true
	case spot.Digest == sum(it.Before):
	case spot.stamp == nil:
		it.State, it.Reason = api.WriteConflict, "It was deleted on disk."
	case it.Before == nil:
		it.State, it.Reason = api.WriteConflict, "The disk has another file of this name."
	default:
		it.State, it.Reason = api.WriteConflict, "It changed on disk too."
	}
}

// ways decides whether new files can be made.
type ways struct {
	*Disk
	// leaving holds the files that are deleted first, and claimed the new paths so far, by their folded form.
	leaving map[string]bool
	claimed map[string]string
}

func (w ways) check(ctx context.Context, it *Item) error {
	for step := range steps(it.Path) {
		above, err := w.list(ctx, parent(step))
		if err != nil {
			return err
		}
		name := baseName(step)
		entry, there := above.entries[name]
		if entry.Folder && step != it.Path {
			continue
		}
		obstacle := step
		if !there {
			name, there = above.alike[folded(name)]
			obstacle = join(parent(step), name)
		}
		if there {
			if there, err = w.stays(ctx, obstacle); err != nil {
				return err
			}
		}
		if other, taken := w.claimed[folded(step)]; !there && taken && other != step {
			obstacle, there = other, true
		}
		switch {
		case there && obstacle != step:
			it.refuse("Its path differs from %q only in letter case, which many disks cannot tell apart.", obstacle)
			return nil
		case there:
			it.refuse("On disk, %q is in the way.", obstacle)
			return nil
		}
		w.claimed[folded(step)] = step
	}
	return nil
}

// stays reports whether anything is left at a path once the deletions are done.
func (w ways) stays(ctx context.Context, name string) (bool, error) {
	if _, entry, err := w.entry(ctx, name); err != nil || !entry.Folder {
		return !w.leaving[name], err
	}
	inside, err := w.list(ctx, name)
	for child := range inside.entries {
		if stays, err := w.stays(ctx, join(name, child)); stays || err != nil {
			return true, err
		}
	}
	return len(inside.entries) == 0, err
}
