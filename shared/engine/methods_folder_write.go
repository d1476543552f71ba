package engine

import (
	"context"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/folder"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FolderApply, (*Engine).applyFolder)
	handle(api.FolderResolve, (*Engine).resolveFolder)
	handle(api.FolderUndo, (*Engine).undoFolder)
}

func applied(items []*folder.Item, written int) api.Applied {
	const listed = 100
	result := api.Applied{Written: written, Left: []api.FolderChange{}}
	for _, it := range inOrder(items) {
		if it.State != api.WriteIgnored && len(result.Left) < listed {
			result.Left = append(result.Left, it.Describe())
		}
	}
	return result
}

func (e *Engine) applyFolder(ctx context.Context, params api.ApplyParams) (result api.Applied, err error) {
	err = e.withFolder(ctx, params.Thread, func(j *folderJob) error {
		asked, written, err := j.apply(ctx, params)
		result = applied(asked, written)
		return err
	})
	return result, err
}

// resolveFolder makes the disk's version the base. That keeps it, for an undo, before it is overwritten.
func (e *Engine) resolveFolder(ctx context.Context, params api.ResolveParams) (result api.Applied, err error) {
	if params.Keep != api.SideThread && params.Keep != api.SideDisk {
		return result, api.Errorf(api.Invalid, "The side %.40q is not known; keep thread or disk.", params.Keep)
	}
	result = applied(nil, 0)
	err = e.withFolder(ctx, params.Thread, func(j *folderJob) error {
		onDisk, err := j.storeDiskVersion(ctx, params)
		if err != nil {
			return err
		}
		err = j.commit(func(s *folderStep) (err error) {
			if s.base, err = s.base.Force([]workspace.Change{onDisk}); err != nil || params.Keep == api.SideThread {
				return err
			}
			s.notes = append(s.notes, fmt.Sprintf("The user discarded the workspace's version of %q for that of their folder.", onDisk.Path))
			s.head, err = folder.Take(s.head, onDisk)
			return err
		})
		if err != nil || params.Keep == api.SideDisk {
			return err
		}
		asked, written, err := j.apply(ctx, api.ApplyParams{Paths: []string{onDisk.Path}})
		result = applied(asked, written)
		return err
	})
	return result, err
}

func (j *folderJob) storeDiskVersion(ctx context.Context, params api.ResolveParams) (version workspace.Change, err error) {
	if err := j.mend(ctx); err != nil {
		return version, err
	}
	spot, err := j.spotOfChange(ctx, params.Path)
	if err != nil {
		return version, err
	}
	if version.Path = spot.Path; spot.Digest == "" && params.Disk == "" {
		return version, nil
	}
	stored, err := j.disk.Store(ctx, []*folder.Spot{spot}, j.keep)
	if err == nil && (len(stored) == 0 || stored[0].After.Digest != params.Disk) {
		err = api.Errorf(api.Conflict, "Nothing was done, because %q has changed on disk again. Look at it once more.", spot.Path)
	}
	if err != nil {
		return version, err
	}
	return stored[0], nil
}

// undoFolder adds no revision, so the rewind itself can still be undone. Cut off, it can be run again.
func (e *Engine) undoFolder(ctx context.Context, params api.FolderUndoParams) (result api.Applied, err error) {
	result = applied(nil, 0)
	if params.Decline {
		_, err := e.changeThread(params.Thread, func(c *change) error {
			c.At.Info.Folder.Declined = c.At.Info.Folder.ID != ""
			c.events = append(c.events, api.Event{Type: api.EventFolder})
			return nil
		})
		return result, err
	}
	err = e.withFolder(ctx, params.Thread, func(j *folderJob) error {
		history, spots, err := j.history(ctx)
		if err != nil {
			return err
		}
		items := history.Undoing(spots)
		ready := j.ready(items)
		err = j.write(ctx, ready)
		if result = applied(items, len(folder.Done(ready))); err != nil {
			return err
		}
		return j.update(func(c *change) error {
			if c.thread.gate.readFor = 0; result.Written == len(ready) {
				c.At.Info.Folder.Applied = j.synced.Applied
			}
			return nil
		})
	})
	return result, err
}
