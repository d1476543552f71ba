// Package mcpserver offers a paired browser to another agent, as the tools of an MCP server.
// It decides nothing: the switch, the approvals and the record are the browser's.
package mcpserver

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/transcript"
)

const instructions = "These tools work in the user's own browser, where they are signed in, and they see each call in Bobbin's panel. " +
	"Open a page with page_open, then use its refs with page_act. A call may wait for the user's approval. " +
	"A result that starts with `unknown:` may have taken effect: read the page before you repeat it. " +
	"To have Bobbin's own model do a longer job, use task_start."

var readOnly = []string{"page_read", "page_screenshot", "page_log", "web_search", "read"}

// Ask passes one request to the host. After an error, a browser may have acted on it, unless that is a NotSentError.
type Ask func(context.Context, api.AgentRequest) (api.AgentAnswer, error)

// NotSentError says why a request reached no browser.
type NotSentError string

func (n NotSentError) Error() string { return string(n) }

// New makes the server for one agent. When ctx ends, so do the calls that are under way.
func New(ctx context.Context, ask Ask) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "bobbin", Title: "Bobbin", Version: api.Version}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(endingWith(ctx))
	b := &browser{host: ask, turn: make(chan struct{}, 1)}
	for _, spec := range engine.AgentTools() {
		tool := &mcp.Tool{
			Name: spec.Name, Description: spec.Description, InputSchema: json.RawMessage(spec.Schema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: slices.Contains(readOnly, spec.Name)},
		}
		// The browser checks the arguments, as it does a model's.
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return resultOf(b.call(ctx, request)), nil
		})
	}
	addTaskTools(server, b)
	return server
}

// endingWith is needed because the SDK, as it closes, waits for calls and does not cancel them.
func endingWith(life context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(life, cancel)()
			return next(ctx, method, request)
		}
	}
}

func resultOf(answer api.AgentAnswer) *mcp.CallToolResult {
	result := &mcp.CallToolResult{
		IsError: answer.State == api.AgentEnded && answer.Outcome != transcript.OutcomeOK,
		Content: []mcp.Content{&mcp.TextContent{Text: answer.Text}},
	}
	for _, image := range answer.Images {
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	return result
}

func nameOf(request *mcp.CallToolRequest) string {
	switch client := request.ClientInfo(); {
	case client == nil:
		return ""
	case client.Title != "":
		return client.Title
	default:
		return client.Name
	}
}

// progressOf returns a function that tells the client what a call waits for, if it has asked to hear.
func progressOf(ctx context.Context, request *mcp.CallToolRequest) func(text string) {
	token, count := request.Params.GetProgressToken(), 0.0
	return func(text string) {
		if count++; token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: text}) // The result matters, not this.
		}
	}
}
