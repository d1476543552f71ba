package engine

import (
	"context"
	"io"
	"strconv"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// reserveFirstStep spares the call that is being launched a flush of its own.
func (c *change) reserveFirstStep() error {
	f := c.launch
	done, err := c.StepsDone(f.intent)
	if err == nil {
		f.firstKey = strconv.Itoa(done)
		f.firstStep, err = c.ReserveStep(f.ticket.Attempt(), f.intent, f.firstKey)
	}
	return err
}

// steps records the attempts inside a tool call. A step's receipt shares the flush
// of whatever comes next: the next step's reservation, or the call's own receipt.
type steps struct {
	ctx    context.Context
	thread *thread
	flight *flight
}

func (s steps) Settle(attempt store.Attempt, report transcript.Report) transcript.Report {
	if report.File != nil {
		var kept transcript.Report
		err := s.thread.engine.whenThereIsRoom(s.ctx, func() (err error) {
			kept, err = s.keep(attempt, report)
			return err
		})
		if err == nil {
			return kept
		}
		report = transcript.Reportf(transcript.OutcomeError, "The file was fetched, but not saved: %v.", err)
	}
	s.thread.mu.Lock()
	defer s.thread.mu.Unlock()
	s.thread.hold(attempt, store.Receipt{Outcome: report.Outcome, Report: &report})
	return report
}

// keep stores a download and its step's receipt in one transaction, so that Retry never saves it twice.
func (s steps) keep(attempt store.Attempt, report transcript.Report) (kept transcript.Report, err error) {
	t := s.thread
	t.mu.Lock()
	defer t.unlock()
	if s.ctx.Err() != nil {
		return kept, errCancelled
	}
	err = t.change(func(c *change) error {
		// A commit that was reported as failed may have happened.
		switch done, err := c.DoneAttempt(attempt.ID); {
		case err != nil:
			return err
		case done != nil:
			kept = *done
			return nil
		case !c.At.IsFirst(s.flight.intent.ID):
			return errCancelled
		}
		files := &tools.Files{Tree: c.Files()}
		if kept, err = tools.Keep(files, report); err != nil {
			return err
		}
		if err := c.apply(turn.Deliver(c.At.Head, c.At.State, files.Tree.Root())); err != nil {
			return err
		}
		return c.Settle(attempt.ID, store.Receipt{Outcome: kept.Outcome, Report: &kept}, 0)
	})
	return kept, err
}

func (s steps) Load(path string, most int) (data []byte, err error) {
	err = s.thread.engine.withFiles(s.thread.id, func(tree workspace.Tree) error {
		file, err := tree.Stat(path)
		if err != nil {
			return err
		}
		if file.Size > int64(most) {
			return api.Errorf(api.Limit, "with %q, the files are over the limit of %d MiB for one call", file.Path, api.MaxPageFileBytes>>20)
		}
		data = make([]byte, file.Size)
		_, err = io.ReadFull(io.NewSectionReader(tree.Reader(file), 0, file.Size), data)
		return err
	})
	return data, err
}

func (s steps) Reserve(key string) (done *transcript.Report, ticket *store.Ticket, err error) {
	err = s.thread.engine.whenThereIsRoom(s.ctx, func() error {
		done, ticket, err = s.tryReserve(key)
		return err
	})
	return done, ticket, err
}

// whenThereIsRoom waits out a full disk: the work goes on once there is room.
func (e *Engine) whenThereIsRoom(ctx context.Context, write func() error) error {
	for {
		ended := ctx.Err() != nil
		if err := write(); ended || api.KindOf(err) != api.Unavailable {
			return err
		}
		port.Pause(ctx, e.ports.Clock, time.Second, nil)
	}
}

var errCancelled = api.Errorf(api.Conflict, "the call was stopped")

func (s steps) tryReserve(key string) (done *transcript.Report, ticket *store.Ticket, err error) {
	t, intent := s.thread, s.flight.intent
	t.mu.Lock()
	defer t.unlock()
	if s.ctx.Err() != nil {
		return nil, nil, errCancelled
	}
	if done, err = t.store.DoneStep(intent, key); done != nil || err != nil {
		return done, nil, err
	}
	if f := s.flight; f.firstStep != nil && f.firstKey == key {
		ticket, f.firstStep = f.firstStep, nil
		return nil, ticket, nil
	}
	err = t.change(func(c *change) (err error) {
		if !c.At.IsFirst(intent.ID) {
			return errCancelled
		}
		ticket, err = c.ReserveStep(s.flight.ticket.Attempt(), intent, key)
		return err
	})
	return nil, ticket, err
}
