package folder

import (
	"context"

	"bobbin/shared/api"
)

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
	holdMovedFiles(items)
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
