//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/shared/transcript"
)

// appTools reads the list that wasm/embed/sdk/tools.ts makes.
func appTools(list js.Value) []engine.Tool {
	tools := make([]engine.Tool, list.Length())
	for at := range tools {
		given := list.Index(at)
		tools[at] = engine.Tool{
			Name: given.Get("name").String(), Description: given.Get("description").String(), Schema: json.RawMessage(given.Get("schema").String()),
			Run: toolFunction(given.Get("run")), Recover: toolFunction(given.Get("recover")),
		}
	}
	return tools
}

func toolFunction(function js.Value) func(context.Context, engine.ToolCall) transcript.Report {
	if !function.Truthy() {
		return nil
	}
	return func(ctx context.Context, call engine.ToolCall) transcript.Report {
		report, err := reportOf(ctx, function, call)
		if err != nil {
			return transcript.Reportf(transcript.OutcomeUnknown, "The app gave no result (%v), so the call may or may not have taken effect.", err)
		}
		return report
	}
}
