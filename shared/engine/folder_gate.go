package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/folder"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// folderGate holds a turn while its folder is read in or written. A new engine starts with the gate shut.
type folderGate struct {
	// stopReading is set while the work is under way.
	stopReading context.CancelFunc
	// readFor counts the user's messages as of the last refresh, from 1. It is 0 between turns.
	readFor int64
	// written is the workspace that was last written at once, with its link.
	written [2]string
	// told is what the model last heard of changes that were not written.
	told string
}

func (c *change) needsRefresh() bool { return c.thread.gate.readFor != c.At.LastQueued+1 }

func (c *change) needsWrite() bool {
	link := c.At.Info.Folder
	return link.AtOnce && c.thread.gate.written != [2]string{link.ID, c.At.Workspace}
}

// awaitsFolder reports whether a step must wait. File tools need not wait for each other's writes.
func (c *change) awaitsFolder(intent store.Intent) bool {
	if c.At.Info.Folder.ID == "" {
		return false
	}
	c.heldAtGate = c.thread.gate.stopReading != nil || c.needsRefresh() || (c.needsWrite() && !c.isFileTool(intent))
	return c.heldAtGate
}

func (c *change) isFileTool(intent store.Intent) bool {
	head, err := c.head()
	if err != nil || intent.Kind != turn.IntentTool {
		return false
	}
	tool, _ := c.toolFor(intent, c.callOf(head, intent))
	return tool.Local != nil
}

// missesNotes means that a request was proposed before the folder's news came.
func (c *change) missesNotes(intent store.Intent) bool {
	return c.At.Info.Folder.ID != "" && intent.Kind == turn.IntentModel && len(c.At.State.Notes) > 0 && c.At.State.Draft == nil
}

// followFolder starts, after a commit, the work that a turn waits for, or writes what changed between turns.
// What a rewind brings back is never written unasked.
func (c *change) followFolder() {
	t, e := c.thread, c.thread.engine
	running := c.At.State.Status == turn.Running
	if !running {
		if t.gate.readFor = 0; t.gate.stopReading != nil {
			t.gate.stopReading()
		}
	}
	between := !running && c.needsWrite() && c.At.Undo == 0 && !e.ports.Paused
	if t.gate.stopReading != nil || (!c.heldAtGate && !between) {
		return
	}
	refresh, link, told := running && c.needsRefresh(), c.At.Info.Folder.ID, t.gate.told
	if t.gate.written = [2]string{link, c.At.Workspace}; refresh {
		t.gate.readFor = c.At.LastQueued + 1
	}
	reading, stop := context.WithCancel(e.ctx)
	t.gate.stopReading = stop
	e.busy.Go(func() {
		defer stop()
		err := survive(func() (err error) {
			if refresh {
				err = e.withFolder(reading, t.id, func(j *folderJob) error { return j.refreshForTurn(reading) })
			}
			if err == nil {
				told, err = e.writeAtOnce(t.id, told)
			}
			return err
		})
		again := (refresh && reading.Err() != nil) || errors.Is(err, errLineMoved) || errors.Is(err, errPruned)
		t.openGate(link, told, err, again)
	})
}

var errApplied = api.Errorf(api.Conflict, "The folder still has changes that were applied after the edited message. Undo them or keep them, and then retry.")

func (j *folderJob) refreshForTurn(ctx context.Context) error {
	if j.link.Unasked {
		history, spots, err := j.history(ctx)
		if err != nil {
			return err
		}
		if len(j.ready(history.Undoing(spots))) > 0 {
			return errApplied
		}
	}
	return j.refresh(ctx)
}

// writeAtOnce writes what is ready, if the user has chosen that, and tells the model what is not.
func (e *Engine) writeAtOnce(id, told string) (string, error) {
	if link, err := e.linkOf(id); err != nil || !link.AtOnce {
		return told, err
	}
	err := e.withFolder(e.ctx, id, func(j *folderJob) error {
		j.unattended = true
		asked, _, err := j.apply(e.ctx, api.ApplyParams{})
		note := unwrittenNote(asked)
		if err == nil && note != "" && note != told {
			err = j.commit(func(s *folderStep) error {
				s.notes = append(s.notes, note)
				return nil
			})
		}
		if err == nil {
			told = note
		}
		return err
	})
	return told, err
}

func unwrittenNote(items []*folder.Item) string {
	const named = 4
	var left []string
	for _, it := range inOrder(items) {
		left = append(left, fmt.Sprintf("%.120q: %s", it.Path, it.Reason))
	}
	if len(left) == 0 {
		return ""
	}
	return fmt.Sprintf("Not written to the user's folder (%d in all):\n%s", len(left), strings.Join(left[:min(len(left), named)], "\n"))
}

// openGate lets the turn go on, or ends it if the folder failed. With again, the work is simply due once more.
func (t *thread) openGate(link, told string, failure error, again bool) {
	t.mu.Lock()
	defer t.unlock()
	t.gate.stopReading, t.gate.told = nil, told
	if t.gone || t.engine.ctx.Err() != nil {
		return
	}
	if failure != nil {
		t.gate.readFor = 0
	}
	if failure != nil && again {
		t.gate.written = [2]string{}
	}
	// A failure is published as the thread's problem.
	_ = t.change(func(c *change) error {
		if failure == nil || again || c.At.State.Status != turn.Running || c.At.Info.Folder.ID != link {
			return nil
		}
		held := turn.FolderFailed{Cause: transcript.FailureFolder, Reason: failure.Error()}
		if errors.Is(failure, errApplied) {
			held.Cause, c.At.Info.Folder.Unasked = transcript.FailureApplied, false
		}
		return c.observe(held)
	})
}
