package native

import (
	"context"
	"encoding/json"

	"bobbin/companion/internal/lease"
	"bobbin/shared/api"
	"bobbin/shared/engine"
)

type hostMethod func(*Host, context.Context, json.RawMessage) (json.RawMessage, error)

// sandboxMethods are the host's methods that touch no key.
var sandboxMethods = map[string]hostMethod{
	api.SandboxGet.Name: typed(api.SandboxGet, func(h *Host, _ context.Context, _ api.Empty) (api.Sandbox, error) {
		return h.sandboxWith(h.runner.Settings().Read())
	}),
	api.SandboxSet.Name: typed(api.SandboxSet, func(h *Host, _ context.Context, change api.SandboxChange) (api.Sandbox, error) {
		return h.sandboxWith(h.runner.Settings().Change(change))
	}),

	api.RunnerGet.Name:     leased(api.RunnerGet, (*lease.Service).Get),
	api.RunnerOpen.Name:    leased(api.RunnerOpen, (*lease.Service).Open),
	api.RunnerUpdate.Name:  leased(api.RunnerUpdate, (*lease.Service).Update),
	api.RunnerPut.Name:     leased(api.RunnerPut, (*lease.Service).Put),
	api.RunnerStart.Name:   leased(api.RunnerStart, (*lease.Service).Start),
	api.RunnerPoll.Name:    leased(api.RunnerPoll, (*lease.Service).Poll),
	api.RunnerWrite.Name:   leased(api.RunnerWrite, (*lease.Service).Write),
	api.RunnerStop.Name:    leased(api.RunnerStop, (*lease.Service).Stop),
	api.RunnerChanges.Name: leased(api.RunnerChanges, (*lease.Service).Changes),
	api.RunnerRead.Name:    leased(api.RunnerRead, (*lease.Service).Read),
	api.RunnerForward.Name: leased(api.RunnerForward, (*lease.Service).Forward),
	api.RunnerClose.Name:   leased(api.RunnerClose, (*lease.Service).Close),
}

func leased[P, R any](method api.Method[P, R], run func(*lease.Service, context.Context, P) (R, error)) hostMethod {
	return typed(method, func(h *Host, ctx context.Context, params P) (R, error) { return run(h.leases, ctx, params) })
}

func typed[P, R any](method api.Method[P, R], run func(*Host, context.Context, P) (R, error)) hostMethod {
	return func(h *Host, ctx context.Context, encoded json.RawMessage) (json.RawMessage, error) {
		params, err := engine.DecodeParams(method, encoded)
		if err != nil {
			return nil, err
		}
		result, err := run(h, ctx, params)
		if err != nil {
			return nil, api.AsError(err)
		}
		return json.Marshal(result)
	}
}

func (h *Host) sandboxWith(settings api.SandboxSettings, err error) (api.Sandbox, error) {
	return api.Sandbox{SandboxSettings: settings, Missing: h.runner.NoSandbox()}, err
}

// forgetting has a thread's copies and temporary files deleted with the thread.
func (h *Host) forgetting(listener func(api.Event)) func(api.Event) {
	return func(event api.Event) {
		if event.Type == api.EventDeleted {
			h.runner.Forget(event.Thread)
		}
		if listener != nil {
			listener(event)
		}
	}
}
