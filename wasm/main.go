//go:build js && wasm

// Command wasm is the engine for browsers. The package in wasm/embed loads it.
package main

import (
	"context"
	"encoding/json"
	"syscall/js"

	"bobbin/internal/linux"
	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/wasm/internal/fetch"
	"bobbin/wasm/internal/jsbridge"
	"bobbin/wasm/internal/opfs"
	"bobbin/wasm/internal/workers"
)

// notify lets the host read an event in place, as a step has several.
//
//go:wasmimport host notify
func notify(notification string)

func main() {
	prepareJSON()
	jsbridge.Host.Set("open", jsbridge.Async(open))
	select {}
}

// prepareJSON pays for the first use of JSON before SQLite runs. From then on V8's optimiser
// competes for the cores, and the same work takes four times as long.
func prepareJSON() {
	_, _ = engine.DecodeParams(api.SettingsGet, []byte("{}"))
	api.Event{}.Notification()
}

func open([]js.Value) (any, error) {
	host := jsbridge.Host
	ports := engine.Ports{Disk: opfs.New(host.Get("disk")), HTTP: fetch.New(host.Get("http")), Clock: clock{}}
	ports.Room = func() (int64, error) {
		free, err := jsbridge.Await(context.Background(), host.Call("room"))
		if err != nil {
			return 0, err
		}
		return int64(free.Float()), nil
	}
	if tools := host.Get("app"); tools.Truthy() {
		ports.App = app{tools, jsbridge.ToStrings(tools.Get("tools"))}
	}
	if tools := host.Get("tools"); tools.Truthy() {
		ports.Tools = appTools(tools)
	}
	if start := host.Get("startMachine"); start.Truthy() {
		ports.Runner = linux.New(machineStarter(start), linux.UsualPace)
	}
	if runner := host.Get("modules"); runner.Truthy() {
		ports.Modules = workers.New(runner)
	}
	if chosen := host.Get("folders"); chosen.Truthy() {
		ports.Folders = folders{chosen}
	}
	if reach := host.Get("mcp"); reach.Truthy() {
		ports.MCP = servers{reach}
	}
	opened, err := engine.Open(ports, func(event api.Event) {
		notify(string(event.Notification()))
	})
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"call": jsbridge.Async(func(args []js.Value) (any, error) { return call(opened, args[0].String(), args[1]) }),
		"announceVault": jsbridge.Async(func(args []js.Value) (any, error) {
			opened.AnnounceVault(api.Vault{State: api.VaultState(args[0].String())})
			return nil, nil
		}),
		"close": jsbridge.Async(func([]js.Value) (any, error) { return nil, opened.Close() }),
		"knows": js.FuncOf(func(_ js.Value, args []js.Value) any {
			_, known := api.Lookup(args[0].String())
			return known
		}),
	}, nil
}

func call(caller api.Caller, method string, params js.Value) (any, error) {
	result, err := caller.Call(context.Background(), method, json.RawMessage(jsbridge.ToBytes(params)))
	return jsbridge.FromBytes(result), err
}
