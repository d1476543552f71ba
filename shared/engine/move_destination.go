package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.MovesStage, (*Engine).stage)
	handle(api.MovesActivate, retried((*Engine).activate))
	handle(api.MovesGiveUp, retried((*Engine).giveUp))
}

var (
	errLiveHere   = api.Errorf(api.Conflict, "The destination already has a live thread with this id. Fork one of the two, and move the fork.")
	errInstalling = api.Errorf(api.Unavailable, "This thread has just moved here, and is not yet in its place. If the disk is full, free some space.")
)

func (e *Engine) stage(ctx context.Context, params api.StageParams) (api.Empty, error) {
	defer e.transfers.close(params.Transfer)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done, err := e.moves.beginStaging(ctx, params.Move, cancel)
	if err != nil {
		return api.Empty{}, err
	}
	defer done()
	move, err := e.recordMove(params.MoveRef, false, notGivenUp)
	if err != nil || move.Staged {
		return api.Empty{}, err
	}
	err = e.transfers.withUpload(params.Transfer, func(file *io.SectionReader) error { return e.buildStaged(ctx, move, file) })
	if kind := api.KindOf(err); kind == api.Corrupt || kind == api.Limit || kind == api.Invalid {
		// Not Corrupt, which would say that the thread is.
		err = api.Errorf(api.Conflict, "The destination refused the thread, which stays where it is: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	if err != nil {
		_ = store.RemoveStaged(e.ports.Disk, move.ID) // Giving the move up does it again.
		return api.Empty{}, err
	}
	_, err = e.recordMove(params.MoveRef, false, func(move *store.Move) error {
		move.Staged = true
		return notGivenUp(move)
	})
	return api.Empty{}, err
}

func notGivenUp(move *store.Move) error {
	if move.Outcome == api.MoveGivenUp {
		return errRolledBack
	}
	return nil
}

func (e *Engine) buildStaged(ctx context.Context, move store.Move, file *io.SectionReader) error {
	opened, err := bundle.Open(ctx, file)
	if err != nil {
		return err
	}
	head, err := opened.Head()
	if err != nil {
		return err
	}
	if opened.Damaged || head.Move == nil || head.Move.Thread != move.Thread || head.Move.Move != move.ID {
		return api.Errorf(api.Invalid, "the bundle is not this move's")
	}
	info, err := e.arrivingInfo(move, head.Info)
	if err != nil {
		return err
	}
	staged, err := store.CreateStaged(e.ports.Disk, move.ID, move.Thread, info)
	if err != nil {
		return err
	}
	err = staged.Restore(ctx, e.now(), store.FromMove, func(emit func(store.Record) error) error { return e.unpack(move, opened, emit) })
	return errors.Join(err, staged.Close())
}

// unpack takes the costs into the ledger, as they were real whatever comes of the move, and emits the rest.
func (e *Engine) unpack(move store.Move, from *bundle.Bundle, emit func(store.Record) error) error {
	var costs []store.SpendRecord
	var size int64
	err := from.Records(func(record store.Record) error {
		// The source's own word on its size is not enough.
		if size += int64(record.Size()); move.Peer != "" && size > 2*api.MaxReturnBytes {
			return errTooLargeToReturn
		}
		if record.Spend == nil {
			return emit(record)
		}
		if costs = append(costs, *record.Spend); len(costs) < store.SpendBatch {
			return nil
		}
		defer func() { costs = costs[:0] }()
		return e.host.AddSpend(move.Thread, costs)
	})
	if err != nil || len(costs) == 0 {
		return err
	}
	return e.host.AddSpend(move.Thread, costs)
}

// arrivingInfo takes from a bundle only what is not authority. A browser's own sealed copy gives the rest back.
func (e *Engine) arrivingInfo(move store.Move, sent store.Info) (store.Info, error) {
	var kept store.Info
	err := e.withLock(move.Thread, func(t *thread) error {
		if t.mayBeLive() {
			return errLiveHere
		}
		if t.store == nil || move.Peer == "" {
			return nil
		}
		at, err := t.store.Position()
		kept = at.Info
		return err
	})
	settings, settingsErr := e.host.Settings()
	leave, leaveErr := e.host.Leave(move.Thread)
	if err = cmp.Or(err, settingsErr, leaveErr); err != nil {
		return store.Info{}, err
	}
	info := store.Info{
		Title: sent.Title, Pinned: sent.Pinned, Connection: sent.Connection, Model: sent.Model, ContextTokens: sent.ContextTokens,
		Created: max(sent.Created, 0), Effort: sent.Effort, Prompt: transcript.Clip(sent.Prompt, api.MaxNameBytes),
		SpendLimit: kept.SpendLimit, Sites: withSites(kept.Sites, leave.Sites),
	}
	// A move can lower a limit, and never raise one.
	if allowed := cmp.Or(kept.SpendLimit, settings.ThreadLimit); sent.SpendLimit > 0 && (allowed == 0 || sent.SpendLimit < allowed) {
		info.SpendLimit = sent.SpendLimit
	}
	if guidance := sent.Guidance; move.Peer == "" {
		info.Guidance = store.Guidance{
			Standing: transcript.Clip(guidance.Standing, api.MaxInstructionBytes),
			Prompt:   info.Prompt, Text: transcript.Clip(guidance.Text, api.MaxInstructionBytes),
		}
	}
	info.Created = min(info.Created, e.now())
	return info, tidyInfo(&info)
}

func (e *Engine) activate(_ context.Context, ref api.MoveRef) (verdict api.MoveVerdict, err error) {
	err = e.withLock(ref.Thread, func(t *thread) error {
		move, err := e.recordMove(ref, false, nil)
		if err == nil && move.Outcome == "" {
			if !move.Staged {
				return api.Errorf(api.Conflict, "The destination has no checked copy of the thread. Give the move up.")
			} else if t.mayBeLive() {
				return errLiveHere
			}
			move, err = e.recordMove(ref, false, func(move *store.Move) error {
				move.Outcome = cmp.Or(move.Outcome, api.MoveActivated)
				return nil
			})
		}
		if verdict.Outcome = move.Outcome; err != nil || move.Outcome != api.MoveActivated || e.moves.isApplied(move) {
			return err
		}
		return t.install(move)
	})
	return verdict, err
}

// install makes an activated copy the thread. Until it has succeeded, nothing opens the thread's file.
func (t *thread) install(move store.Move) error {
	e, ref := t.engine, t.engine.ownRef(move)
	e.moves.setInstalling(t.id, move)
	_ = t.close() // It is about to be replaced.
	e.prunes.note(t.id)
	if err := store.Install(e.ports.Disk, ref.Move, t.id); err != nil {
		return err
	}
	if err := e.host.SetWork(t.id, store.Active); err != nil {
		return err
	}
	if _, err := e.remote.remove(t.id); err != nil {
		return err
	}
	if _, err := e.recordMove(ref, false, markApplied); err != nil {
		return err
	}
	e.moves.setInstalling(t.id, store.Move{})
	e.catalog.remove(t.id)
	t.active, t.context, t.encodings, t.names, t.problem, t.held = true, nil, encodings{}, names{}, nil, nil
	if t.load() != nil {
		return nil //nolint:nilerr // It is live, and the list reports what is wrong with it.
	}
	for _, event := range []api.Event{
		{Type: api.EventRewound}, {Type: api.EventFiles}, {Type: api.EventJobs},
		{Type: api.EventThread, State: new(t.shown)}, {Type: api.EventStatus, Status: t.shown.Status},
	} {
		event.Thread = t.id
		e.events.emit(event)
	}
	return nil
}

func (e *Engine) giveUp(ctx context.Context, ref api.MoveRef) (api.MoveVerdict, error) {
	move, err := e.recordMove(ref, false, func(move *store.Move) error {
		move.Outcome = cmp.Or(move.Outcome, api.MoveGivenUp)
		return nil
	})
	switch {
	case err != nil || e.moves.isApplied(move):
	case move.Outcome == api.MoveActivated:
		return e.activate(ctx, ref)
	default:
		if err = e.moves.endStaging(ctx, move.ID); err == nil {
			err = store.RemoveStaged(e.ports.Disk, move.ID)
		}
		if err == nil {
			_, err = e.recordMove(ref, false, markApplied)
		}
	}
	return api.MoveVerdict{Outcome: move.Outcome}, err
}
