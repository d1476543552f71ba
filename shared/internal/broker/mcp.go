package broker

import (
	"context"

	"bobbin/shared/internal/mcp"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// CallMCP calls a tool of an MCP server.
func CallMCP(ctx context.Context, ticket *store.Ticket, servers *mcp.Servers, request mcp.Request, inScript bool) transcript.Report {
	if !ticket.Use() {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	return servers.Call(ctx, request, inScript)
}
