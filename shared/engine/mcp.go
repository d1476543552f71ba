package engine

import (
	"context"
	"slices"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/mcp"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func init() {
	handleMCP(api.MCPParse, (*Engine).parseMCP)
	handleMCP(api.MCPRegister, (*Engine).registerMCP)
	handleMCP(api.MCPList, func(e *Engine, _ context.Context, _ api.Empty) (api.MCPServerList, error) {
		return api.MCPServerList{Servers: e.mcp.List()}, nil
	})
	handleMCP(api.MCPUpdate, func(e *Engine, _ context.Context, change api.MCPChange) (api.MCPServer, error) {
		return e.mcp.Update(change)
	})
	handleMCP(api.MCPRefresh, func(e *Engine, ctx context.Context, ref api.MCPRef) (api.MCPServer, error) {
		return e.mcp.Refresh(ctx, ref.Server)
	})
	handleMCP(api.MCPRemove, func(e *Engine, _ context.Context, ref api.MCPRef) (api.Empty, error) {
		return api.Empty{}, e.mcp.Remove(ref.Server)
	})
}

var errNoMCP = api.Errorf(api.Unavailable, "This host reaches no MCP servers.")

func handleMCP[P, R any](method api.Method[P, R], run func(*Engine, context.Context, P) (R, error)) {
	handle(method, func(e *Engine, ctx context.Context, params P) (result R, _ error) {
		if e.mcp == nil {
			return result, errNoMCP
		}
		return run(e, ctx, params)
	})
}

func (e *Engine) openMCP() (err error) {
	if e.ports.MCP != nil {
		e.mcp, err = mcp.Open(e.ports.MCP, e.host, e.ports.Clock, func() { e.events.emit(api.Event{Type: api.EventMCP}) })
	}
	return err
}

func (e *Engine) parseMCP(_ context.Context, params api.MCPConfig) (api.MCPParsed, error) {
	parsed, err := mcp.Parse(params.Config, e.ports.MCP.StartsCommands(), e.mcp.List())
	for at := 0; at < len(parsed.Entries) && err == nil; at++ {
		parsed.Entries[at].Key, err = e.newID()
	}
	if err != nil {
		return parsed, err
	}
	return parsed, e.mcp.Admit(parsed.Entries)
}

func (e *Engine) registerMCP(ctx context.Context, parsed api.MCPParsed) (api.MCPAdded, error) {
	if err := e.mcp.Add(parsed.Entries); err != nil {
		return api.MCPAdded{}, err
	}
	servers := make([]api.MCPServer, len(parsed.Entries))
	var connecting sync.WaitGroup
	for at, entry := range parsed.Entries {
		// It fails only for one that has been removed meanwhile.
		connecting.Go(func() { servers[at], _ = e.mcp.Refresh(ctx, entry.Name) })
	}
	connecting.Wait()
	return api.MCPAdded{Servers: slices.DeleteFunc(servers, func(each api.MCPServer) bool { return each.Name == "" }), Skipped: parsed.Skipped}, nil
}

// mcpTools are those that a thread may call.
func (e *Engine) mcpTools(thread string) mcp.Toolset {
	if e.mcp == nil {
		return nil
	}
	if usable := e.mcp.Usable(false); len(usable) == 0 || !e.isBrowsers(thread) {
		return usable
	}
	return e.mcp.Usable(true)
}

// startMCPCall reserves a call of a server's tool, once the user has allowed it or trusts the tool.
func (c *change) startMCPCall(intent store.Intent, call transcript.Call, files *tools.Files) error {
	t, e := c.thread, c.thread.engine
	request, err := e.mcpTools(t.id).Read(call, files.Budget)
	// A call that was cut off behind the gateway may have been of any tool.
	doubted := slices.ContainsFunc(c.At.State.Doubts, func(doubt string) bool {
		return doubt == request.Alias || doubt == call.Name || doubt == transcript.MCPGateway
	})
	switch {
	case err != nil:
		return c.refuseCall(files, call, err)
	case request.Found != "":
		return c.adoptReport(files, call, turn.Reported{Report: transcript.Report{Outcome: transcript.OutcomeOK, Text: request.Found}})
	case intent.Approval != request.Token() && (request.Use != api.MCPUseTrust || doubted):
		return c.adoptReport(files, call, turn.Reported{Report: request.Question(doubted, !e.isBrowsers(t.id))})
	}
	return c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		report := broker.CallMCP(ctx, f.ticket, e.mcp, request, intent.Inner != 0)
		if report.Outcome == transcript.OutcomeUnsent {
			return store.Receipt{Outcome: report.Outcome}
		}
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	})
}

// trustMCP is the answer "always" to the question of an MCP call.
func (e *Engine) trustMCP(thread string, asked transcript.MCPTrust) error {
	switch {
	case e.mcp == nil:
		return errNoMCP
	case e.isBrowsers(thread):
		return api.Errorf(api.Forbidden, "A paired browser's thread cannot have this host trust a tool. Use `bobbin servers trust`.")
	}
	return e.mcp.Trust(asked)
}
