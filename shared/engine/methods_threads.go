package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ThreadsCreate, (*Engine).createThread)
	handle(api.ThreadsGet, (*Engine).getThread)
	handle(api.ThreadsUpdate, (*Engine).updateThread)
	handle(api.ThreadsDelete, (*Engine).deleteThread)
}

func (e *Engine) createThread(_ context.Context, params api.CreateParams) (api.Thread, error) {
	now := e.now()
	info := store.Info{
		Title: params.Title, Connection: params.Connection, Model: params.Model,
		ContextTokens: params.ContextTokens, Created: now, Updated: now,
		Effort: params.Effort, Prompt: params.Prompt, SpendLimit: params.SpendLimit,
	}
	if err := cmp.Or(tidyInfo(&info), e.checkPrompt(info.Prompt)); err != nil {
		return api.Thread{}, err
	}
	if _, err := e.host.Connection(info.Connection); err != nil && info.Model != "" {
		return api.Thread{}, err
	}
	return e.build(info, nil)
}

// tidyInfo trims what people type, and refuses what a thread cannot work with.
func tidyInfo(info *store.Info) error {
	info.Title, info.Model = plaintext.OneLine(info.Title), strings.TrimSpace(info.Model)
	switch info.Effort {
	case "", api.EffortLow, api.EffortMedium, api.EffortHigh:
	default:
		return api.Errorf(api.Invalid, "The effort %.40q is not known; use low, medium or high.", info.Effort)
	}
	if info.Title != "" {
		if err := checkName("title", info.Title); err != nil {
			return err
		}
	}
	if info.Connection != "" || info.Model != "" {
		if err := cmp.Or(checkName("model's name", info.Model), checkName("connection's id", info.Connection)); err != nil {
			return err
		}
	}
	return cmp.Or(checkWindow(info.ContextTokens), checkDollars("limit", info.SpendLimit))
}

// excerpt is the start of a text on one line, ending at a word where it can.
func excerpt(text string, size int) string {
	line := plaintext.OneLine(transcript.Clip(strings.TrimSpace(text), 8*size))
	if len(line) <= size {
		return line
	}
	line = transcript.Clip(line, size)
	if space := strings.LastIndexByte(line, ' '); space > size/2 {
		line = line[:space]
	}
	return line + "…"
}

func (e *Engine) getThread(_ context.Context, ref api.ThreadRef) (api.Thread, error) {
	return e.threadAfter(ref.Thread, func(*thread) error { return nil })
}

// changeThread runs one transaction, and returns the thread as that leaves it.
func (e *Engine) changeThread(id string, work func(*change) error) (api.Thread, error) {
	return e.threadAfter(id, func(t *thread) error { return t.change(work) })
}

func (e *Engine) updateThread(ctx context.Context, params api.UpdateParams) (api.Thread, error) {
	if params.SpendLimit != nil || params.Commands != "" {
		if err := notForTasks(params.Thread, "have a limit or a place for commands of its own"); err != nil {
			return api.Thread{}, err
		}
	}
	if params.Connection != "" {
		if _, err := e.host.Connection(params.Connection); err != nil {
			return api.Thread{}, err
		}
	}
	if err := e.checkPrompt(*cmp.Or(params.Prompt, new(""))); err != nil {
		return api.Thread{}, err
	}
	placeCommands, err := e.placeCommands(ctx, params.Commands)
	if err != nil {
		return api.Thread{}, err
	}
	return e.changeThread(params.Thread, func(c *change) error {
		if err := placeCommands(c); err != nil {
			return err
		}
		info := &c.At.Info
		if info.Agent.Drives && params.Connection+params.Model != "" {
			return api.Errorf(api.Conflict, "Another agent makes this thread's calls, so it takes no model. Fork it to go on yourself.")
		}
		connection, model := cmp.Or(params.Connection, info.Connection), cmp.Or(strings.TrimSpace(params.Model), info.Model)
		if connection != info.Connection || model != info.Model {
			info.Connection, info.Model, info.ContextTokens = connection, model, 0
		}
		assign(&info.Title, params.Title)
		assign(&info.Pinned, params.Pinned)
		assign(&info.ContextTokens, params.ContextTokens)
		assign(&info.Effort, params.Effort)
		assign(&info.Prompt, params.Prompt)
		assign(&info.SpendLimit, params.SpendLimit)
		c.model = nil
		return tidyInfo(info)
	})
}

// deleteThread writes nothing before it removes the files, so it works on a full disk and on a damaged thread.
func (e *Engine) deleteThread(_ context.Context, ref api.ThreadRef) (api.Empty, error) {
	defer e.deleteTasks(ref.Thread)
	return api.Empty{}, e.withLock(ref.Thread, func(t *thread) error {
		if !e.exists(t.id) {
			return noSuchThread(t.id)
		}
		if err := t.checkDeletable(); err != nil {
			return err
		}
		if e.link.Load() != nil {
			defer e.moves.tendSoon() // The host may have a sealed copy.
		}
		return t.delete()
	})
}

// checkDeletable lets a sealed copy go, even before its move is over, since the other side may never come back.
func (t *thread) checkDeletable() error {
	if t.engine.moves.isInstalling(t.id) {
		return errInstalling
	} else if t.store == nil || t.departure().Sealed {
		return nil
	}
	return t.checkStaying()
}

func (t *thread) delete() error {
	e := t.engine
	_ = t.close() // Whatever the log could not add to the file is about to go with it.
	// The thread's store may have the only record of a cost.
	e.host.StoreHeld()
	if err := sqlitedb.Remove(e.ports.Disk, store.FileName(t.id)); err != nil {
		return err
	}
	e.catalog.remove(t.id)
	_ = e.host.ClearWork(t.id) // Should this fail, the next start finds no file and clears it.
	e.events.emit(api.Event{Thread: t.id, Type: api.EventDeleted})
	return nil
}

// exists is false only if the thread's file is known to be missing.
func (e *Engine) exists(id string) bool {
	_, err := e.ports.Disk.Size(store.FileName(id))
	return !errors.Is(err, fs.ErrNotExist)
}
