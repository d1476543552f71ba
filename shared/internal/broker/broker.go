// Package broker performs effects through the ports. Each needs the ticket of a
// durable attempt, and happens at most once: the broker never retries.
package broker

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// Broker holds the ports that reach the world.
type Broker struct {
	HTTP  port.HTTP
	App   port.App
	Clock port.Clock
}

const noTicket = "Bobbin refused to act without a durable attempt. This is a fault in Bobbin."

// Ask sends one model request, and passes each piece of the reply to stream.
func (b Broker) Ask(ctx context.Context, ticket *store.Ticket, request provider.Request, stream func(provider.Piece)) transcript.Reply {
	wire, err := wires.For(request.Connection.Kind)
	if err != nil {
		return Rejected(err.Error())
	}
	outgoing, err := wire.Encode(request)
	switch {
	case api.KindOf(err) == api.Limit:
		return failed(transcript.FailureOverflow, "The request is over Bobbin's limit for one step.")
	case err != nil:
		return Rejected(err.Error())
	case !ticket.Use():
		return Rejected(noTicket)
	}
	response, err := b.send(ctx, request.Connection, outgoing)
	if err != nil {
		return provider.Unanswered(request.Connection, err)
	}
	defer func() { _ = response.Body.Close() }()
	return wire.Decode(request, response, b.Clock.Now(), stream)
}

// Execute runs one command.
func (Broker) Execute(ctx context.Context, ticket *store.Ticket, runner port.Runner, command port.Command) (port.Exit, error) {
	if !ticket.Use() {
		return port.Exit{}, api.Errorf(api.Internal, noTicket)
	}
	return runner.Run(ctx, command)
}

// Rejected is the reply to a request that could not be made.
func Rejected(message string) transcript.Reply { return failed(transcript.FailureRejected, message) }

func failed(kind transcript.FailureKind, message string) transcript.Reply {
	return transcript.Reply{Outcome: transcript.OutcomeError, Failure: &transcript.Failure{Kind: kind, Message: message}}
}
