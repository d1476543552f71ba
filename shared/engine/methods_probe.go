package engine

import (
	"context"
	"errors"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ConnectionsTest, (*Engine).testConnection)
	handle(api.ModelsList, (*Engine).models)
}

const (
	listTime = 20 * time.Second
	// A local server may first have to load the model.
	testTime = 2 * time.Minute
	// testTokens is enough to show that the model answers.
	testTokens = 16
)

func (e *Engine) models(ctx context.Context, ref api.ConnectionRef) (api.ModelList, error) {
	connection, err := e.host.Connection(ref.Connection)
	if err != nil {
		return api.ModelList{}, err
	}
	var models []api.Model
	err = e.within(ctx, listTime, connection, func(ctx context.Context) (err error) {
		models, err = e.broker.Models(ctx, connection)
		return err
	})
	return api.ModelList{Models: append([]api.Model{}, models...)}, err
}

// testConnection offers the tools too, so that a model that cannot take them is found out now.
func (e *Engine) testConnection(ctx context.Context, ref api.ModelRef) (api.Empty, error) {
	connection, err := e.checkModel(&ref)
	if err != nil {
		return api.Empty{}, err
	}
	model, err := e.modelOf(store.Info{Connection: ref.Connection, Model: ref.Model})
	if err != nil {
		return api.Empty{}, err
	}
	name, err := e.newID()
	if err != nil {
		return api.Empty{}, err
	}
	ticket, err := e.host.ReserveProbe(name, e.now(), model.source)
	if err != nil {
		return api.Empty{}, err
	}
	request := provider.Request{
		Connection: connection, Model: ref.Model, Window: model.window, MaxOutput: testTokens,
		Setup:    transcript.Setup{System: "This is a test of the connection.", Tools: e.setup.Tools[:1]},
		Messages: []transcript.Message{{Role: transcript.RoleUser, Blocks: transcript.TextBlocks("Reply with the word OK.")}},
	}
	return api.Empty{}, e.within(ctx, testTime, connection, func(ctx context.Context) error {
		reply := e.broker.Ask(ctx, ticket, request, func(provider.Piece) {})
		if err := e.host.SettleProbe(name, reply); err != nil || reply.Failure == nil {
			return err
		}
		return api.Errorf(errorKind(reply.Failure.Kind), "%s", reply.Failure.Message)
	})
}

func errorKind(failure transcript.FailureKind) api.ErrorKind {
	switch failure {
	case transcript.FailureKey:
		return api.Unauthorized
	case transcript.FailureRefused, transcript.FailureUnreachable:
		return api.Unavailable
	default:
		return api.Invalid
	}
}

// within gives a server a limited time to answer a user who is waiting.
func (e *Engine) within(ctx context.Context, limit time.Duration, connection api.Connection, ask func(context.Context) error) error {
	late := api.Errorf(api.Unavailable, "%s did not answer within %d seconds. Check the address, and that the server is running.", connection.BaseURL, int(limit.Seconds()))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer e.ports.Clock.AfterFunc(limit, func() { cancel(late) })()
	err := ask(ctx)
	if err != nil && errors.Is(context.Cause(ctx), late) {
		return late
	}
	return err
}
