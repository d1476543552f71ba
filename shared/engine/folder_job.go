package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/folder"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
)

// folderJob is one piece of work between a thread and its folder. It holds the thread only for moments.
type folderJob struct {
	engine *Engine
	thread string
	link   store.Link
	shared *linkedFolder
	disk   *folder.Disk
	lend   store.Lender
	prunes int
	// unattended means that the user has not seen what it writes. rewound is the link's, from before the job waited.
	unattended bool
	rewound    int64
	// synced is where the head stood when the job last looked.
	synced turn.Synced
}

// errLineMoved means that a job must start again.
var errLineMoved = api.Errorf(api.Conflict, "The thread was rewound, or its folder unlinked, meanwhile. Try again.")

func (e *Engine) linkOf(id string) (link store.Link, err error) {
	err = e.withThread(id, func(t *thread) error {
		at, err := t.store.Position()
		if link = at.Info.Folder; err == nil && link.ID == "" {
			return api.Errorf(api.NotFound, "This thread has no linked folder. Link one first.")
		}
		return err
	})
	return link, err
}

// lookAtFolder runs work that changes neither side, and so waits for no other.
func (e *Engine) lookAtFolder(ctx context.Context, id string, work func(*folderJob) error) error {
	link, err := e.linkOf(id)
	if err != nil {
		return err
	}
	return e.runFolderJob(ctx, id, link, work)
}

// withFolder runs work once it is the thread's turn at the folder.
func (e *Engine) withFolder(ctx context.Context, id string, work func(*folderJob) error) error {
	link, err := e.linkOf(id)
	if err != nil {
		return err
	}
	turnstile := e.linkedFolder(link.Folder).turnstile
	select {
	case turnstile <- struct{}{}:
	case <-ctx.Done():
		return folderError(ctx, link, ctx.Err())
	}
	defer func() {
		<-turnstile
		e.events.emit(api.Event{Thread: id, Type: api.EventFolder})
	}()
	return e.runFolderJob(ctx, id, link, func(j *folderJob) error {
		j.disk.Writes = true
		j.shared.loadDigests(e.ports.Disk)
		defer j.shared.saveDigests(e.ports.Disk)
		return work(j)
	})
}

func (e *Engine) runFolderJob(ctx context.Context, id string, link store.Link, work func(*folderJob) error) error {
	if e.ports.Folders == nil {
		return errNoFolders
	}
	j := &folderJob{engine: e, thread: id, link: link, rewound: link.Rewound, shared: e.linkedFolder(link.Folder), lend: e.lender(ctx, id), prunes: e.prunes.of(id)}
	now := e.now()
	opened, err := e.ports.Folders.Open(ctx, link.Folder)
	if err != nil {
		return folderError(ctx, link, err)
	}
	j.disk = &folder.Disk{Folder: opened, Digests: &j.shared.digests, Now: now, Progress: e.folderProgress(id)}
	return folderError(ctx, link, cmp.Or(work(j), opened.Close()))
}

var errNoFolders = api.Errorf(api.Unavailable, "This host cannot reach folders on disk.")

// unreachableError is a failure of the folder, not of the thread.
type unreachableError struct{ error }

func (u unreachableError) Unwrap() error { return u.error }

func folderError(ctx context.Context, link store.Link, err error) error {
	_, worded := errors.AsType[*api.Error](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return api.Errorf(api.Unavailable, "The work on the folder %q was cut off. Try again.", link.Name)
	case errors.Is(err, ErrNoAccess):
		err = api.Errorf(api.Forbidden, "Bobbin needs your permission to use the folder %q again.", link.Name)
	case errors.Is(err, fs.ErrNotExist):
		err = api.Errorf(api.NotFound, "The folder %q was moved or deleted, or its disk is not connected. Put it back, or unlink it.", link.Name)
	case worded && !errors.Is(err, folder.ErrUnusable):
		return err
	case worded:
		err = api.Errorf(api.KindOf(err), "The folder %q cannot be read in: %w.", link.Name, err)
	default:
		err = api.Errorf(api.Unavailable, "The folder %q cannot be used: %s.", link.Name, strings.TrimSuffix(err.Error(), "."))
	}
	return unreachableError{err}
}

// progressMillis is how often a job says how far it has come.
const progressMillis = 250

func (e *Engine) folderProgress(id string) func(api.FolderProgress) {
	var mu sync.Mutex
	last := e.now()
	return func(progress api.FolderProgress) {
		mu.Lock()
		defer mu.Unlock()
		if now := e.now(); now >= last+progressMillis {
			last = now
			e.events.emit(api.Event{Thread: id, Type: api.EventFolder, Progress: &progress})
		}
	}
}

// look runs work on the head and its base, and notes where they stand.
func (j *folderJob) look(work func(t *store.Thread, base, head workspace.Tree) error) error {
	return j.lend(func(t *store.Thread) error {
		at, err := t.Position()
		if err != nil {
			return err
		}
		if at.Info.Folder.ID != j.link.ID {
			return errLineMoved
		}
		j.link, j.synced = at.Info.Folder, j.link.Synced(at.State)
		head, err := t.Files()
		if err != nil {
			return err
		}
		return work(t, head.At(j.synced.Base), head)
	})
}

// update is one transaction, on the line that the job last looked at.
func (j *folderJob) update(work func(*change) error) error {
	return j.engine.withThread(j.thread, func(t *thread) error {
		return t.change(func(c *change) error {
			switch link := c.At.Info.Folder; {
			case j.engine.prunes.of(j.thread) != j.prunes:
				return errPruned
			case link.ID != j.link.ID, link.Rewound != j.link.Rewound, link.Synced(c.At.State) != j.synced:
				return errLineMoved
			}
			return work(c)
		})
	})
}

func (j *folderJob) keep(work func(workspace.Tree) error) error {
	return j.update(func(c *change) error { return work(c.Files()) })
}

// folderStep is a revision in the making.
type folderStep struct {
	*change
	synced     turn.Synced
	base, head workspace.Tree
	notes      []string
}

// commit adds a revision, unless edit changes nothing.
func (j *folderJob) commit(edit func(*folderStep) error) error {
	step := &folderStep{synced: j.synced}
	err := j.update(func(c *change) error {
		step.change, step.base, step.head = c, c.Files().At(j.synced.Base), c.Files()
		if link := c.At.Info.Folder; step.synced.Link == "" || step.synced.AtOnce != link.AtOnce {
			step.synced.Link, step.synced.AtOnce, step.notes = link.ID, link.AtOnce, []string{linkNote(link)}
		}
		if err := edit(step); err != nil {
			return err
		}
		state := c.At.State
		if step.synced.Base = step.base.Root(); step.synced == j.synced && step.head.Root() == c.At.Workspace && len(step.notes) == 0 {
			return nil
		}
		state.Folder = step.synced
		for _, note := range step.notes {
			state = state.Noting(note)
		}
		if err := c.checkRoom(); err != nil {
			return err
		}
		return c.apply(turn.Save(c.At.Head, state, step.head.Root()))
	})
	if err == nil {
		j.synced = step.synced
	}
	return err
}
