package port

import (
	"context"
	"encoding/json"
)

// MCP reaches MCP servers. The host holds each one's configuration and tokens under a key, and blanks them in all that it returns.
type MCP interface {
	// StartsCommands reports whether it has the stdio transport.
	StartsCommands() bool
	// Open connects to a server. Cancelling ctx ends Open promptly, and not the session that it has returned.
	Open(ctx context.Context, key string) (MCPSession, error)
	// Forget deletes what the host holds under a key.
	Forget(key string) error
}

// MCPSession is safe for concurrent use.
type MCPSession interface {
	// Request sends tools/list or tools/call, and never again once the server may have acted on it.
	// Cancelling ctx ends it promptly, and tells the server.
	Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	Close()
}

// MCPFault says what is known of a request that gave no result. With any other error, the server could not be reached or went away.
type MCPFault string

// The faults.
const (
	// MCPLocked and the next two mean that the server did nothing.
	MCPLocked       MCPFault = "locked"
	MCPUnauthorized MCPFault = "unauthorized"
	MCPRefused      MCPFault = "refused"
	// MCPAnswered is an error that the server gave as its answer.
	MCPAnswered  MCPFault = "answered"
	MCPOversized MCPFault = "oversized"
	MCPMalformed MCPFault = "malformed"
)

// MCPError is an error of the MCP port.
type MCPError struct {
	Fault  MCPFault
	Detail string
}

func (e *MCPError) Error() string { return e.Detail }
