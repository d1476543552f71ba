package engine

import (
	"context"
	"encoding/json"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
)

type handler func(ctx context.Context, e *Engine, params json.RawMessage) (any, error)

// handlers has a function for each method of the table that the core answers.
// Each file that implements methods adds its own.
var handlers = map[string]handler{}

func handle[P, R any](method api.Method[P, R], run func(*Engine, context.Context, P) (R, error)) {
	handlers[method.Name] = func(ctx context.Context, e *Engine, encoded json.RawMessage) (any, error) {
		params, err := DecodeParams(method, encoded)
		if err != nil {
			return nil, err
		}
		return run(e, ctx, params)
	}
}

// DecodeParams reads params as the engine does, for a method that a host answers.
func DecodeParams[P, R any](method api.Method[P, R], encoded json.RawMessage) (params P, err error) {
	err = decodeParams(method.Name, encoded, &params)
	return params, err
}

func decodeParams(method string, encoded json.RawMessage, params any) error {
	if err := strictjson.Decode(encoded, params); err != nil {
		return api.Errorf(api.KindOf(err), "Bad params for %s: %w.", method, err)
	}
	return nil
}

// Call runs one method of API v1. Its error is always an *api.Error.
func (e *Engine) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	run, known := handlers[method]
	if !known {
		if spec, listed := api.Lookup(method); listed && spec.Host {
			return nil, api.Errorf(api.Unavailable, "This host does not answer %s.", method)
		}
		return nil, api.Errorf(api.NotFound, "There is no method %.80q in API v1. docs/api.md lists them.", method)
	}
	if !e.enter() {
		return nil, errClosed
	}
	defer e.busy.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()
	if stamp := api.StampOf(ctx); stamp != "" {
		ended := make(chan struct{})
		defer close(ended)
		if err := e.stamps.Admit(ctx, e.events.stream, stamp, cancel, ended); err != nil {
			return nil, err
		}
	}

	var encoded json.RawMessage
	err := survive(func() error {
		result, err := e.route(method, params, run)(ctx, e, params)
		if err == nil {
			encoded, err = json.Marshal(result)
		}
		return err
	})
	if err != nil {
		return nil, api.AsError(err)
	}
	return encoded, nil
}

var errClosed = api.Errorf(api.Unavailable, "The engine is closing. Try again once it has restarted.")

// survive turns a panic into an error, so that one fault does not end every thread.
func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = api.Errorf(api.Internal, "Bobbin hit a fault of its own: %v.", cause)
		}
	}()
	return work()
}

func checkName(field, value string) error {
	switch {
	case value == "":
		return api.Errorf(api.Invalid, "The %s is empty.", field)
	case len(value) > api.MaxNameBytes:
		return api.Errorf(api.Limit, "The %s is longer than %d bytes.", field, api.MaxNameBytes)
	}
	return nil
}

// pageSize gives a limit its default and its cap.
func pageSize(limit, usual, most int) (int, error) {
	switch {
	case limit < 0:
		return 0, api.Errorf(api.Invalid, "The limit is %d; it cannot be negative.", limit)
	case limit == 0:
		return usual, nil
	}
	return min(limit, most), nil
}
