package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ConnectionsTest, (*Engine).testConnection)
	handle(api.ServersFind, (*Engine).findServers)
}

const (
	listTime = 20 * time.Second
	findTime = 3 * time.Second
	// A local server may first have to load the model.
	testTime = 2 * time.Minute
	// testInput is about the size of a test, and testOutput enough to show that the model answers.
	testInput, testOutput = 250, 16
	mostAddresses         = 16
)

// testConnection finds out afresh what the model lacks, since its server may have been updated.
func (e *Engine) testConnection(ctx context.Context, ref api.ModelRef) (api.ModelDetail, error) {
	connection, err := e.checkModel(&ref)
	if err == nil {
		err = e.host.NoteLacks(connection, ref.Model, nil)
	}
	if err != nil {
		return api.ModelDetail{}, err
	}
	defer e.showModels()
	_ = e.describe(ctx, connection, ref.Model) // The request that follows names the cause better.
	err = e.within(ctx, testTime, connection, func(ctx context.Context) error {
		for {
			m, err := e.findModel(ref)
			if err != nil {
				return err
			}
			failure, err := e.testModel(ctx, m)
			if err != nil || failure == nil {
				return err
			}
			if !e.learn(m, failure) {
				return provider.AsError(failure)
			}
		}
	})
	if err != nil {
		return api.ModelDetail{}, err
	}
	return e.detail(ref)
}

// testModel offers a tool too, so that a model that cannot take one is found out now.
func (e *Engine) testModel(ctx context.Context, m *model) (*transcript.Failure, error) {
	settings, err := e.host.Settings()
	if err != nil {
		return nil, err
	}
	charge := e.newCharge(m, testInput, testOutput)
	if charge.Attempt.Name, err = e.newID(); err != nil {
		return nil, err
	}
	// A model can be given a price only once it is set up.
	if charge.Estimate == nil {
		settings.DayLimit = 0
	}
	entry, ticket, err := e.host.ChargeTest(charge, withinLimits(charge, 0, settings.DayLimit))
	if over, refused := errors.AsType[overLimitError](err); refused {
		return nil, api.Errorf(api.Limit, "%w", over)
	} else if err != nil {
		return nil, err
	}
	request := provider.Request{
		Connection: m.connection, Model: m.ID, Traits: m.Traits, Window: m.ContextTokens, MaxOutput: testOutput,
		Setup:    transcript.Setup{System: "This is a test of the connection."},
		Messages: []transcript.Message{{Role: transcript.RoleUser, Blocks: transcript.TextBlocks("Reply with the word OK.")}},
	}
	if !m.Cannot(transcript.FeatureTools) {
		request.Setup.Tools = e.tools[:1]
	}
	reply := e.broker.Ask(ctx, ticket, request, func(provider.Piece) {})
	e.host.Settle(entry, e.price(ctx, m, reply))
	return reply.Failure, nil
}

func (e *Engine) findServers(ctx context.Context, params api.FindParams) (api.ServerList, error) {
	origins, err := localOrigins(params.Addresses)
	if err != nil {
		return api.ServerList{}, err
	}
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, findTime)
	defer cancel()
	servers := make([]api.LocalServer, len(origins))
	var asking sync.WaitGroup
	for i, origin := range origins {
		asking.Go(func() { servers[i], _ = e.broker.Identify(ctx, origin) })
	}
	asking.Wait()
	return api.ServerList{Servers: slices.DeleteFunc(servers, func(server api.LocalServer) bool { return server.BaseURL == "" })}, nil
}

func localOrigins(addresses []string) (origins []string, err error) {
	if len(addresses) > mostAddresses {
		return nil, api.Errorf(api.Limit, "%d addresses were given; the limit is %d.", len(addresses), mostAddresses)
	}
	if len(addresses) == 0 {
		for _, preset := range api.Presets() {
			if preset.Local {
				addresses = append(addresses, preset.BaseURL)
			}
		}
	}
	for _, address := range addresses {
		origin, _, err := provider.SplitURL(address)
		switch {
		case err != nil:
			return nil, err
		case !provider.IsPrivate(origin):
			return nil, api.Errorf(api.Invalid, "%s is not on this machine or its own network. Add it as a connection instead.", origin)
		case !slices.Contains(origins, origin):
			origins = append(origins, origin)
		}
	}
	return origins, nil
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
