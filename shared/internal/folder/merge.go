package folder

import (
	"bobbin/shared/internal/workspace"
)

// Sums gives a base in the form that Read takes.
func Sums(base workspace.Tree) (map[string]string, error) {
	sums := map[string]string{}
	for file, err := range base.List("") {
		if err != nil {
			return nil, err
		}
		sums[file.Path] = file.Digest
	}
	return sums, nil
}

// Merged is a workspace that has taken in the folder's changes, and its new base.
type Merged struct {
	Head, Base workspace.Tree
	// Taken lists the paths that changed in the workspace. It kept its own version of the Conflicts.
	Taken, Conflicts []string
}

// Merge takes incoming changes into head. A conflict keeps its old base, and so stays one.
func Merge(base, head workspace.Tree, incoming []workspace.Change) (merged Merged, err error) {
	// Not every disk tells permissions, so both other sides are given those of head.
	var before, after []workspace.Change
	inBase, inHead := base.Entries(), head.Entries()
	for _, change := range incoming {
		was, err := inBase(change.Path)
		if err != nil {
			return merged, err
		}
		now, err := inHead(change.Path)
		if err != nil {
			return merged, err
		}
		before = append(before, workspace.Change{Path: change.Path, After: withModeOf(was, now)})
		after = append(after, workspace.Change{Path: change.Path, After: withModeOf(change.After, now)})
	}
	from, err := base.At("").Apply(before)
	if err != nil {
		return merged, err
	}
	to, err := base.At("").Apply(after)
	if err != nil {
		return merged, err
	}
	result, err := workspace.Merge(from, head, to)
	if err != nil {
		return merged, err
	}
	merged.Head, merged.Taken, merged.Conflicts = result.Tree, workspace.PathsOf(result.Made), workspace.PathsOf(result.Conflicts)
	conflicting := setOf(merged.Conflicts)
	var agreed []workspace.Change
	for _, change := range incoming {
		if !conflicting[change.Path] {
			agreed = append(agreed, change)
		}
	}
	merged.Base, err = base.Force(agreed)
	return merged, err
}

func withModeOf(file, model *workspace.File) *workspace.File {
	if file == nil || model == nil || !model.Mode.IsRegular() {
		return file
	}
	return new(file.WithMode(model.Mode))
}

// Take gives head the disk's version of one file, whatever it has.
func Take(head workspace.Tree, change workspace.Change) (workspace.Tree, error) {
	now, err := head.Entries()(change.Path)
	if err != nil {
		return head, err
	}
	return head.Force([]workspace.Change{{Path: change.Path, After: withModeOf(change.After, now)}})
}

// sum is "" for anything but a regular file.
func sum(file *workspace.File) string {
	if file == nil || !file.Mode.IsRegular() {
		return ""
	}
	return file.Digest
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, name := range paths {
		set[name] = true
	}
	return set
}
