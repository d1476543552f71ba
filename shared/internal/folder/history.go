package folder

import (
	"maps"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

// History is what was set out to be written to the folder, where the head's base does not account for it.
// Each list is newest first. Whether a write happened, only the disk can say.
type History struct {
	// Unfinished is an apply that was cut off.
	Unfinished []workspace.Change
	// Left was applied on a line that a rewind has left. Rejoined was applied on the head's line, which was left since.
	Left, Rejoined []workspace.Change
	// Base and Head hold their versions of each of these paths, and Kept the version that the last rewind led to.
	Base, Head, Kept map[string]*workspace.File
}

// Paths lists the paths of the changes.
func (h History) Paths() []string {
	return workspace.PathsOf(slices.Concat(h.Unfinished, h.Left, h.Rejoined))
}

// emptySum is the SHA-256 of no bytes.
const emptySum = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// Corrections lists what the base must have, so that Bobbin's own writes are not taken for the user's.
func (h History) Corrections(spots map[string]*Spot) (corrections []workspace.Change) {
	base := maps.Clone(h.Base)
	for _, change := range h.Unfinished {
		switch onDisk := spots[change.Path].Digest; {
		case onDisk == sum(change.After):
			base[change.Path] = change.After
		case onDisk == emptySum && change.Before == nil:
			base[change.Path] = &workspace.File{Mode: workspace.DefaultMode, Digest: emptySum}
		}
	}
	// What was undone on disk waits to be applied again.
	earlier := maps.Clone(base)
	for _, change := range h.Rejoined {
		if name := change.Path; sum(earlier[name]) == sum(change.After) && spots[name].Digest != sum(base[name]) {
			if earlier[name] = change.Before; spots[name].Digest == sum(change.Before) {
				base[name] = change.Before
			}
		}
	}
	// What was made before the rewind's revision, and applied only after it, is no longer waiting.
	for _, change := range h.Left {
		name := change.Path
		waiting := sum(h.Head[name]) != sum(base[name])
		if waiting && sum(change.After) == sum(h.Kept[name]) && sum(change.Before) == sum(base[name]) && spots[name].Digest != sum(base[name]) {
			base[name] = change.After
		}
	}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		if sum(base[name]) != sum(h.Base[name]) && spots[name].unread == "" {
			corrections = append(corrections, workspace.Change{Path: name, After: base[name]})
		}
	}
	return corrections
}

// Correct makes corrections in a base.
func Correct(base workspace.Tree, corrections []workspace.Change) (workspace.Tree, error) {
	for at, correction := range corrections {
		if sum(correction.After) == emptySum {
			empty, err := base.Store(workspace.DefaultMode, strings.NewReader(""))
			if corrections[at].After = &empty; err != nil {
				return base, err
			}
		}
	}
	return base.Force(corrections)
}

// Undoing lists the writes that take back what was left, ready for Write. Each file goes back for as long
// as its versions were Bobbin's own. One that has changed on disk since is a conflict.
func (h History) Undoing(spots map[string]*Spot) (items []*Item) {
	byPath := map[string][]workspace.Change{}
	for _, change := range h.Left {
		byPath[change.Path] = append(byPath[change.Path], change)
	}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		spot, kept := spots[name], sum(h.Kept[name])
		it, reached, known := &Item{Change: workspace.Change{Path: name}, State: api.WriteReady, spot: spot}, spot.Digest, false
		for _, change := range byPath[name] {
			halfMade := reached == emptySum && (change.Before == nil || change.After == nil)
			if (reached == sum(change.After) && reached != kept) || (halfMade && reached != kept && reached != sum(change.Before)) {
				it.Before, it.After, reached = change.After, change.Before, sum(change.Before)
			}
			known = known || reached == sum(change.Before) || reached == kept
		}
		switch {
		case !known || spot.unread != "":
			it.Change = workspace.Change{Path: name, Before: byPath[name][0].After, After: byPath[name][0].Before}
			it.State, it.Reason = api.WriteConflict, "It has changed on disk since."
		case reached == spot.Digest:
			continue
		}
		items = append(items, it)
	}
	return items
}
