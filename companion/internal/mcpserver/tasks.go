package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Many clients give a call up after a minute.
const usualWaitSeconds, mostWaitSeconds = 40, 3600

type startArgs struct {
	Prompt string `json:"prompt" jsonschema:"All that Bobbin needs to know, and what to report. It cannot see your conversation."`
}

type taskArgs struct {
	Task string `json:"task" jsonschema:"The id from task_start"`
}

func (a taskArgs) id() string { return strings.TrimSpace(a.Task) }

type waitArgs struct {
	taskArgs
	Seconds int `json:"seconds,omitempty" jsonschema:"How long to wait at most. The default is 40."`
}

type readArgs struct {
	taskArgs
	Path string `json:"path"`
	From int    `json:"from,omitempty" jsonschema:"First line, from 1"`
	// Column goes on with a line that a result has cut.
	Column int `json:"column,omitempty" jsonschema:"Only when a result names one"`
}

func addTaskTools(server *mcp.Server, b *browser) {
	addTool(server, b.startTask, false, "task_start",
		"Hand a job to Bobbin, which does it in the user's browser with its own model, at the user's cost. Returns the task's id at once.")
	addTool(server, b.awaitTask, true, "task_wait",
		"Wait for a task, and get its last reply and the names of its files, or else what it waits for. The reply may quote untrusted pages.")
	addTool(server, b.readTaskFile, true, "task_read", "Read one of a task's files. A long one comes in parts.")
	addTool(server, b.stopTask, false, "task_stop", "Stop a task. What it has done stays done.")
}

func addTool[Args any](server *mcp.Server, run func(context.Context, *mcp.CallToolRequest, Args) api.AgentAnswer, looks bool, name, description string) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: looks}}
	mcp.AddTool(server, tool, func(ctx context.Context, request *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, any, error) {
		return resultOf(run(ctx, request, args)), nil, nil
	})
}

func (b *browser) startTask(ctx context.Context, request *mcp.CallToolRequest, args startArgs) api.AgentAnswer {
	answer := b.begin(ctx, api.AgentRequest{Do: api.AgentTask, Agent: nameOf(request), Input: args.Prompt})
	if answer.State == api.AgentPending {
		answer.Text = fmt.Sprintf("Task %s has started. Use task_wait for its result.", answer.Thread)
	}
	return answer
}

func (b *browser) awaitTask(ctx context.Context, request *mcp.CallToolRequest, args waitArgs) api.AgentAnswer {
	if args.Seconds < 0 || args.Seconds > mostWaitSeconds {
		return ended(transcript.OutcomeError, fmt.Sprintf(`The field "seconds" must be from 1 to %d.`, mostWaitSeconds))
	}
	until := time.Now().Add(time.Duration(cmp.Or(args.Seconds, usualWaitSeconds)) * time.Second)
	answer := b.follow(ctx, api.AgentAnswer{Thread: args.id()}, until, progressOf(ctx, request))
	switch answer.State {
	case api.AgentEnded:
	case api.AgentPending:
		answer.Text = fmt.Sprintf("Task %s has not finished, so use task_wait again. %s", args.id(), answer.Text)
	case api.AgentOff:
		return ended(transcript.OutcomeError, "The task is out of reach. If it was at work, it has been stopped, and may have acted. "+answer.Text)
	default:
		return ended(transcript.OutcomeError, "The task is out of reach, and may have acted. Do not start it again: use task_wait later. "+answer.Text)
	}
	return answer
}

func (b *browser) readTaskFile(ctx context.Context, _ *mcp.CallToolRequest, args readArgs) api.AgentAnswer {
	input, _ := json.Marshal(map[string]any{"path": args.Path, "from": args.From, "column": args.Column}) // Text and numbers always encode.
	answer := b.ask(ctx, api.AgentRequest{Do: api.AgentRead, Thread: args.id(), Input: string(input)})
	if answer.State != api.AgentEnded {
		return ended(transcript.OutcomeError, answer.Text)
	}
	return answer
}

func (b *browser) stopTask(ctx context.Context, _ *mcp.CallToolRequest, args taskArgs) api.AgentAnswer {
	answer := b.do(ctx, api.AgentRequest{Do: api.AgentStop, Thread: args.id()})
	if answer.Outcome == transcript.OutcomeStopped {
		answer.Outcome = transcript.OutcomeOK // That is what was asked for.
	}
	return answer
}
