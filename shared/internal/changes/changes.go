// Package changes says what a turn did to the files, and takes that back.
package changes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/workspace"
)

// File is one file's change between two revisions, and the entry that the head has now.
type File struct {
	workspace.Change
	From, To int64
	Now      *workspace.File
	// Mixed means that someone else changed it too, between two of the changes that this one sums up.
	Mixed bool
}

// Over lists, by path, what the stretches changed in all.
func Over(head workspace.Tree, stretches []store.Stretch) ([]File, error) {
	byPath := map[string]File{}
	for _, stretch := range stretches {
		for change, err := range workspace.Diff(head.At(stretch.From.Workspace), head.At(stretch.To.Workspace)) {
			if err != nil {
				return nil, err
			}
			file, seen := byPath[change.Path]
			if !seen {
				file = File{Change: change, From: stretch.From.Revision}
			}
			file.Mixed = file.Mixed || (seen && !workspace.Same(file.After, change.Before))
			file.After, file.To = change.After, stretch.To.Revision
			byPath[change.Path] = file
		}
	}
	var files []File
	entryAt := head.Entries()
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if file := byPath[path]; !workspace.Same(file.Before, file.After) {
			now, err := entryAt(path)
			if file.Now = now; err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// State says which version the head has.
func (f File) State() api.ChangeState {
	switch {
	case workspace.Same(f.Now, f.After):
		return api.ChangeCurrent
	case workspace.Same(f.Now, f.Before):
		return api.ChangeReverted
	}
	return api.ChangeSuperseded
}

// Reversed is the change that would take this one back.
func (f File) Reversed() File {
	f.Before, f.After = f.After, f.Before
	return f
}

// Make gives each file its After, and lists the paths that it had to change. Unless it may overwrite,
// it refuses to replace a version that is not the file's Before.
func Make(head workspace.Tree, files []File, overwrite bool) (tree workspace.Tree, paths []string, err error) {
	var edits []workspace.Change
	var superseded []string
	for _, file := range files {
		state := file.State()
		if state == api.ChangeSuperseded || (file.Mixed && state != api.ChangeCurrent) {
			superseded = append(superseded, file.Path)
		}
		if state != api.ChangeCurrent {
			edits, paths = append(edits, file.Change), append(paths, file.Path)
		}
	}
	if overwrite {
		tree, err = head.Force(edits)
		return tree, paths, err
	}
	if len(superseded) > 0 {
		return head, nil, api.Errorf(api.Conflict, "Nothing was changed, because other changes to %s would be lost.", Names(superseded))
	}
	if tree, err = head.Apply(edits); api.KindOf(err) == api.Invalid {
		err = api.Errorf(api.Conflict, "A later file or folder is in the way, so nothing was changed: %w.", err)
	}
	return tree, paths, err
}

// Names lists some paths in a sentence.
func Names(paths []string) string {
	const named = 5
	quoted := make([]string, min(len(paths), named))
	for at := range quoted {
		quoted[at] = fmt.Sprintf("%q", paths[at])
	}
	if len(paths) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(paths)-named)
	}
	return strings.Join(quoted, ", ")
}
