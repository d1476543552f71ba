//go:build js && wasm

// Package workers is the Modules port over the object that wasm/embed/modules.ts makes.
package workers

import (
	"context"
	"errors"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/wasm/internal/jsbridge"
)

type modules struct{ host js.Value }

// New wraps the result of modulesHost.
func New(host js.Value) engine.Modules { return modules{host} }

func (modules) RunsScripts() bool { return true }

func (m modules) Start(ctx context.Context, module engine.Module) (engine.Instance, error) {
	order := map[string]any{"script": module.Script, "heapBytes": module.HeapBytes, "stackBytes": module.StackBytes}
	if module.Wasm != nil {
		order = map[string]any{"digest": module.Digest, "wasm": jsbridge.FromBytes(module.Wasm)}
	}
	write := js.FuncOf(func(_ js.Value, args []js.Value) any {
		_, _ = module.Stdout.Write(jsbridge.ToBytes(args[0]))
		_, _ = module.Stderr.Write(jsbridge.ToBytes(args[1]))
		return nil
	})
	started := instance{worker: m.host.Call("start", order, write), write: write}
	if _, err := jsbridge.Await(ctx, started.worker.Get("ready")); err != nil {
		started.Close()
		return nil, err
	}
	return started, nil
}

type instance struct {
	worker js.Value
	write  js.Func
}

func (i instance) Run(ctx context.Context, input []byte) (int, error) {
	code, err := jsbridge.Await(ctx, i.worker.Call("run", jsbridge.FromBytes(input)))
	if err == nil {
		return code.Int(), nil
	}
	i.worker.Call("close")
	if thrown, is := errors.AsType[*jsbridge.Error](err); is && thrown.Name == "RangeError" {
		return 0, engine.ErrStackOverflow
	}
	return 0, err
}

func (i instance) Close() {
	i.worker.Call("close")
	i.write.Release()
}
