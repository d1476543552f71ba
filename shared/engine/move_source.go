package engine

import (
	"cmp"
	"context"
	"io"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.MovesFreeze, (*Engine).freeze)
	handle(api.MovesExport, (*Engine).exportFrozen)
	handle(api.MovesSeal, (*Engine).seal)
	handle(api.MovesFinish, retried((*Engine).finishMove))
}

// leaving is a move that waits for what still runs. Meanwhile the thread takes writes, but starts no step.
type leaving struct {
	move string
	to   api.Place
	// changed is poked once what runs is no longer what is awaited, by their counts.
	awaited int
	changed chan struct{}
}

// freezePatience is how long one moves.freeze waits.
const freezePatience = 5 * time.Second

var errRolledBack = api.Errorf(api.Conflict, "That move has been rolled back. Move the thread again.")

func (t *thread) departure() store.Departure {
	at, _ := t.store.Position() // A store that cannot be read takes no write either.
	return at.Info.Departure
}

// mayBeLive is false only if the thread is known to be missing or sealed.
func (t *thread) mayBeLive() bool {
	switch api.KindOf(t.load()) {
	case api.NotFound:
		return false
	case api.Corrupt:
		last, _ := t.engine.host.LastMove(t.id)
		return !last.Leaving
	}
	return t.store == nil || !t.departure().Sealed
}

// checkHere refuses a write to a thread that is frozen or sealed.
func checkHere(mark store.Departure) error {
	switch {
	case mark.Gone:
		return api.Errorf(api.Conflict, "This thread has moved to the %s, and what is here is a sealed copy. Use it there, bring it back, or fork this copy.", mark.To)
	case mark.Move != "":
		return api.Errorf(api.Conflict, "This thread is moving to the %s, so nothing was changed. Try again once it is there.", mark.To)
	}
	return nil
}

// checkStaying also refuses a thread that is about to be frozen.
func (t *thread) checkStaying() error {
	if t.leaving != nil {
		return checkHere(store.Departure{Move: t.leaving.move, To: t.leaving.to})
	}
	return checkHere(t.departure())
}

func (e *Engine) freeze(ctx context.Context, params api.FreezeParams) (frozen api.Frozen, err error) {
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, freezePatience)
	defer cancel()
	for {
		var changed <-chan struct{}
		err := e.withThread(params.Thread, func(t *thread) (err error) {
			if frozen.Head, err = t.freeze(params); t.leaving != nil {
				changed = t.leaving.changed
			}
			return err
		})
		if err != nil || frozen.Head != 0 {
			return frozen, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return frozen, nil
		}
	}
}

// freeze ends what is to be ended, and gives the head once nothing runs any more.
func (t *thread) freeze(params api.FreezeParams) (head int64, err error) {
	if err := t.beginLeaving(params.MoveRef); err != nil {
		return 0, err
	}
	if running := t.underway(); running > 0 && t.leaving != nil {
		t.leaving.awaited = running
		t.endCommands(params.WaitForJobs)
		if !params.WaitForJobs && len(t.shown.Tasks) > 0 {
			err = t.change(func(c *change) error { return c.stopTasks(anyTask) })
		}
		return 0, cmp.Or(t.firstObstacle(), err)
	}
	err = t.transact(func(c *change) error {
		mark := &c.At.Info.Departure
		if mark.Move == "" && t.leaving != nil {
			if err := t.firstObstacle(); err != nil {
				return err
			}
			*mark = store.Departure{Move: params.Move, To: t.leaving.to, Head: c.At.Head}
		}
		if head = mark.Head; mark.Move != params.Move {
			return errRolledBack
		}
		return nil
	})
	if err == nil {
		t.leaving = nil
	}
	return head, err
}

// underway counts what a move has to wait for.
func (t *thread) underway() int { return len(t.flights) + len(t.commands) + len(t.shown.Tasks) }

func (t *thread) beginLeaving(ref api.MoveRef) error {
	e := t.engine
	begun := t.departure().Move == ref.Move || (t.leaving != nil && t.leaving.move == ref.Move)
	if !begun {
		if err := cmp.Or(t.checkStaying(), t.firstObstacle()); err != nil {
			return err
		}
	}
	move, err := e.recordMove(ref, true, nil)
	switch {
	case err != nil:
		return err
	case move.Outcome != "":
		return errRolledBack
	case begun:
		return nil
	}
	t.leaving = &leaving{move: ref.Move, to: api.PlaceBrowser, changed: make(chan struct{}, 1)}
	if move.Peer != "" {
		t.leaving.to = api.PlaceHost
	}
	return t.publish(nil)
}

// endCommands comes after the turn's step, which may be waiting for a job. The terminal is the last to go.
func (t *thread) endCommands(waitForJobs bool) {
	jobs := false
	for _, cmd := range t.commands {
		jobs = jobs || cmd.job != 0
	}
	if len(t.flights) == 0 && (!jobs || !waitForJobs) {
		for _, cmd := range t.commands {
			cmd.cancel(nil)
		}
	}
}

// withFrozen runs work on a thread that a move has frozen, and that is not rolled back.
func (e *Engine) withFrozen(ref api.MoveRef, work func(*thread, store.Move) error) error {
	return e.withThread(ref.Thread, func(t *thread) error {
		at, err := t.store.Position()
		if err != nil {
			return err
		} else if at.Info.Departure.Move != ref.Move || ref.Move == "" {
			return errRolledBack
		}
		move, err := e.recordMove(ref, true, nil)
		if err != nil {
			return err
		} else if move.Outcome == api.MoveGivenUp {
			return errRolledBack
		}
		return work(t, move)
	})
}

func (e *Engine) exportFrozen(_ context.Context, ref api.MoveRef) (api.Download, error) {
	write, err := e.frozenBundle(e.ctx, ref) // The download outlives this call.
	if err != nil {
		return api.Download{}, err
	}
	id, err := e.transfers.download(func(to io.Writer) (string, error) { return "", write(to) })
	return api.Download{Transfer: id, Name: ref.Thread + ".bobbin"}, err
}

// frozenBundle prepares a move's bundle: an export's, with all else that makes it the same thread.
func (e *Engine) frozenBundle(ctx context.Context, ref api.MoveRef) (write func(io.Writer) error, err error) {
	snapshot, err := store.TakeSnapshot(e.lender(ctx, ref.Thread), false)
	if err != nil {
		return nil, err
	}
	var lastAttempt int64
	// The snapshot is of this move only if the thread was frozen both before it and after.
	err = e.withFrozen(ref, func(t *thread, move store.Move) error {
		at, err := t.store.Position()
		if err != nil || snapshot.Departure.Move != ref.Move {
			return cmp.Or(err, error(errRolledBack))
		}
		snapshot.Head.Move, lastAttempt = at.MoveHead(t.id), at.LastAttempt
		if move.Peer != "" {
			return e.packSettings(&snapshot.Head.Info)
		}
		return nil
	})
	return func(to io.Writer) error {
		out, err := bundle.NewWriter(to)
		if err != nil {
			return err
		}
		add := func(record store.Record) error {
			e.moves.touch(ref.Move)
			return out.Add(record)
		}
		if err := e.noteDamage(ref.Thread, snapshot.Records(add)); err != nil {
			return err
		}
		if err := snapshot.Requests(add); err != nil {
			return err
		}
		if err := e.host.SpendRecords(ref.Thread, lastAttempt, add); err != nil {
			return err
		}
		return out.Close(false)
	}, err
}

// packSettings makes the user's instructions and limit the thread's own, so that they hold on the host.
func (e *Engine) packSettings(info *store.Info) error {
	settings, err := e.host.Settings()
	if err != nil {
		return err
	}
	info.SpendLimit, info.Guidance = cmp.Or(info.SpendLimit, settings.ThreadLimit), store.Guidance{Standing: settings.Instructions}
	prompt, err := e.host.Prompt(info.Prompt)
	if api.KindOf(err) == api.NotFound {
		return nil
	}
	info.Guidance.Prompt, info.Guidance.Text = info.Prompt, prompt.Text
	return err
}

func (e *Engine) seal(_ context.Context, ref api.MoveRef) (api.Empty, error) {
	return api.Empty{}, e.withFrozen(ref, func(t *thread, _ store.Move) error {
		return t.transact(func(c *change) error {
			mark := &c.At.Info.Departure
			if mark.Move != ref.Move || mark.Head != c.At.Head {
				return errRolledBack
			}
			mark.Sealed = true
			return nil
		})
	})
}

func (e *Engine) finishMove(_ context.Context, params api.FinishParams) (api.Empty, error) {
	if params.Outcome != api.MoveActivated && params.Outcome != api.MoveGivenUp {
		return api.Empty{}, api.Errorf(api.Invalid, "The outcome %.40q is not known; use activated or givenUp.", params.Outcome)
	}
	_, err := e.conclude(params.MoveRef, params.Outcome)
	return api.Empty{}, err
}

// conclude acts on the destination's verdict. With none, it rolls back a move whose copy is not
// sealed, as the destination cannot have been told to activate it, and leaves any other undecided.
func (e *Engine) conclude(ref api.MoveRef, verdict api.MoveOutcome) (move store.Move, err error) {
	err = e.withLock(ref.Thread, func(t *thread) error {
		mark, readable, err := t.readDeparture()
		if err != nil {
			return err
		}
		sealed := !readable || (mark.Move == ref.Move && mark.Sealed)
		move, err = e.recordMove(ref, true, func(move *store.Move) error {
			switch {
			case move.Outcome != "" && verdict != "" && verdict != move.Outcome, move.Outcome == "" && verdict == api.MoveActivated && !sealed:
				return api.Errorf(api.Conflict, "The move cannot have the outcome %s: this side knows otherwise.", verdict)
			case move.Outcome == "" && (verdict != "" || !sealed):
				move.Outcome = cmp.Or(verdict, api.MoveGivenUp)
			}
			return nil
		})
		if err != nil || move.Outcome == "" || move.Applied {
			return err
		}
		if err := t.afterMove(move, readable); err != nil {
			return err
		}
		move, err = e.recordMove(ref, true, markApplied)
		return err
	})
	return move, err
}

// readDeparture takes a copy that is deleted or damaged for one that cannot tell.
func (t *thread) readDeparture() (mark store.Departure, readable bool, err error) {
	err = t.load()
	var at store.Position
	if err == nil {
		at, err = t.store.Position()
	}
	if kind := api.KindOf(err); kind == api.NotFound || kind == api.Corrupt {
		return mark, false, nil
	}
	return at.Info.Departure, true, err
}

func markApplied(move *store.Move) error {
	move.Applied = true
	return nil
}

// afterMove revives the source's copy, or leaves it sealed for good.
func (t *thread) afterMove(move store.Move, readable bool) error {
	e := t.engine
	if t.leaving != nil && t.leaving.move == move.ID {
		poke(t.leaving.changed)
		t.leaving = nil
	}
	if !readable || (t.problem != nil && t.problem.Kind == api.Corrupt) {
		return nil
	}
	if l := e.link.Load(); t.departure().Move == move.ID && move.Outcome == api.MoveActivated && l != nil && l.paired().Store == move.Peer {
		// Until the host says more, it is as it left.
		at, _ := t.store.Position()
		summary := t.shown.ThreadSummary
		summary.Status, summary.Moving, summary.Problem = api.Status(at.State.Status), "", nil
		e.remote.add(l, summary)
	}
	return t.transact(func(c *change) error {
		switch mark := &c.At.Info.Departure; {
		case mark.Move != move.ID:
		case move.Outcome == api.MoveActivated:
			mark.Gone = true
		default:
			*mark = store.Departure{}
			if e.remote.has(t.id) {
				_, err := e.remote.remove(t.id)
				return err
			}
		}
		return nil
	})
}
