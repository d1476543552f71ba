package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/changes"
	"bobbin/shared/internal/folder"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FolderLinkTo, (*Engine).linkFolder)
	handle(api.FolderUpdate, (*Engine).updateFolder)
	handle(api.FolderUnlink, (*Engine).unlinkFolder)
	handle(api.FolderGet, (*Engine).getFolder)
	handle(api.FolderRefresh, (*Engine).refreshFolder)
	handle(api.FolderDiff, (*Engine).diffFolder)
}

func (e *Engine) linkFolder(ctx context.Context, params api.LinkParams) (api.Thread, error) {
	params.Name = plaintext.OneLine(params.Name)
	id, err := e.newID()
	switch err = cmp.Or(err, notForTasks(params.Thread, "have a folder"), checkName("folder's id", params.Folder), checkName("folder's name", params.Name)); {
	case err != nil:
		return api.Thread{}, err
	case e.ports.Folders == nil:
		return api.Thread{}, errNoFolders
	case folder.IsGit(params.Name):
		return api.Thread{}, api.Errorf(api.Invalid, "Nothing is written under .git, so that cannot be linked. Choose the folder that holds it.")
	}
	ref, link := api.ThreadRef{Thread: params.Thread}, store.Link{FolderLink: params.FolderLink, ID: id}
	link.AtOnce = false // Nothing is written to a folder that cannot be read in.
	_, err = e.changeThread(ref.Thread, func(c *change) error {
		if old := c.At.Info.Folder; old.ID != "" {
			return api.Errorf(api.Conflict, "This thread is linked to the folder %q. Unlink that first.", old.Name)
		}
		c.At.Info.Folder, c.thread.gate.readFor = link, 0
		return nil
	})
	if err != nil {
		return api.Thread{}, err
	}
	if _, err := e.refreshFolder(ctx, ref); err != nil {
		_, unlinkErr := e.unlinkFolder(ctx, ref)
		return api.Thread{}, cmp.Or(unlinkErr, err)
	}
	return e.updateFolder(ctx, api.FolderUpdateParams{Thread: ref.Thread, AtOnce: params.AtOnce})
}

func (e *Engine) updateFolder(_ context.Context, params api.FolderUpdateParams) (api.Thread, error) {
	if _, err := e.linkOf(params.Thread); err != nil {
		return api.Thread{}, err
	}
	return e.changeThread(params.Thread, func(c *change) error {
		if link := &c.At.Info.Folder; link.ID != "" && link.AtOnce != params.AtOnce {
			// The model hears of it with the next refresh.
			link.AtOnce, c.thread.gate.readFor, c.thread.gate.written = params.AtOnce, 0, [2]string{}
		}
		return nil
	})
}

func (e *Engine) unlinkFolder(_ context.Context, ref api.ThreadRef) (api.Thread, error) {
	return e.changeThread(ref.Thread, func(c *change) error {
		link, state := c.At.Info.Folder, c.At.State
		if c.At.Info.Folder = (store.Link{}); link.Synced(state).Link == "" {
			return nil
		}
		if stop := c.thread.gate.stopReading; stop != nil {
			stop()
		}
		state.Folder = turn.Synced{}
		note := fmt.Sprintf("The user unlinked the folder %.80q. The files stay in the workspace, and changes no longer reach the disk or come from it.", link.Name)
		return c.apply(turn.Save(c.At.Head, state.Noting(note), c.At.Workspace))
	})
}

func (e *Engine) refreshFolder(ctx context.Context, ref api.ThreadRef) (api.Empty, error) {
	return api.Empty{}, e.withFolder(ctx, ref.Thread, func(j *folderJob) error { return j.refresh(ctx) })
}

func (e *Engine) getFolder(ctx context.Context, params api.FolderParams) (api.FolderState, error) {
	state := api.FolderState{Changes: []api.FolderChange{}, Unread: []api.UnreadFile{}, Undo: []string{}}
	limit, err := pageSize(params.Limit, 100, api.MaxFiles)
	if err != nil {
		return state, err
	}
	err = e.lookAtFolder(ctx, params.Thread, func(j *folderJob) error {
		history, spots, err := j.history(ctx)
		if err != nil {
			return err
		}
		var items []*folder.Item
		if items, state.Version, err = j.pending(ctx, history.Corrections(spots)); err != nil {
			return err
		}
		for _, it := range history.Undoing(spots) {
			if it.State == api.WriteReady && !j.link.Declined {
				state.Undo = append(state.Undo, it.Path)
			}
		}
		state.UndoTotal, state.Undo = len(state.Undo), state.Undo[:min(len(state.Undo), limit)]
		j.describe(&state, inOrder(items), limit)
		return nil
	})
	if _, unreachable := errors.AsType[unreachableError](err); unreachable {
		state.Problem, err = api.AsError(err), nil
	}
	return state, err
}

func (j *folderJob) describe(state *api.FolderState, items []*folder.Item, limit int) {
	j.shared.mu.Lock()
	defer j.shared.mu.Unlock()
	counts := map[api.WriteState]int{}
	for at, it := range items {
		if counts[it.State]++; at < limit {
			it.Reason = cmp.Or(it.Reason, j.shared.failures[it.Path])
			state.Changes = append(state.Changes, it.Describe())
		}
	}
	state.Ready, state.Conflicts, state.Refused, state.More = counts[api.WriteReady], counts[api.WriteConflict], counts[api.WriteRefused], len(items) > limit
	state.Unread = append(state.Unread, j.shared.unread[:min(len(j.shared.unread), limit)]...)
}

// inOrder lists the items that the disk lacks, those that need the user most first.
func inOrder(items []*folder.Item) (ordered []*folder.Item) {
	for _, state := range []api.WriteState{api.WriteConflict, api.WriteRefused, api.WriteReady, api.WriteOptional, api.WriteIgnored} {
		for _, it := range items {
			if it.State == state && !it.Written {
				ordered = append(ordered, it)
			}
		}
	}
	return ordered
}

// spotOfChange looks at a path only if it has a change that could be written, so that nothing ignored is ever read.
func (j *folderJob) spotOfChange(ctx context.Context, name string) (*folder.Spot, error) {
	history, spots, err := j.history(ctx)
	if err != nil {
		return nil, err
	}
	var items []*folder.Item
	err = j.look(func(_ *store.Thread, base, head workspace.Tree) (err error) {
		items, err = folder.Pending(base, head, history.Corrections(spots))
		return err
	})
	if err == nil {
		items, err = folder.Choose(items, []string{name})
	}
	if err == nil {
		items, err = j.disk.Judge(ctx, items)
	}
	if err != nil {
		return nil, err
	}
	if it := items[0]; it.Spot() == nil {
		return nil, api.Errorf(api.Invalid, "%q is not written to the folder. %s", it.Path, it.Reason)
	}
	return items[0].Spot(), nil
}

func (e *Engine) diffFolder(ctx context.Context, params api.FolderDiffParams) (api.Diff, error) {
	var before, after changes.Side
	err := e.lookAtFolder(ctx, params.Thread, func(j *folderJob) error {
		spot, err := j.spotOfChange(ctx, params.Path)
		if err != nil {
			return err
		}
		content, err := j.disk.Content(ctx, spot, changes.MaxDiffBytes)
		if before = changes.Unsaved(content); err != nil {
			return err
		}
		return j.lend(func(t *store.Thread) (err error) {
			after, err = sideAt(t, 0, spot.Path)
			return err
		})
	})
	return changes.Compare(before, after, params.Whole), err
}
