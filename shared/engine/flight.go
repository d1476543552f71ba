package engine

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// effect performs an attempt. It runs without the thread's lock. An empty receipt leaves the attempt open.
type effect func(ctx context.Context, f *flight) store.Receipt

// flight is an attempt whose effect is under way.
type flight struct {
	intent  store.Intent
	ticket  *store.Ticket
	perform effect
	cancel  context.CancelFunc
	done    chan struct{}
	// firstStep is the step that was reserved with a tool call, until the call takes it.
	firstStep *store.Ticket
	firstKey  string
	// script is set for a script's own attempt, which outlives its intent.
	script *scriptRun
	// asksOnly means that the effect was an earlier engine's, and that this one asks what became of it.
	asksOnly bool

	// entry is a model request's place in the ledger. Only the effect touches the other three.
	entry      *store.Entry
	settlement store.Settlement
	meter      meter
	published  int64

	// The thread's lock guards what the model has streamed so far.
	text, reasoning strings.Builder
	deltas          int64
}

func (t *thread) flightOf(intent int64) *flight {
	for _, flight := range t.flights {
		if flight.intent.ID == intent {
			return flight
		}
	}
	return nil
}

// start performs a durable attempt, once the cancelled ones before it have returned.
func (t *thread) start(f *flight) {
	ctx, cancel := context.WithCancel(t.engine.ctx)
	f.cancel, f.done = cancel, make(chan struct{})
	earlier := slices.Collect(maps.Values(t.flights))
	if t.flights == nil {
		t.flights = map[int64]*flight{}
	}
	t.flights[f.ticket.Attempt().ID] = f
	t.engine.busy.Go(func() {
		defer cancel()
		growStack()
		for _, other := range earlier {
			if other.script == nil {
				<-other.done
			}
		}
		// An effect that panics leaves the outcome unknown.
		receipt := store.Receipt{Outcome: transcript.OutcomeUnsent}
		if ctx.Err() == nil || f.asksOnly {
			receipt.Outcome = transcript.OutcomeUnknown
			_ = survive(func() error {
				receipt = f.perform(ctx, f)
				return nil
			})
		}
		if f.entry != nil && settlesLater(receipt) {
			t.engine.host.SettleLater(f.entry, f.settlement)
		} else {
			t.engine.settleCharge(f)
		}
		close(f.done)
		t.land(ctx, f, receipt)
	})
}

// growStack makes room for a step at once. A stack that doubles as it fills is copied each time, which is slow in wasm.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}

func (t *thread) land(ctx context.Context, f *flight, receipt store.Receipt) {
	t.mu.Lock()
	defer t.unlock()
	delete(t.flights, f.ticket.Attempt().ID)
	// A cost waits for a later flush only in the receipt of a thread's newest request.
	if t.gone || ctx.Err() != nil {
		t.engine.host.StoreHeld()
	}
	if t.gone {
		return
	}
	if f.firstStep != nil {
		t.hold(f.firstStep.Attempt(), store.Receipt{Outcome: transcript.OutcomeUnsent})
	}
	if receipt.Outcome != "" {
		t.hold(f.ticket.Attempt(), receipt)
	}
	// A failure is published as the thread's problem, and the receipt stays held.
	if t.change(nil) != nil {
		t.engine.host.StoreHeld()
	}
}

// streamed is what the user has seen of the reply.
func (f *flight) streamed() []transcript.Block {
	return []transcript.Block{
		{Type: transcript.BlockReasoning, Text: f.reasoning.String()},
		{Type: transcript.BlockText, Text: f.text.String()},
	}
}

// fence has the App end the work of every older epoch of the thread.
func (t *thread) fence(ctx context.Context, epoch int64) error {
	t.mu.Lock()
	fenced := t.fenced
	t.mu.Unlock()
	if fenced >= epoch {
		return nil
	}
	ctx, cancel := port.WithTimeout(ctx, t.engine.ports.Clock, 2*api.MaxPageSeconds*time.Second)
	defer cancel()
	if err := t.engine.ports.App.Fence(ctx, t.id, epoch); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fenced = max(t.fenced, epoch)
	return nil
}

// fenceSoon ends a dead owner's work now, without waiting for the thread's next tool call.
func (t *thread) fenceSoon(epoch int64) {
	if t.engine.ports.App != nil {
		// Should it fail, the next tool call fences again before it acts.
		t.engine.busy.Go(func() { _ = t.fence(t.engine.ctx, epoch) })
	}
}
