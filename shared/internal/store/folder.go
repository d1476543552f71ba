package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
)

// Link is a thread's folder on disk. Like the disk, it does not go back with a rewind.
type Link struct {
	api.FolderLink
	// ID is new each time that a folder is linked.
	ID string `json:"id"`
	// Applied is the revision, of any line, that last began to write to the folder.
	Applied int64 `json:"applied,omitempty"`
	// Rewound is the revision that the last rewind led to. Declined means that the user does not want it undone on disk.
	Rewound  int64 `json:"rewound,omitempty"`
	Declined bool  `json:"declined,omitempty"`
	// Unasked means that a turn began with that rewind, so the user has had no time to choose.
	Unasked bool `json:"unasked,omitempty"`
}

// Synced is where a line with some state stands with this link.
func (l Link) Synced(state turn.State) turn.Synced {
	if l.ID == "" || state.Folder.Link != l.ID {
		return turn.Synced{}
	}
	return state.Folder
}

// Applies lists, newest first, the writes of the applies that lead to one of two revisions but not to the other.
// Applies whose line has been freed are left out.
func (t *Thread) Applies(link Link, ends [2]int64) (writes [2][]workspace.Change, err error) {
	tree, err := t.Files()
	for err == nil && ends[0] != ends[1] {
		side := 0
		if ends[1] > ends[0] {
			side = 1
		}
		var revision, parent Revision
		if revision, err = t.Revision(ends[side]); err == nil {
			parent, err = t.Revision(revision.Parent)
		}
		if api.KindOf(err) == api.NotFound {
			return [2][]workspace.Change{writes[0]}, nil
		}
		synced := link.Synced(revision.State)
		for change, err := range workspace.Diff(tree.At(synced.Base), tree.At(synced.Target)) {
			if writes[side] = append(writes[side], change); err != nil {
				return writes, err
			}
		}
		ends[side] = link.Synced(parent.State).Applied
	}
	return writes, err
}
