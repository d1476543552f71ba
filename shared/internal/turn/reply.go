package turn

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/transcript"
)

// Replied is the receipt of a model request, or of a request for a summary.
type Replied struct {
	Attempt string
	Intent  Intent
	Reply   transcript.Reply
	// ResendUnknown is the user's setting.
	ResendUnknown bool
}

func (r Replied) apply(d *decision) error {
	d.out.Close = CloseFirst
	summary := r.Intent.Kind == IntentSummary
	switch {
	case r.Reply.Outcome != transcript.OutcomeOK:
		if !summary {
			d.addPartial(r.Reply.Blocks, r.Intent.Source)
		}
		if d.adoptFailure(r); d.State.Status != Running {
			d.State.Cause = r.Reply.Failure.Kind
		}
	case summary:
		d.State.Waits = 0
		d.adoptSummary(r)
	default:
		d.State.Waits, d.State.Overflows = 0, 0
		d.adoptReply(r)
	}
	return nil
}

func (d *decision) adoptReply(r Replied) {
	state := &d.State
	if usage := r.Reply.Usage; usage != nil && *r.Intent.Source == d.Source {
		state.Gauge.measure(usage.Input, d.Context.Bytes)
	}
	message := transcript.Message{
		Role: transcript.RoleAssistant, Blocks: r.Reply.Blocks,
		Source: r.Intent.Source, Usage: r.Reply.Usage, Clipped: r.Reply.Clipped,
	}
	calls := len(message.Calls())
	switch {
	case calls > 0:
		state.Reply, state.Calls, state.Answered, state.Issued = d.add(message), calls, 0, 0
		for message.Clipped && state.Answered < state.Calls {
			d.addResult(transcript.Reportf(transcript.OutcomeError,
				"Not run: the reply reached the model's output limit, so the call may be incomplete. Do the work in smaller calls."))
		}
		if message.Clipped {
			d.noteClipped()
		}
	case isCallAsText(message.Text(), d.Context.Setup.Tools):
		d.add(message)
		d.askForProperCall()
	case strings.TrimSpace(message.Text()) != "":
		d.add(message)
		d.finish()
	case !message.Clipped && d.Context.endsWith(transcript.RoleTool):
		// Some models have nothing to add once their calls are done.
		d.finish()
	default:
		d.addPartial(r.Reply.Blocks, r.Intent.Source)
		reason := "The model sent an empty reply. Retry, or choose another model."
		if message.Clipped {
			reason = "The model reached its output limit before it answered. Retry, or give it a larger context."
		}
		d.halt(Failed, reason)
	}
}

// noteClipped pauses a model that keeps overrunning its output limit, as for any repeated failure.
func (d *decision) noteClipped() {
	if d.countRepeat(transcript.Call{}, transcript.Report{Outcome: transcript.OutcomeError}) >= pauseAtRepeats {
		d.halt(Stopped, "Paused: the model's calls keep being cut off by its output limit. Ask for less at a time, or choose another model.")
	}
}

func (d *decision) finish() {
	state := &d.State
	// The turn lasts for as long as a pack may ask for more of it.
	if state.Owed, state.Repeats, state.Packs.Due = false, nil, d.Listeners; len(d.Listeners) == 0 {
		state.First, state.Request = 0, 0
	}
	state.Reply, state.Calls, state.Answered, state.Issued = 0, 0, 0, 0
}

// addPartial keeps what the user has already seen of a reply that did not end.
func (d *decision) addPartial(blocks []transcript.Block, source *transcript.Source) {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(block transcript.Block) bool {
		return block.Call != nil || strings.TrimSpace(block.Text) == ""
	})
	if len(blocks) > 0 {
		d.add(transcript.Message{Role: transcript.RoleAssistant, Blocks: blocks, Source: source, Partial: true})
	}
}

// A provider that asks for a longer wait than this is not waited for.
const longestWaitMillis = 5 * 60 * 1000

func (d *decision) adoptFailure(r Replied) {
	failure, canWait := *r.Reply.Failure, d.State.Waits < d.Limits.Waits
	switch {
	case r.Reply.Outcome == transcript.OutcomeUnknown && r.ResendUnknown && canWait:
		d.wait(failure)
	case r.Reply.Outcome == transcript.OutcomeUnknown:
		d.halt(Interrupted, failure.Message)
		d.State.Unknown = &Unknown{Attempt: r.Attempt}
	case failure.Kind == transcript.FailureOverflow:
		d.adoptOverflow(r)
	case failure.Kind == transcript.FailureSpend:
		d.halt(Stopped, failure.Message)
	case failure.Kind != transcript.FailureRefused:
		d.halt(Failed, failure.Message)
	case failure.RetryAfter > longestWaitMillis:
		d.halt(Failed, fmt.Sprintf("%s It asks for a wait of %d minutes; retry then.", failure.Message, (failure.RetryAfter+59_999)/60_000))
	case canWait:
		d.wait(failure)
	default:
		d.halt(Failed, fmt.Sprintf("%s It still refused after %d waits.", failure.Message, d.State.Waits))
	}
}

func (d *decision) wait(failure transcript.Failure) {
	delay := failure.RetryAfter
	if delay <= 0 {
		delay = 1000 << d.State.Waits
	}
	d.State.Waits++
	d.first.NotBefore, d.first.Reason = d.Now+delay, failure.Message
}

// requestModel proposes the request that is due, or first a summary that makes room for it.
func (d *decision) requestModel() {
	// Each call of the reply will need a revision, whatever else happens.
	if d.Room < 2*int64(d.Limits.Calls) {
		d.halt(Failed, "This thread has reached its limit of revisions. Start a new thread; this one can still be read and exported.")
		return
	}
	if !sameSetup(d.Context.Setup, d.Setup) {
		d.State.Setup = d.add(transcript.Message{Role: transcript.RoleSetup, Setup: &d.Setup})
	}
	d.tellNotes()
	d.tellGrants()
	d.tellReports()
	d.State.Gauge.calibrateFor(d.Source, d.Window)
	if d.State.Draft == nil && (d.Context.Bytes > d.space().limit || d.Context.images.exceeds(1)) {
		d.State.Draft = d.planSummary()
	}
	intent := Intent{Kind: IntentModel, Source: &d.Source, Window: d.Window}
	if d.State.Draft != nil {
		intent.Kind, intent.Until = IntentSummary, d.nextPiece()
	}
	d.intend(intent)
}

func sameSetup(a, b transcript.Setup) bool {
	return a.System == b.System && slices.Equal(a.Tools, b.Tools)
}
