package engine

import (
	"context"
	"errors"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/remote"
	"bobbin/shared/internal/store"
)

const (
	// A host whose browser has fallen silent thaws a frozen thread after frozenLease, and gives a staged one up after stagedLease.
	frozenLease, stagedLease = 10 * time.Minute, 24 * time.Hour
	// What could not be settled is tried again after leastSettle, which doubles up to mostSettle.
	leastSettle, mostSettle = time.Second, time.Minute
)

// tend finishes or rolls back every move that nobody drives, and keeps the list of the host's threads true.
func (m *moves) tend() {
	e := m.engine
	for retry := leastSettle; await(e.ctx, m.due) == nil; {
		for again := true; again && e.ctx.Err() == nil; {
			var next time.Duration
			err := survive(func() (err error) {
				next, err = e.tendOnce(e.ctx)
				return err
			})
			if err == nil {
				retry = leastSettle
			} else {
				next, retry = retry, min(2*retry, mostSettle)
			}
			if again = next > 0; again {
				e.sleep(e.ctx, next, m.due)
			}
		}
	}
}

// tendOnce gives the time until a lease may end, or 0. A host that is away is no error, since its return is noticed.
func (e *Engine) tendOnce(ctx context.Context) (next time.Duration, err error) {
	open, err := e.moves.open()
	errs := []error{err}
	touched := e.moves.lastTouched(open)
	for _, move := range open {
		if move.Peer != "" {
			errs = append(errs, e.settleUndriven(ctx, move))
			continue
		}
		left, err := e.settleServed(ctx, move, touched)
		if errs = append(errs, err); left > 0 && (next == 0 || left < next) {
			next = left
		}
	}
	if l := e.link.Load(); l != nil && l.describe().State == api.HostReachable && !e.ports.Paused {
		missed := e.moves.missed.Swap(false)
		err := e.tidyHost(ctx, l, missed)
		if errs = append(errs, err); err != nil && missed {
			e.moves.missed.Store(true)
		}
	}
	return next, errors.Join(errs...)
}

// settleServed is a host's part. It cannot call its browser, so it does only what needs no word from there.
func (e *Engine) settleServed(ctx context.Context, move store.Move, touched map[string]int64) (left time.Duration, err error) {
	since, lease := touched[move.ID], frozenLease
	if !move.Leaving && (move.Staged || since != 0) {
		since, lease = move.Time, stagedLease
	}
	if left = lease - time.Duration(e.now()-since)*time.Millisecond; left > 0 && move.Outcome == "" {
		return left, nil
	}
	if move.Leaving {
		_, err = e.conclude(e.ownRef(move), "")
	} else {
		_, err = e.giveUp(ctx, e.ownRef(move))
	}
	return 0, err
}

func (e *Engine) ownRef(move store.Move) api.MoveRef {
	return api.MoveRef{Thread: move.Thread, Move: move.ID, Store: e.storeID}
}

func peerRef(move store.Move) api.MoveRef {
	return api.MoveRef{Thread: move.Thread, Move: move.ID, Store: move.Peer}
}

func (e *Engine) settleUndriven(ctx context.Context, move store.Move) error {
	if e.moves.claim(move.Thread, &driving{}) != nil {
		return nil // Whoever has it wakes tend when done.
	}
	defer e.moves.release(move.Thread)
	_, err := e.settle(ctx, move, "Bobbin or its host was shut down, or lost its connection, during the move.")
	if errors.Is(err, errOtherHost) {
		return nil
	}
	return err
}

var errOtherHost = api.Errorf(api.Unavailable,
	"A move of this thread waits for a host that is not connected. Connect to that host again or, if it is gone for ever, fork the thread.")

// peerOf is the other side of a move, if it is the paired host.
func (e *Engine) peerOf(move store.Move) (*link, error) {
	if l := e.link.Load(); l != nil && l.paired().Store == move.Peer && !e.ports.Paused {
		return l, nil
	}
	return nil, errOtherHost
}

// settle takes a move that this engine has claimed to its end, forwards if that can be, and reports how far it got.
func (e *Engine) settle(ctx context.Context, move store.Move, whyNot string) (store.Move, error) {
	progress := api.MoveProgress{Thread: move.Thread, To: api.PlaceBrowser, Step: api.MoveSwitching}
	decide := e.decideArrival
	if move.Leaving {
		progress.To, decide = api.PlaceHost, e.decideDeparture
	}
	news := e.moves.isUnderway(move)
	current, err := e.recordMove(e.ownRef(move), move.Leaving, nil)
	if err == nil && !e.moves.isApplied(current) {
		if news, err = true, decide(ctx, current); err == nil {
			current, err = e.recordMove(e.ownRef(move), move.Leaving, nil)
		}
	}
	if err != nil {
		if progress.Reason = err.Error(); errors.Is(err, errOtherHost) {
			e.moves.forget(move)
		} else if news {
			e.moves.report(move.ID, progress)
		}
		return move, err
	}
	if progress.Step = api.MoveDone; current.Outcome == api.MoveGivenUp {
		progress.Step, progress.Reason = api.MoveRolledBack, whyNot
	} else if l, err := e.peerOf(move); err == nil && move.Leaving && news {
		_ = e.showRemote(ctx, l, move.Thread) // The host's return publishes it otherwise.
	}
	if err = e.tellPeer(ctx, current); news {
		e.moves.report(move.ID, progress)
	}
	return current, err
}

// decideDeparture rolls back what is not sealed. A sealed copy's fate is the host's to say.
func (e *Engine) decideDeparture(ctx context.Context, move store.Move) error {
	own := e.ownRef(move)
	move, err := e.conclude(own, "")
	if err != nil || move.Outcome != "" {
		return err
	}
	l, err := e.peerOf(move)
	if err != nil {
		return err
	}
	var verdict api.MoveVerdict
	// What a killed engine left may not be on the disk yet, so it is sealed again before that is said.
	if _, err = e.seal(ctx, own); err == nil {
		verdict, err = api.MovesActivate.Call(ctx, l, peerRef(move))
	}
	if isRefusal(err) {
		verdict, err = api.MovesGiveUp.Call(ctx, l, peerRef(move))
	}
	if err == nil {
		_, err = e.finishMove(ctx, api.FinishParams{MoveRef: own, MoveVerdict: verdict})
	}
	return err
}

// decideArrival activates a staged copy once the host has sealed its own, and otherwise gives the move up.
func (e *Engine) decideArrival(ctx context.Context, move store.Move) error {
	if move.Staged && move.Outcome == "" {
		l, err := e.peerOf(move)
		if err == nil {
			_, err = api.MovesSeal.Call(ctx, l, peerRef(move))
		}
		if err == nil {
			_, err = e.activate(ctx, e.ownRef(move))
		}
		if !isRefusal(err) {
			return err
		}
	}
	_, err := e.giveUp(ctx, e.ownRef(move))
	return err
}

// isRefusal is an error that no later try would get past.
func isRefusal(err error) bool {
	return err != nil && !remote.IsOutage(err) && api.KindOf(err) != api.Unavailable
}

// tellPeer lets the host drop its staged copy, or revive its own, or know that it is sealed for good.
func (e *Engine) tellPeer(ctx context.Context, move store.Move) error {
	if move.Told {
		return nil
	}
	if !move.Leaving || move.Outcome == api.MoveGivenUp {
		l, err := e.peerOf(move)
		if err == nil && move.Leaving {
			_, err = api.MovesGiveUp.Call(ctx, l, peerRef(move))
		} else if err == nil {
			_, err = api.MovesFinish.Call(ctx, l, api.FinishParams{MoveRef: peerRef(move), MoveVerdict: api.MoveVerdict{Outcome: move.Outcome}})
		}
		// A host may hide the thread from this token. Only a copy that it may have sealed in vain is worth waiting for.
		if mayBeSealed := !move.Leaving && move.Staged && move.Outcome == api.MoveGivenUp; err != nil && (api.KindOf(err) != api.NotFound || mayBeSealed) {
			return err
		}
	}
	_, err := e.recordMove(e.ownRef(move), move.Leaving, func(move *store.Move) error {
		move.Told = true
		return nil
	})
	return err
}
