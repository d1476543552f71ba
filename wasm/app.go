//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/shared/transcript"
	"bobbin/wasm/internal/jsbridge"
)

// app is the App port over the object that wasm/embed/app.ts makes.
type app struct {
	host  js.Value
	tools []string
}

func (a app) Tools() []string { return a.tools }

func (a app) Call(ctx context.Context, call engine.AppCall) (transcript.Report, error) {
	return reportOf(ctx, a.host.Get("call"), call)
}

// reportOf passes a call to an async function, which answers with the JSON of a report.
func reportOf(ctx context.Context, function js.Value, call any) (transcript.Report, error) {
	var report transcript.Report
	encoded, err := json.Marshal(call)
	if err != nil {
		return report, fmt.Errorf("encode the call: %w", err)
	}
	signal, release := jsbridge.Signal(ctx)
	defer release()
	answer, err := jsbridge.Await(ctx, function.Invoke(jsbridge.FromBytes(encoded), signal))
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal(jsbridge.ToBytes(answer), &report); err != nil {
		return report, fmt.Errorf("decode the tool's report: %w", err)
	}
	return report, nil
}

func (a app) Fence(ctx context.Context, thread string, epoch int64) error {
	_, err := jsbridge.Await(ctx, a.host.Call("fence", thread, epoch))
	return err
}
