package engine

import (
	"context"
	"strconv"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func (t *thread) toolEffect(head turn.Head, tool tools.Tool, call transcript.Call, intent store.Intent) effect {
	run := broker.ToolCall{Thread: t.id, Tool: tool, Arguments: call.Arguments, Approval: intent.Approval, Budget: head.ResultBudget()}
	if state := head.State; state.TabMessage != 0 {
		run.Shared = &SharedTab{Tab: state.Tab, Message: state.TabMessage}
	}
	return func(ctx context.Context, f *flight) store.Receipt {
		var report transcript.Report
		if err := t.fence(ctx, f.ticket.Attempt().Epoch); err == nil {
			report = t.engine.broker.Run(ctx, f.ticket, run, steps{ctx: ctx, thread: t, flight: f})
		} else if ctx.Err() != nil {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		} else {
			report = transcript.Reportf(transcript.OutcomeError, "Nothing was done, because the tool cannot be reached (%v). Try again.", err)
		}
		if t.engine.ctx.Err() != nil && report.Outcome != transcript.OutcomeOK {
			// Closing the engine cut the call short, so its failure says nothing about the call itself.
			return store.Receipt{Outcome: transcript.OutcomeUnknown}
		}
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	}
}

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

func (s steps) Settle(attempt store.Attempt, report transcript.Report) {
	s.thread.mu.Lock()
	defer s.thread.mu.Unlock()
	s.thread.hold(attempt, store.Receipt{Outcome: report.Outcome, Report: &report})
}

// Reserve waits out a full disk: the call goes on once there is room.
func (s steps) Reserve(key string) (*transcript.Report, *store.Ticket, error) {
	for {
		done, ticket, err := s.tryReserve(key)
		if api.KindOf(err) != api.Unavailable {
			return done, ticket, err
		}
		due := make(chan struct{})
		stop := s.thread.engine.ports.Clock.AfterFunc(time.Second, func() { close(due) })
		select {
		case <-due:
		case <-s.ctx.Done():
			stop()
		}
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
