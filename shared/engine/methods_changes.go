package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/changes"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.ChangesList, (*Engine).listChanges)
	handle(api.ChangesRevert, (*Engine).revertChanges)
	handle(api.FilesUndo, (*Engine).undoFiles)
	handle(api.FilesDiff, (*Engine).diffFile)
}

// countedBytes bounds what one page reads to count lines.
const countedBytes = 2 << 20

func turnChanges(thread *store.Thread, head workspace.Tree, message int64) (first int64, files []changes.File, err error) {
	first, stretches, err := thread.TurnStretches(message)
	if err == nil {
		files, err = changes.Over(head, stretches)
	}
	return first, files, err
}

func (e *Engine) listChanges(_ context.Context, params api.ChangesParams) (api.ChangePage, error) {
	page := api.ChangePage{Files: []api.ChangedFile{}}
	limit, err := pageSize(params.Limit, 100, 1000)
	if err != nil {
		return page, err
	}
	err = e.withThread(params.Thread, func(t *thread) error {
		head, err := t.store.Files()
		if err != nil {
			return err
		}
		first, files, err := turnChanges(t.store, head, params.Message)
		page.Turn, page.Total = first, len(files)
		budget := int64(countedBytes)
		for _, file := range files {
			if file.State() == api.ChangeReverted {
				page.Reverted++
			}
			if strings.Contains("/"+file.Path, "/.git/") {
				page.Git++
				continue
			}
			if page.More = len(page.Files) == limit; page.More || file.Path <= params.After {
				continue
			}
			described, err := describeChange(head, file, &budget)
			if err != nil {
				return err
			}
			page.Files = append(page.Files, described)
		}
		return err
	})
	return page, err
}

func describeChange(head workspace.Tree, file changes.File, budget *int64) (api.ChangedFile, error) {
	latest, earliest := fileInfo(*cmp.Or(file.After, file.Before)), cmp.Or(file.Before, file.After)
	described := api.ChangedFile{Path: file.Path, Change: file.Kind(), State: file.State(), Kind: latest.Kind, Size: latest.Size, From: file.From, To: file.To}
	cost := max(latest.Size, earliest.Size)
	if latest.Kind != "" || cost > *budget {
		return described, nil
	}
	*budget -= cost
	before, beforeErr := changes.Read(head, file.Before)
	after, afterErr := changes.Read(head, file.After)
	described.Lines = changes.Count(before, after)
	return described, cmp.Or(beforeErr, afterErr)
}

func (e *Engine) revertChanges(_ context.Context, params api.RevertParams) (api.Revised, error) {
	return e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
		head := c.Files()
		_, files, err := turnChanges(c.Thread, head, params.Message)
		if err == nil && params.Path != "" {
			files, err = onlyChange(files, params.Path)
		}
		if err != nil {
			return head, "", err
		}
		note := "The user put your changes to %s back."
		if !params.Reapply {
			note, files = "The user reverted your changes to %s. Do not make them again unless asked.", reversed(files)
		}
		tree, paths, err := changes.Make(head, files, params.Overwrite)
		return tree, fmt.Sprintf(note, changes.Names(paths)), err
	})
}

func onlyChange(files []changes.File, name string) ([]changes.File, error) {
	path, err := workspace.Clean(name)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(files, func(file changes.File) bool { return file.Path == path })
	if at < 0 {
		return nil, api.Errorf(api.NotFound, "That turn did not change %q. Use a path from changes.list.", path)
	}
	return files[at : at+1], nil
}

func reversed(files []changes.File) []changes.File {
	for at, file := range files {
		files[at] = file.Reversed()
	}
	return files
}

func (e *Engine) undoFiles(_ context.Context, params api.UndoParams) (api.Revised, error) {
	return e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
		head := c.Files()
		made, err := c.Revision(params.Revision)
		if err != nil || made.Parent == 0 {
			return head, "", err
		}
		parent, err := c.Revision(made.Parent)
		if err != nil {
			return head, "", err
		}
		files, err := changes.Over(head, []store.Stretch{{From: store.Version{Workspace: parent.Workspace}, To: store.Version{Workspace: made.Workspace}}})
		if err != nil {
			return head, "", err
		}
		tree, paths, err := changes.Make(head, reversed(files), false)
		return tree, "The user undid the last change to " + changes.Names(paths) + ".", err
	})
}

func (e *Engine) diffFile(_ context.Context, params api.DiffParams) (api.Diff, error) {
	path, err := workspace.Clean(params.Path)
	if err != nil {
		return api.Diff{}, err
	}
	if params.Text != nil && params.To != 0 {
		return api.Diff{}, api.Errorf(api.Invalid, "Give files.diff either to or text.")
	}
	var before, after changes.Side
	err = e.withThread(params.Thread, func(t *thread) (err error) {
		if before, err = sideAt(t.store, params.From, path); err == nil && params.Text == nil {
			after, err = sideAt(t.store, params.To, path)
		}
		return err
	})
	if err != nil {
		return api.Diff{}, err
	}
	if params.Text != nil {
		after = changes.Unsaved([]byte(*params.Text))
	}
	return changes.Compare(before, after, params.Whole), nil
}

// sideAt takes revision 0 for the head.
func sideAt(thread *store.Thread, revision int64, path string) (changes.Side, error) {
	tree, err := thread.Files()
	if err == nil && revision != 0 {
		var at store.Revision
		at, err = thread.Revision(revision)
		tree = tree.At(at.Workspace)
	}
	if err != nil {
		return changes.Side{}, err
	}
	entry, err := tree.Entries()(path)
	if err != nil {
		return changes.Side{}, err
	}
	return changes.Read(tree, entry)
}
