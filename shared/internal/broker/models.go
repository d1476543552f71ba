package broker

import (
	"cmp"
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
	"bobbin/shared/internal/provider/ollama"
	"bobbin/shared/internal/provider/wires"
)

// What follows costs nothing and is safe to repeat, so it needs no attempt.

func (b Broker) server(ctx context.Context, connection api.Connection) provider.Server {
	return provider.Server{Connection: connection, Send: func(request port.HTTPRequest) (port.HTTPResponse, error) {
		return b.send(ctx, connection, request)
	}}
}

// Models lists a server's models that can chat, by id, with what its list says of each.
func (b Broker) Models(ctx context.Context, connection api.Connection) ([]api.Model, error) {
	wire, err := wires.For(connection.Kind)
	if err != nil {
		return nil, err
	}
	models, err := wire.Models(b.server(ctx, connection))
	if err != nil {
		return nil, err
	}
	return provider.TidyModels(models), nil
}

// Describe gives what a server knows of one model beyond its list. Where there is nothing to ask, it sends nothing.
func (b Broker) Describe(ctx context.Context, connection api.Connection, model string) (api.Traits, error) {
	wire, err := wires.For(connection.Kind)
	if err != nil {
		return api.Traits{}, err
	}
	traits, err := wire.Describe(b.server(ctx, connection), model)
	return provider.TidyTraits(traits), err
}

// Pull has Ollama download a model. The reports never set Done: the result says how it ended.
func (b Broker) Pull(ctx context.Context, connection api.Connection, model string, progress func(api.Pull)) error {
	return ollama.Pull(b.server(ctx, connection), model, progress)
}

// Identify says which model server answers at an address, if one does. It sends no key.
func (b Broker) Identify(ctx context.Context, address string) (api.LocalServer, bool) {
	origin, _, err := provider.SplitURL(address)
	if err != nil {
		return api.LocalServer{}, false
	}
	keyless := func(kind api.ConnectionKind, baseURL string) provider.Server {
		connection := api.Connection{Kind: kind, BaseURL: baseURL}
		return provider.Server{Connection: connection, Send: func(request port.HTTPRequest) (port.HTTPResponse, error) {
			request.Secret = nil
			return b.send(ctx, connection, request)
		}}
	}
	// All of them have this list, so an address where nothing listens takes one request.
	chat := keyless(api.KindChat, origin+"/v1")
	models, err := compat.Models(chat)
	if err != nil {
		return api.LocalServer{}, false
	}
	// Some builds of llama.cpp also answer Ollama's list, so they are ruled out first.
	name, _, _ := compat.Local(chat, "")
	if name == "" || name == compat.Ollama {
		if models, err := (ollama.Wire{}).Models(keyless(api.KindOllama, origin)); err == nil {
			return api.LocalServer{Name: compat.Ollama, Kind: api.KindOllama, BaseURL: origin, Models: len(models)}, true
		}
	}
	return api.LocalServer{Name: cmp.Or(name, "Model server"), Kind: api.KindChat, BaseURL: chat.Connection.BaseURL, Models: len(models)}, true
}
