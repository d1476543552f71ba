package folder

import (
	"cmp"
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
	// Uncovers marks a .gitignore that could have more of the folder read in.
	Uncovers bool
	spot     *Spot
	// keeps is the nearest folder above a deleted file that the workspace still has.
	keeps string
}

// Describe gives the item's API form.
func (it *Item) Describe() api.FolderChange {
	described := api.FolderChange{Path: it.Path, Change: it.Kind(), State: it.State, Reason: it.Reason}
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
		if err != nil {
			return "", err
		}
		return rulesText(head, file)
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
		if err := cmp.Or(item.check(rules), item.findKept(head), item.checkUncovers(head)); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return distinct(items), nil
}

func rulesText(tree workspace.Tree, file *workspace.File) (string, error) {
	if sum(file) == "" || file.Size == 0 {
		return "", nil
	}
	text, err := io.ReadAll(io.NewSectionReader(tree.Reader(*file), 0, min(file.Size, maxIgnoreBytes)))
	return string(text), err
}

func (it *Item) checkUncovers(tree workspace.Tree) error {
	if baseName(it.Path) != ignoreFile {
		return nil
	}
	before, beforeErr := rulesText(tree, it.Before)
	after, afterErr := rulesText(tree, it.After)
	it.Uncovers = uncovers(parseRules(before), parseRules(after))
	return cmp.Or(beforeErr, afterErr)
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
