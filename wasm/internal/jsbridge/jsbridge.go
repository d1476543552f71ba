//go:build js && wasm

// Package jsbridge carries promises, errors and bytes between Go and JavaScript.
package jsbridge

import (
	"context"
	"syscall/js"

	"bobbin/shared/api"
)

// Host is the object that wasm/embed/runtime.ts hands to the program as it starts.
var Host = js.Global().Get("bobbinHost")

// Each look-up crosses to JavaScript, so what every step needs is kept.
var (
	promises        = js.Global().Get("Promise")
	abortController = js.Global().Get("AbortController")
	byteArray       = js.Global().Get("Uint8Array")
	fulfilled       = js.ValueOf("fulfilled")
)

// Error is an exception from JavaScript.
type Error struct {
	Name    string
	Message string
	// Meaning is the Go error that Name stands for, if an adapter knows one.
	Meaning error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Meaning }

// ToError converts anything that JavaScript threw.
func ToError(thrown js.Value) *Error {
	if thrown.InstanceOf(js.Global().Get("Error")) {
		return &Error{Name: thrown.Get("name").String(), Message: thrown.Get("message").String()}
	}
	return &Error{Message: js.Global().Call("String", thrown).String()}
}

// Await parks the goroutine until the promise settles or ctx ends. A rejection is an *Error.
func Await(ctx context.Context, promise js.Value) (js.Value, error) {
	settled := make(chan js.Value, 1)
	var callback js.Func
	callback = js.FuncOf(func(_ js.Value, args []js.Value) any {
		callback.Release()
		settled <- args[0].Index(0)
		return nil
	})
	promises.Call("allSettled", []any{promise}).Call("then", callback)
	select {
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	case outcome := <-settled:
		if outcome.Get("status").Equal(fulfilled) {
			return outcome.Get("value"), nil
		}
		if err := ctx.Err(); err != nil {
			return js.Undefined(), err
		}
		return js.Undefined(), ToError(outcome.Get("reason"))
	}
}

// Async makes a JavaScript function that runs f on a goroutine, because waiting inside
// a callback kills the runtime. It returns a promise, which rejects with {kind, message}.
func Async(f func(args []js.Value) (any, error)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		pending := promises.Call("withResolvers")
		go func() {
			if result, err := f(args); err != nil {
				pending.Call("reject", map[string]any{"kind": string(api.KindOf(err)), "message": err.Error()})
			} else {
				pending.Call("resolve", result)
			}
		}()
		return pending.Get("promise")
	})
}

// Signal returns an AbortSignal that fires when ctx ends. Call release once it is of no more use.
func Signal(ctx context.Context) (signal js.Value, release func()) {
	controller := abortController.New()
	stop := context.AfterFunc(ctx, func() { controller.Call("abort") })
	return controller.Get("signal"), func() { stop() }
}

// FromBytes copies data into a new Uint8Array.
func FromBytes(data []byte) js.Value {
	array := byteArray.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// ToBytes copies a Uint8Array.
func ToBytes(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// ToStrings copies an array of strings.
func ToStrings(array js.Value) []string {
	texts := make([]string, array.Length())
	for at := range texts {
		texts[at] = array.Index(at).String()
	}
	return texts
}
