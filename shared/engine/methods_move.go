package engine

import (
	"context"
	"errors"

	"bobbin/shared/api"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.ThreadsMove, (*Engine).moveThread)
	handle(api.ThreadsCancelMove, (*Engine).cancelMove)
}

var errMoveCancelled = api.Errorf(api.Conflict, "The move was cancelled, and the thread stays where it was.")

func (e *Engine) moveThread(ctx context.Context, params api.MoveParams) (api.Thread, error) {
	l, err := e.hostForMove(params)
	if err != nil {
		return api.Thread{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	own := &driving{cancel: cancel, asked: true}
	for other := e.moves.claim(params.Thread, own); other != nil; other = e.moves.claim(params.Thread, own) {
		if other.asked {
			return api.Thread{}, api.Errorf(api.Conflict, "This thread is already moving. Wait for that, or cancel it.")
		} else if err := await(ctx, other.done); err != nil {
			return api.Thread{}, err
		}
	}
	defer e.moves.tendSoon()
	defer e.moves.release(params.Thread)
	if err := e.settleEarlier(ctx, params.Thread); err != nil {
		return api.Thread{}, err
	}
	if e.remote.has(params.Thread) != (params.To == api.PlaceHost) {
		if err := e.runMove(ctx, l, params); err != nil {
			return api.Thread{}, err
		}
	}
	if params.To == api.PlaceHost {
		moved, err := api.ThreadsGet.Call(ctx, l, api.ThreadRef{Thread: params.Thread})
		moved.Place = api.PlaceHost
		return moved, err
	}
	return e.threadAfter(params.Thread, (*thread).checkStaying)
}

func (e *Engine) hostForMove(params api.MoveParams) (*link, error) {
	if params.To != api.PlaceHost && params.To != api.PlaceBrowser {
		return nil, api.Errorf(api.Invalid, "A thread cannot move to %.40q; use host or browser.", params.To)
	}
	l, err := e.pairedHost()
	if err == nil && !l.paired().Scope.Covers(api.ScopeBrowser) {
		return nil, api.Errorf(api.Forbidden, "The host's token is only for commands. Connect again, with one that may keep threads there.")
	}
	return l, err
}

// settleEarlier ends the thread's last move, since a new one must start from where that left it.
func (e *Engine) settleEarlier(ctx context.Context, thread string) error {
	open, err := e.moves.open()
	for _, move := range open {
		if move.Thread != thread || move.Peer == "" {
			continue
		}
		if move, err := e.settle(ctx, move, "It was cut off."); err != nil && (!move.Applied || !errors.Is(err, errOtherHost)) {
			return err
		}
	}
	return err
}

// runMove returns nil once the thread is live at its destination.
func (e *Engine) runMove(ctx context.Context, l *link, params api.MoveParams) error {
	check, err := e.checkMove(ctx, params)
	if err != nil {
		return err
	} else if len(check.Obstacles) > 0 {
		return obstacleError(check.Obstacles[0])
	}
	id, err := e.newID()
	if err != nil {
		return err
	}
	move, err := e.recordMove(api.MoveRef{Thread: params.Thread, Move: id, Store: e.storeID}, params.To == api.PlaceHost, func(move *store.Move) error {
		move.Peer = l.paired().Store
		return nil
	})
	if err != nil {
		return err
	}
	c := &carrier{engine: e, host: l, move: move, params: params, needs: check.MoveNeeds}
	cause := c.carry(ctx)
	if cause != nil && ctx.Err() != nil && errors.Is(context.Cause(ctx), errMoveCancelled) {
		cause = errMoveCancelled
	}
	whyNot := "The other side had given it up, or no longer has its copy."
	if cause != nil {
		whyNot = cause.Error()
		if !move.Leaving {
			_, _ = e.giveUp(e.ctx, e.ownRef(move)) // Should this fail, a staged copy may yet be activated.
		}
	}
	switch move, err = e.settle(e.ctx, move, whyNot); {
	case move.Applied && move.Outcome == api.MoveActivated:
		return nil
	case move.Applied && remote.IsOutage(cause):
		return api.Errorf(api.KindOf(cause), "The move was rolled back, and the thread stays where it was: the host at %s did not answer, or refused the token. Try again.", l.client.Origin)
	case move.Applied && cause != nil:
		return cause
	case move.Applied:
		return api.Errorf(api.Conflict, "The move was rolled back. %s Move the thread again.", whyNot)
	}
	return api.Errorf(api.Unavailable, "The move is not over, and will finish or roll back by itself. %w", err)
}

// beginSwitch puts a move past the reach of a cancellation.
func (m *moves) beginSwitch(ctx context.Context, thread string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() != nil {
		return errContextEnded
	}
	m.driven[thread].cancel = nil
	return nil
}

func (e *Engine) cancelMove(ctx context.Context, ref api.ThreadRef) (api.Empty, error) {
	m := e.moves
	m.mu.Lock()
	running := m.driven[ref.Thread]
	_, pending := m.progress[ref.Thread]
	cancellable := running != nil && running.cancel != nil
	if cancellable {
		running.cancel(errMoveCancelled)
	}
	switch m.mu.Unlock(); {
	case cancellable:
		return api.Empty{}, await(ctx, running.done)
	case pending:
		return api.Empty{}, api.Errorf(api.Conflict, "The move has begun to switch, so it can only finish. Move the thread back afterwards.")
	}
	return api.Empty{}, api.Errorf(api.Conflict, "This thread is not moving.")
}
