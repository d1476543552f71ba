package engine

import (
	"context"

	"bobbin/shared/internal/broker"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/tools"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func (t *thread) toolEffect(head turn.Head, tool tools.Tool, call transcript.Call, intent store.Intent, sites []string) effect {
	run := broker.ToolCall{Thread: t.id, Tool: tool, Arguments: call.Arguments, Sites: sites, Approval: intent.Approval, Budget: head.ResultBudget()}
	run.Hosts = t.engine.hostOrigins()
	if state := head.State; state.TabMessage != 0 {
		run.Shared = &SharedTab{Tab: state.Tab, Message: state.TabMessage}
	}
	return func(ctx context.Context, f *flight) store.Receipt {
		var report transcript.Report
		if err := t.fence(ctx, f.ticket.Attempt().Epoch); err == nil {
			report = t.engine.broker.Run(ctx, f.ticket, run, steps{ctx: ctx, thread: t, flight: f})
		} else if ctx.Err() != nil {
			return store.Receipt{Outcome: transcript.OutcomeUnsent}
		} else {
			report = transcript.Reportf(transcript.OutcomeError, "Nothing was done, because the tool cannot be reached (%v). Try again.", err)
		}
		if t.engine.ctx.Err() != nil && report.Outcome != transcript.OutcomeOK {
			// Closing the engine cut the call short, so its failure says nothing about the call itself.
			return store.Receipt{Outcome: transcript.OutcomeUnknown}
		}
		return store.Receipt{Outcome: report.Outcome, Report: &report}
	}
}
