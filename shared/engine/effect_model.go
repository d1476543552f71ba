package engine

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// model is where a thread's next request goes.
type model struct {
	source transcript.Source
	window int64
}

// fallbackWindow stands in while a thread's connection is missing, and so no request can be made.
const fallbackWindow = 128_000

func (e *Engine) modelOf(info store.Info) (*model, error) {
	m := &model{source: transcript.Source{Connection: info.Connection, Model: info.Model}, window: fallbackWindow}
	connection, err := e.host.Connection(info.Connection)
	if err != nil && api.KindOf(err) != api.NotFound {
		return nil, err
	}
	if wire, err := wires.For(connection.Kind); err == nil {
		m.source.Kind, m.window = string(connection.Kind), wire.DefaultWindow()
	}
	if info.ContextTokens > 0 {
		m.window = info.ContextTokens
	}
	return m, nil
}

// encodings keeps each message as the wire format wrote it, so that a step never
// encodes the whole history. Only the effect under way touches it.
type encodings struct {
	connection api.Connection
	model      string
	prefix     int64
	messages   map[int64][]byte
}

func (c *encodings) cacheFor(request provider.Request, prefix int64) map[int64][]byte {
	if c.messages == nil || c.connection != request.Connection || c.model != request.Model || c.prefix != prefix {
		*c = encodings{connection: request.Connection, model: request.Model, prefix: prefix, messages: map[int64][]byte{}}
	}
	return c.messages
}

func (t *thread) modelEffect(head turn.Head, intent store.Intent) effect {
	return func(ctx context.Context, f *flight) store.Receipt {
		reply := t.ask(ctx, f, head, intent)
		if reply.Outcome == transcript.OutcomeUnknown && t.engine.ctx.Err() != nil {
			reply.Failure = cutOffReply().Failure
		}
		return store.Receipt{Outcome: reply.Outcome, Reply: &reply}
	}
}

func (t *thread) ask(ctx context.Context, f *flight, head turn.Head, intent store.Intent) transcript.Reply {
	connection, err := t.engine.host.Connection(intent.Source.Connection)
	if err != nil {
		return broker.Rejected(err.Error())
	}
	request := provider.Request{Connection: connection, Model: intent.Source.Model, Window: intent.Window}
	if intent.Kind == turn.IntentSummary {
		setup, prompt := turn.SummaryRequest(head, intent.Intent)
		request.Setup, request.Messages = setup, []transcript.Message{prompt}
		return t.engine.broker.Ask(ctx, f.ticket, request, func(provider.Piece) {})
	}
	request.Setup, request.Messages = head.Context.Setup, head.Context.Messages
	request.Cache = t.encodings.cacheFor(request, head.Context.Prefix)
	return t.engine.broker.Ask(ctx, f.ticket, request, func(piece provider.Piece) { t.stream(ctx, f, piece) })
}

func (t *thread) stream(ctx context.Context, f *flight, piece provider.Piece) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	f.text.WriteString(piece.Text)
	f.reasoning.WriteString(piece.Reasoning)
	delta := api.Delta{Attempt: f.ticket.Attempt().Name, Index: f.deltas, Text: piece.Text, Reasoning: piece.Reasoning}
	f.deltas++
	t.engine.events.emit(api.Event{Thread: t.id, Type: api.EventDelta, Delta: &delta})
}
