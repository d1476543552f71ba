package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/changes"
	"bobbin/shared/internal/folder"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/workspace"
)

func linkNote(link store.Link) string {
	when := "Your changes reach it only when the user applies them, so a server that runs from it does not have them before."
	if link.AtOnce {
		when = "Your changes are written to it before your next step, so a server that runs from it has them. You are told of any that was not written."
	}
	return fmt.Sprintf("The workspace is a copy of the user's folder %.80q, less .git and what .gitignore names. %s New files in %s are not written.",
		link.Name, when, folder.Scratch)
}

// history gathers the writes that the head's base does not account for, and what the disk has at their paths.
func (j *folderJob) history(ctx context.Context) (history folder.History, spots map[string]*folder.Spot, err error) {
	err = j.look(func(t *store.Thread, base, head workspace.Tree) error {
		if j.synced.Writing {
			for change, err := range workspace.Diff(base, base.At(j.synced.Target)) {
				if history.Unfinished = append(history.Unfinished, change); err != nil {
					return err
				}
			}
		}
		writes, err := t.Applies(j.link, [2]int64{j.link.Applied, j.synced.Applied})
		if history.Left, history.Rejoined = writes[0], writes[1]; err != nil {
			return err
		}
		kept := head
		if rewound, err := t.Revision(j.link.Rewound); err == nil {
			kept = head.At(rewound.Workspace)
		}
		history.Base, history.Head, history.Kept = map[string]*workspace.File{}, map[string]*workspace.File{}, map[string]*workspace.File{}
		inBase, inHead, inKept := base.Entries(), head.Entries(), kept.Entries()
		for _, path := range history.Paths() {
			var errs [3]error
			history.Base[path], errs[0] = inBase(path)
			history.Head[path], errs[1] = inHead(path)
			history.Kept[path], errs[2] = inKept(path)
			if err := cmp.Or(errs[:]...); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		spots, err = j.disk.Look(ctx, history.Paths())
	}
	return history, spots, err
}

// mend brings the base up to date after a crash or a rewind.
func (j *folderJob) mend(ctx context.Context) error {
	history, spots, err := j.history(ctx)
	corrections := history.Corrections
	if err != nil || (!j.synced.Writing && len(corrections(spots)) == 0) {
		return err
	}
	return j.commit(func(s *folderStep) (err error) {
		s.synced.Writing, s.synced.Target = false, ""
		s.base, err = folder.Correct(s.base, corrections(spots))
		return err
	})
}

// refresh takes the folder's changes into the workspace, as one revision.
func (j *folderJob) refresh(ctx context.Context) error {
	if err := j.mend(ctx); err != nil {
		return err
	}
	var sums map[string]string
	err := j.look(func(_ *store.Thread, base, _ workspace.Tree) (err error) {
		sums, err = folder.Sums(base)
		return err
	})
	if err != nil {
		return err
	}
	incoming, err := j.disk.Read(ctx, sums, j.keep)
	if err != nil {
		return err
	}
	j.shared.mu.Lock()
	j.shared.unread = incoming.Unread
	j.shared.mu.Unlock()
	first := j.synced.Link == ""
	if !first && len(incoming.Changes) == 0 && j.synced.AtOnce == j.link.AtOnce {
		return nil
	}
	return j.commit(func(s *folderStep) error {
		merged, err := folder.Merge(s.base, s.head, incoming.Changes)
		s.base, s.head = merged.Base, merged.Head
		if len(merged.Taken) > 0 && !first && s.At.Tip != 0 {
			s.notes = append(s.notes, "These files changed in the user's folder, and so in the workspace. Read them before you rely on them: "+changes.Names(merged.Taken)+".")
		}
		if len(merged.Conflicts) > 0 {
			s.notes = append(s.notes, "These files changed both in the user's folder and here. The workspace keeps its version, and the user must choose: "+changes.Names(merged.Conflicts)+".")
		}
		if unread := incoming.Unread; first && len(unread) > 0 {
			paths := make([]string, len(unread))
			for at, file := range unread {
				paths[at] = file.Path
			}
			s.notes = append(s.notes, "These could not be copied from the folder: "+changes.Names(paths)+".")
		}
		return err
	})
}

// pending lists the changes that the base lacks, as the disk finds them, and names the workspace's state.
func (j *folderJob) pending(ctx context.Context, corrections []workspace.Change) (items []*folder.Item, version string, err error) {
	err = j.look(func(_ *store.Thread, base, head workspace.Tree) (err error) {
		items, err = folder.Pending(base, head, corrections)
		version = head.Root()
		return err
	})
	if err == nil {
		items, err = j.disk.Judge(ctx, items)
	}
	return items, version, err
}

// apply writes changes between two revisions. The first says what will be written, so that after a crash
// the disk can be asked what was, and so that a rewind can offer to undo it. It returns every item that was asked for.
func (j *folderJob) apply(ctx context.Context, params api.ApplyParams) (asked []*folder.Item, written int, err error) {
	if err := j.mend(ctx); err != nil {
		return nil, 0, err
	}
	items, version, err := j.pending(ctx, nil)
	if err == nil && params.Version != nil && *params.Version != version {
		err = api.Errorf(api.Conflict, "Nothing was written, because the files have changed since they were listed. Look at them again.")
	}
	if err == nil {
		asked, err = folder.Choose(items, params.Paths)
	}
	if err != nil {
		return nil, 0, err
	}
	ready := j.ready(asked)
	if len(ready) == 0 && len(folder.Done(items)) == 0 {
		return asked, 0, nil
	}
	err = j.commit(func(s *folderStep) error {
		// The job may have waited long for its turn, and the user changed their mind.
		if link := s.At.Info.Folder; j.unattended && (!link.AtOnce || link.Rewound != j.rewound) {
			return errLineMoved
		}
		return s.begin(folder.Done(items), ready)
	})
	if err != nil || len(ready) == 0 {
		return asked, 0, err
	}
	failure := j.write(ctx, ready)
	done := folder.Done(ready)
	if failure != nil || len(done) < len(ready) {
		// A write that failed may have left an empty file, which only a new look finds.
		j.disk = j.disk.Anew()
		err = j.mend(ctx)
	} else {
		err = j.commit(func(s *folderStep) (err error) {
			s.synced.Writing, s.synced.Target = false, ""
			s.base, err = s.base.Force(done)
			return err
		})
	}
	if errors.Is(err, errLineMoved) {
		err = nil // The writes stand, and the line that was left accounts for them.
	}
	return asked, len(done), cmp.Or(failure, err)
}

func (j *folderJob) ready(items []*folder.Item) (ready []*folder.Item) {
	for _, it := range items {
		switch {
		case it.Written || it.State != api.WriteReady:
		case it.Uncovers && j.unattended:
			it.Reason = "It would have ignored files read in, so the user must apply it."
		default:
			ready = append(ready, it)
		}
	}
	return ready
}

func (s *folderStep) begin(agreed []workspace.Change, ready []*folder.Item) (err error) {
	if s.base, err = s.base.Force(agreed); err != nil || len(ready) == 0 {
		return err
	}
	planned := make([]workspace.Change, len(ready))
	for at, it := range ready {
		planned[at] = it.Change
	}
	target, err := s.base.Force(planned)
	s.synced.Writing, s.synced.Target, s.synced.Applied = true, target.Root(), s.At.LastRevision+1
	s.At.Info.Folder.Applied = s.synced.Applied
	return err
}

func (j *folderJob) write(ctx context.Context, items []*folder.Item) error {
	err := j.disk.Write(ctx, items, func(file workspace.File) io.Reader {
		return io.NewSectionReader(&lentFile{engine: j.engine, thread: j.thread, File: file}, 0, file.Size)
	})
	j.shared.mu.Lock()
	defer j.shared.mu.Unlock()
	for _, it := range items {
		if delete(j.shared.failures, it.Path); !it.Written && it.State == api.WriteReady {
			j.shared.failures[it.Path] = it.Reason
		}
	}
	return err
}
