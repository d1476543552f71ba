package engine

import (
	"context"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesChildren, (*Engine).listChildren)
	handle(api.FilesRename, (*Engine).renameFile)
	handle(api.FilesDelete, (*Engine).deleteFile)
}

func (e *Engine) listChildren(_ context.Context, params api.ChildrenParams) (api.ChildrenPage, error) {
	page := api.ChildrenPage{Files: []api.FileInfo{}}
	limit, err := pageSize(params.Limit, 1000, 10_000)
	if err != nil {
		return page, err
	}
	folder, err := workspace.CleanFolder(params.Folder)
	if err != nil {
		return page, err
	}
	err = e.withFiles(params.Thread, func(tree workspace.Tree) (err error) {
		for file, err := range tree.ChildrenFrom(folder, params.From) {
			if err != nil {
				return err
			}
			if len(page.Files) == limit {
				page.Next = file.Place()
				break
			}
			page.Files = append(page.Files, fileInfo(file))
		}
		page.Total, page.Bytes, err = tree.Totals()
		return err
	})
	return page, err
}

// entriesUnder lists a file, or all that is in a folder, with the clean path that names it.
func entriesUnder(tree workspace.Tree, name string) (path string, entries []workspace.File, err error) {
	if path, err = workspace.Clean(name); err != nil {
		return "", nil, err
	}
	for entry, err := range tree.Under(path) {
		if err != nil {
			return "", nil, err
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return "", nil, api.Errorf(api.NotFound, "There is no file or folder %q.", path)
	}
	return path, entries, nil
}

func (e *Engine) renameFile(_ context.Context, params api.RenameParams) (api.Renamed, error) {
	to, err := workspace.Clean(params.To)
	if err != nil {
		return api.Renamed{}, err
	}
	_, err = e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
		tree := c.Files()
		from, entries, err := entriesUnder(tree, params.Path)
		if err != nil || from == to {
			return tree, "", err
		}
		if taken, err := tree.Entry(to); err != nil {
			return tree, "", err
		} else if taken != nil {
			return tree, "", api.Errorf(api.Conflict, "%q already exists. Choose another name.", to)
		}
		var removals, additions []workspace.Change
		for _, entry := range entries {
			removals = append(removals, workspace.Change{Path: entry.Path})
			additions = append(additions, workspace.Change{Path: to + strings.TrimPrefix(entry.Path, from), After: &entry})
		}
		tree, err = tree.Apply(append(removals, additions...))
		return tree, fmt.Sprintf("The user renamed %q to %q.", from, to), err
	})
	return api.Renamed{Path: to}, err
}

func (e *Engine) deleteFile(_ context.Context, params api.DeleteParams) (api.Revised, error) {
	return e.changeFiles(params.Thread, func(c *change) (workspace.Tree, string, error) {
		tree, note := c.Files(), fmt.Sprintf("The user deleted %q.", params.Path)
		if !params.Recursive {
			tree, err := tree.Delete(params.Path)
			return tree, note, err
		}
		_, entries, err := entriesUnder(tree, params.Path)
		if err != nil {
			return tree, "", err
		}
		removals := make([]workspace.Change, len(entries))
		for at, entry := range entries {
			removals[at].Path = entry.Path
		}
		tree, err = tree.Apply(removals)
		return tree, note, err
	})
}
