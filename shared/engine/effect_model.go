package engine

import (
	"context"
	"errors"
	"reflect"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// startRequest reserves a model request, unless a limit on spend forbids it.
func (c *change) startRequest(intent store.Intent) error {
	head, err := c.head()
	if err != nil {
		return err
	}
	m := c.model
	if source := intent.Source; *source != m.source() {
		if m, err = c.thread.engine.findModel(api.ModelRef{Connection: source.Connection, Model: source.Model}); err != nil {
			return err
		}
	}
	refuse := func(reply transcript.Reply) error {
		return c.observe(turn.Replied{Intent: intent.Intent, Reply: reply})
	}
	if m.connection.Kind == "" {
		return refuse(broker.Rejected(store.NoSuchConnection(m.connection.ID).Error()))
	}
	entry, err := c.charge(m, min(head.Tokens(), intent.Window))
	if over, is := errors.AsType[overLimitError](err); is {
		return refuse(transcript.Reply{Outcome: transcript.OutcomeError, Failure: &transcript.Failure{Kind: transcript.FailureSpend, Message: over.Error()}})
	} else if err != nil {
		return err
	}
	request := provider.Request{Connection: m.connection, Model: m.ID, Traits: m.Traits, Effort: c.At.Info.Effort, Window: intent.Window}
	return c.reserveCharged(intent, entry, c.thread.modelEffect(m, request, head))
}

func (t *thread) modelEffect(m *model, request provider.Request, head turn.Head) effect {
	return func(ctx context.Context, f *flight) store.Receipt {
		e := t.engine
		reply := t.ask(ctx, f, request, head)
		f.settlement = e.price(ctx, m, reply)
		switch {
		case reply.Outcome == transcript.OutcomeUnknown && e.ctx.Err() != nil:
			reply.Failure = cutOffReply().Failure
		case e.learn(m, reply.Failure):
			// The turn asks again at once, as a new attempt, without what the model lacks.
			reply.Failure.Kind, reply.Failure.RetryAfter = transcript.FailureRefused, 1
		}
		return store.Receipt{Outcome: reply.Outcome, Reply: &reply}
	}
}

func (t *thread) ask(ctx context.Context, f *flight, request provider.Request, head turn.Head) transcript.Reply {
	if f.intent.Kind == turn.IntentSummary {
		setup, prompt := turn.SummaryRequest(head, f.intent.Intent)
		request.Setup, request.Messages, request.Effort = setup, []transcript.Message{prompt}, ""
		return t.engine.broker.Ask(ctx, f.ticket, request, func(provider.Piece) {})
	}
	request.Cache = t.encodings.cacheFor(request, head.Context.Prefix)
	request.Thread, request.Setup, request.Messages = t.id, head.Context.Setup, head.Context.Messages
	reply := t.engine.broker.Ask(ctx, f.ticket, request, func(piece provider.Piece) { t.stream(ctx, f, piece) })
	if reply.Usage != nil {
		reply.Usage.Millis = f.meter.millis()
	}
	return reply
}

// encodings keeps each message as the wire format wrote it, so that a step never
// encodes the whole history. Only the effect under way touches it.
type encodings struct {
	// target is the request without its content.
	target   provider.Request
	prefix   int64
	messages map[int64][]byte
}

func (c *encodings) cacheFor(target provider.Request, prefix int64) map[int64][]byte {
	if c.messages == nil || c.prefix != prefix || !reflect.DeepEqual(c.target, target) {
		*c = encodings{target: target, prefix: prefix, messages: map[int64][]byte{}}
	}
	return c.messages
}

// rateMillis is how often the rate is published while only a tool call streams.
const rateMillis = 500

func (t *thread) stream(ctx context.Context, f *flight, piece provider.Piece) {
	now := t.engine.now()
	f.meter.add(piece, now)
	if piece.Text == "" && piece.Reasoning == "" && now < max(f.published, f.meter.first)+rateMillis {
		return
	}
	f.published = now
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	f.text.WriteString(piece.Text)
	f.reasoning.WriteString(piece.Reasoning)
	delta := api.Delta{Attempt: f.ticket.Attempt().Name, Index: f.deltas, Text: piece.Text, Reasoning: piece.Reasoning, Rate: f.meter.rate()}
	f.deltas++
	t.engine.events.emit(api.Event{Thread: t.id, Type: api.EventDelta, Delta: &delta})
}
