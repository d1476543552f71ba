//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/wasm/internal/jsbridge"
)

// servers is the MCP port over an MCPSource of wasm/embed/mcp.ts.
type servers struct{ host js.Value }

func (servers) StartsCommands() bool { return false }

func (s servers) Open(ctx context.Context, key string) (engine.MCPSession, error) {
	opened, err := callMCP(ctx, s.host, "open", key)
	return mcpSession{opened}, err
}

func (s servers) Forget(key string) error {
	_, err := callMCP(context.Background(), s.host, "forget", key)
	return err
}

type mcpSession struct{ host js.Value }

func (s mcpSession) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	answer, err := callMCP(ctx, s.host, "request", method, string(params))
	if err != nil {
		return nil, err
	}
	return json.RawMessage(answer.String()), nil
}

func (s mcpSession) Close() { s.host.Call("close") }

func callMCP(ctx context.Context, on js.Value, method string, args ...any) (js.Value, error) {
	signal, release := jsbridge.Signal(ctx)
	defer release()
	result, err := jsbridge.Await(ctx, on.Call(method, append(args, signal)...))
	if thrown, is := errors.AsType[*jsbridge.Error](err); is {
		if fault, known := strings.CutPrefix(thrown.Name, "MCP "); known {
			err = &engine.MCPError{Fault: engine.MCPFault(fault), Detail: thrown.Message}
		}
	}
	return result, err
}
