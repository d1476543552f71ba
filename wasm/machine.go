//go:build js && wasm

package main

import (
	"syscall/js"

	"bobbin/internal/linux"
	"bobbin/wasm/internal/jsbridge"
)

// machine is the worker that wasm/embed/linux.ts starts.
type machine struct {
	worker  js.Value
	receive js.Func
}

func machineStarter(start js.Value) linux.Start {
	return func(receive func([]byte)) linux.Machine {
		callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
			receive(jsbridge.ToBytes(args[0]))
			return nil
		})
		return machine{worker: start.Invoke(callback), receive: callback}
	}
}

func (m machine) Send(packet []byte) { m.worker.Call("send", jsbridge.FromBytes(packet)) }

func (m machine) Close() {
	m.worker.Call("close")
	m.receive.Release()
}
