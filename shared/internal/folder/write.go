package folder

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
)

// Write makes changes that Judge found ready, and marks each as written or says why it is not.
// Its error is one that kept the rest from being tried.
func (d *Disk) Write(ctx context.Context, items []*Item, open func(workspace.File) io.Reader) error {
	var deleted, written []*Item
	for _, it := range items {
		if it.After == nil {
			deleted = append(deleted, it)
		} else {
			written = append(written, it)
		}
	}
	var done atomic.Int64
	one := func(it *Item) (err error) {
		d.Progress(api.FolderProgress{Writing: true, Done: int(done.Add(1)) - 1, Total: len(items)})
		d.Digests.forget(it.spot.onDisk)
		switch {
		case underGit(it.spot.onDisk):
			err = errors.New("it is under .git")
		case it.After == nil:
			err = d.Folder.Remove(ctx, it.spot.onDisk, it.spot.stamp)
		default:
			err = d.Folder.Write(ctx, it.spot.onDisk, it.spot.stamp, open(*it.After))
		}
		switch it.Written = err == nil; {
		case isFatal(ctx, err):
			return err
		case errors.Is(err, port.ErrChanged):
			it.State, it.Reason = api.WriteConflict, "It changed on disk too."
		case err != nil:
			it.Reason = "It could not be written: " + err.Error()
		}
		return nil
	}
	remove := func(items []*Item) error {
		err := inParallel(items, one)
		if err == nil {
			d.removeEmptied(ctx, items)
		}
		return err
	}
	first, moved := splitMoved(deleted, written)
	if err := remove(first); err != nil {
		return err
	}
	if err := inParallel(written, one); err != nil {
		return err
	}
	arrived := contentsOf(written, func(it *Item) bool { return it.Written })
	return remove(slices.DeleteFunc(moved, func(it *Item) bool {
		if !arrived[sum(it.Before)] {
			it.Reason = notArrived
		}
		return !arrived[sum(it.Before)]
	}))
}

// removeEmptied removes the folders that went with their last file.
func (d *Disk) removeEmptied(ctx context.Context, deleted []*Item) {
	emptied := map[string]bool{}
	for _, it := range deleted {
		onDisk := parent(it.spot.onDisk)
		for above := parent(it.Path); it.Written && above != it.keeps; above, onDisk = parent(above), parent(onDisk) {
			emptied[onDisk] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(emptied))) {
		_ = d.Folder.Remove(ctx, folder, nil) // One that still holds something stays.
	}
}

// Choose picks the items at some paths, and makes optional ones ready. With no paths, it picks all that are not optional.
func Choose(items []*Item, paths []string) (chosen []*Item, err error) {
	wanted := map[string]bool{}
	for _, name := range paths {
		if name, err = workspace.Clean(name); err != nil {
			return nil, err
		}
		wanted[name] = true
	}
	for _, it := range items {
		name := strings.TrimSuffix(it.Path, "/")
		if wanted[name] && it.State == api.WriteOptional {
			it.State, it.Reason = api.WriteReady, ""
		}
		if wanted[name] || (len(paths) == 0 && it.State != api.WriteOptional) {
			chosen = append(chosen, it)
		}
		delete(wanted, name)
	}
	if len(wanted) > 0 {
		return nil, api.Errorf(api.NotFound, "%q has no change to write. Use a path from folder.get.", slices.Min(slices.Collect(maps.Keys(wanted))))
	}
	return chosen, nil
}

// Done lists the changes that the disk has.
func Done(items []*Item) (done []workspace.Change) {
	for _, it := range items {
		if it.Written {
			done = append(done, it.Change)
		}
	}
	return done
}
