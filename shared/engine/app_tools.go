package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// Tool is one that the app which embeds the engine offers to every thread.
// Its functions are called from many goroutines, and must return soon after their ctx ends.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments. The engine checks only that they are one JSON object.
	Schema json.RawMessage
	// Run is called once the call is on disk. Its outcome is ok, error, denied or unknown.
	Run func(ctx context.Context, call ToolCall) transcript.Report
	// Recover, which may be nil, says what became of a call that a crash or Close cut off. It must not act,
	// and may be asked more than once. The outcome unsent means that the call had no effect, and has it run.
	Recover func(ctx context.Context, call ToolCall) transcript.Report
}

// ToolCall is a call of a Tool.
type ToolCall struct {
	// ID is no other call's, and is the same in Run, in Recover and after turn.retry.
	ID     string `json:"id"`
	Thread string `json:"thread"`
	// Args is nil in Recover for a script's call whose arguments were too long to keep.
	Args json.RawMessage `json:"args,omitempty"`
}

// declare checks an app's tools, and gives them as a model is offered them.
func declare(own []Tool) (specs []transcript.ToolSpec, _ error) {
	for _, tool := range own {
		spec, err := tools.Declare(tool.Name, tool.Description, tool.Schema, specs)
		if err == nil && tool.Run == nil {
			err = api.Errorf(api.Invalid, "it has nothing to run")
		}
		if err != nil {
			return nil, api.Errorf(api.Invalid, "The tool %.80q cannot be offered: %w.", tool.Name, err)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// appTool is nil if the app has none of that name.
func (e *Engine) appTool(name string) *Tool {
	if at := slices.IndexFunc(e.ports.Tools, func(tool Tool) bool { return tool.Name == name }); at >= 0 {
		return &e.ports.Tools[at]
	}
	return nil
}

// appCall names a call by its place in the thread, as a message's id is never given out twice.
func (t *thread) appCall(intent store.Intent, args json.RawMessage) ToolCall {
	call := ToolCall{ID: fmt.Sprintf("%s.%d.%d", t.id, intent.Reply, intent.Call), Thread: t.id, Args: args}
	if intent.Inner != 0 {
		call.ID += fmt.Sprintf(".%d", intent.Inner)
	}
	return call
}

func (c *change) startAppCall(intent store.Intent, call transcript.Call, files *tools.Files) error {
	args, err := tools.ObjectArguments(call.Arguments)
	if err != nil {
		return c.refuseCall(files, call, err)
	}
	t := c.thread
	tool, made := t.engine.appTool(call.Name), t.appCall(intent, args)
	return c.reserve(intent, func(ctx context.Context, f *flight) store.Receipt {
		return t.appReceipt(ctx, broker.Perform(f.ticket, func() transcript.Report { return tool.Run(ctx, made) }))
	})
}

// appReceipt is none at all for a call that Close cut short, so that the next engine asks the app about it.
func (t *thread) appReceipt(ctx context.Context, report transcript.Report) store.Receipt {
	switch {
	case report.Outcome == transcript.OutcomeOK || ctx.Err() == nil:
	case t.engine.ctx.Err() != nil:
		return store.Receipt{}
	default:
		report = transcript.Reportf(transcript.OutcomeUnknown, "The call was cut short, so it may or may not have taken effect.")
	}
	return store.Receipt{Outcome: report.Outcome, Report: &report}
}

// askApp has the app say what became of an attempt that was cut off, and reports whether that attempt stays open for the answer.
// Asking is no effect, so it does not wait for the transaction.
func (c *change) askApp(attempt store.Attempt) (bool, error) {
	t, e := c.thread, c.thread.engine
	if len(e.ports.Tools) == 0 || !c.At.IsFirst(attempt.Intent) {
		return false, nil
	}
	intent, err := c.FirstIntent()
	if err != nil || intent.Kind != turn.IntentTool {
		return false, err
	}
	head, err := c.head()
	if err != nil {
		return false, err
	}
	call := c.callOf(head, intent)
	if inner := attempt.Call; inner != nil {
		call = transcript.Call{Name: inner.Name, Arguments: inner.Arguments}
	}
	tool := e.appTool(call.Name)
	if tool == nil || tool.Recover == nil {
		return false, nil
	}
	asked := t.appCall(intent, nil)
	if attempt.Call == nil || !attempt.Call.Cut {
		asked.Args, _ = tools.ObjectArguments(call.Arguments) // They were checked before the call.
	}
	if e.ctx.Err() == nil && !e.ports.Paused {
		t.start(&flight{intent: intent, ticket: store.Spent(attempt), asksOnly: true, perform: func(ctx context.Context, _ *flight) store.Receipt {
			report := tool.Recover(ctx, asked)
			if report.Outcome != transcript.OutcomeUnsent {
				report = broker.Checked(report)
			}
			return t.appReceipt(ctx, report)
		}})
	}
	return true, nil
}
