package modules

import (
	"context"
	_ "embed"
	"encoding/json"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

//go:embed once.js
var onceScript string

// Once gives a fresh instance one event, and returns its reply. A command reads the event and writes
// the reply. A script's last expression is a function from the one to the other, or to a promise of it.
func Once(ctx context.Context, host port.Modules, clock port.Clock, program Program, event []byte, limits Limits) ([]byte, error) {
	if program.Wasm == nil {
		source, err := json.Marshal(program.Script)
		if err != nil {
			return nil, err
		}
		program.Script = "{ const handlerOf = " + onceScript + "handlerOf(" + string(source) + ") }"
	}
	process, err := Start(ctx, host, clock, program, limits)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	switch output, err := process.Run(ctx, event); {
	case err != nil:
		return nil, err
	case program.Wasm != nil:
		return output, nil
	case len(output) == 0:
		return nil, api.Errorf(api.Invalid, "it waits for a promise that nothing will settle")
	case output[0] == '!':
		return nil, process.Explain(string(output[1:]))
	default:
		return output[1:], nil
	}
}
