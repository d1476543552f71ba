package turn

import (
	"slices"
	"strings"

	"bobbin/shared/transcript"
)

// Draft is a summary in the making. The messages to summarise are written out as
// one text, and each request folds the next piece of it into the draft, so that no
// request needs more than the model's window.
type Draft struct {
	// Through is the watermark that the summary will have.
	Through int64 `json:"through"`
	// Refold puts the old summary at the start of that text, as it is too long to build on.
	Refold bool `json:"refold,omitempty"`
	// Done is how many bytes of the text are in Text.
	Done int    `json:"done,omitempty"`
	Text string `json:"text,omitempty"`
}

// planSummary picks a watermark, or returns nil if a summary would free nothing.
func (d *decision) planSummary() *Draft {
	space, old, recent := d.space(), d.Context.summary(), d.Context.recent()
	draft := &Draft{Text: old.Text()}
	if len(draft.Text) > space.summary() {
		draft.Text, draft.Refold = "", true
	}
	if cut := d.firstKept(); cut > 0 {
		draft.Through = recent[cut-1].ID
	} else if draft.Refold {
		draft.Through = old.Summary.Through
	} else {
		return nil
	}
	return draft
}

// firstKept is the index of the oldest recent message that stays as it is.
func (d *decision) firstKept() int {
	space, recent := d.space(), d.Context.recent()
	kept, size := len(recent), 0
	var images imageLoad
	for at := range slices.Backward(recent) {
		size += messageBytes(recent[at])
		images.add(recent[at])
		if recent[at].Role == transcript.RoleTool {
			continue // A cut here would part a call from its result.
		}
		newest := kept == len(recent)
		switch {
		case newest && recent[at].Role == transcript.RoleUser:
		case images.exceeds(1), !newest && images.exceeds(4):
			return kept
		case newest && d.State.Overflows <= 1 && size <= max(space.tail(), d.roomAfterSummary(at)):
			// The model has not seen the newest results yet, so they stay if they can.
		case !newest && d.State.Overflows == 0 && size <= min(space.tail(), d.roomAfterSummary(at)):
		default:
			return kept
		}
		kept = at
	}
	return kept
}

// roomAfterSummary is the room that is left when the messages before cut are summarised.
func (h Head) roomAfterSummary(cut int) int {
	space := h.space()
	return space.room - space.summary() - len(h.summarise(h.Context.recent()[:cut], "").Prompt)
}

// nextPiece is where the next request's piece of the text ends.
func (d *decision) nextPiece() int {
	draft, space := *d.State.Draft, d.space()
	draft.Text = transcript.Clip(draft.Text, space.summary()) // The window may have shrunk.
	d.State.Draft = &draft
	size := max(space.limit-len(summaryInstructions)-len(draft.Text)-summaryFramingBytes, leastRoom/2)
	return draft.Done + len(transcript.Clip(draft.rest(d.Context), size))
}

func (d *decision) adoptSummary(r Replied) {
	state := &d.State
	text := strings.TrimSpace(transcript.Message{Blocks: r.Reply.Blocks}.Text())
	if text == "" {
		d.halt(Failed, "The thread is too long for the model's context, and the model gave no summary of it when asked. Retry, or choose another model.")
		return
	}
	draft := *state.Draft
	draft.Text, draft.Done = transcript.Clip(text, d.space().summary()), r.Intent.Until
	if state.Draft = &draft; draft.rest(d.Context) != "" {
		return
	}
	summary := d.summarise(draft.covered(d.Context), draft.Text)
	summary.Through = draft.Through
	state.Summary = d.add(transcript.Message{
		Role: transcript.RoleSummary, Blocks: transcript.TextBlocks(draft.Text),
		Summary: &summary, Source: r.Intent.Source, Usage: r.Reply.Usage,
	})
	state.Draft, state.Gauge.Extra = nil, 0
}

// maxOverflows bounds how often one request is made smaller and sent again.
const maxOverflows = 4

func (d *decision) adoptOverflow(r Replied) {
	state, failure := &d.State, *r.Reply.Failure
	bytes := d.Context.Bytes
	if r.Intent.Kind == IntentSummary {
		setup, prompt := SummaryRequest(d.Head, r.Intent)
		bytes = setupBytes(setup) + messageBytes(prompt)
	}
	state.Gauge.overflowed(failure, bytes, d.Window)
	state.Overflows++
	if state.Draft == nil {
		state.Draft = d.planSummary()
	}
	if state.Draft == nil && state.Overflows == 1 {
		state.Overflows++ // Only the newest results are left to summarise.
		state.Draft = d.planSummary()
	}
	if state.Draft == nil || state.Overflows > maxOverflows {
		d.halt(Failed, failure.Message+" Summarising cannot make it fit. Take the message back and shorten it, or choose a larger context or another model.")
	}
}
