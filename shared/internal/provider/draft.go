package provider

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var errTooManyCalls = fmt.Errorf("it has more than %d tool calls", api.MaxCalls)

// Draft is a reply that is still arriving.
type Draft struct {
	Usage   *transcript.Usage
	Clipped bool
	// Opaque goes with the reasoning block.
	Opaque string

	text, reasoning strings.Builder
	calls           []*DraftCall
	size            int
	// after is the id of the request's last message, which seeds the ids that calls lack.
	after  int64
	stream func(Piece)
}

// DraftCall is a tool call that is still arriving.
type DraftCall struct {
	ID, Name, Opaque string
	Arguments        []byte
}

func newDraft(request Request, stream func(Piece)) *Draft {
	draft := &Draft{stream: stream}
	if count := len(request.Messages); count > 0 {
		draft.after = request.Messages[count-1].ID
	}
	return draft
}

// Add appends text and reasoning, and shows them.
func (d *Draft) Add(piece Piece) {
	if piece == (Piece{}) {
		return
	}
	d.Count(len(piece.Text) + len(piece.Reasoning))
	d.text.WriteString(piece.Text)
	d.reasoning.WriteString(piece.Reasoning)
	if d.stream != nil && d.check() == nil {
		d.stream(piece)
	}
}

// NewCall appends an empty call. The caller counts what it puts there.
func (d *Draft) NewCall() *DraftCall {
	call := &DraftCall{}
	d.calls = append(d.calls, call)
	return call
}

// Count notes bytes that the parser keeps, against the limit of a step.
func (d *Draft) Count(bytes int) { d.size += bytes }

func (d *Draft) check() error {
	switch {
	case d.size > api.MaxStepBytes:
		return errTooLong
	case len(d.calls) > api.MaxCalls:
		return errTooManyCalls
	}
	return nil
}

func (d *Draft) started() bool { return d.size > 0 || len(d.calls) > 0 }

func (d *Draft) prose() []transcript.Block {
	var blocks []transcript.Block
	if d.reasoning.Len() > 0 || d.Opaque != "" {
		blocks = append(blocks, transcript.Block{Type: transcript.BlockReasoning, Text: d.reasoning.String(), Opaque: d.Opaque})
	}
	if d.text.Len() > 0 {
		blocks = append(blocks, transcript.Block{Type: transcript.BlockText, Text: d.text.String()})
	}
	return blocks
}

func (d *Draft) complete() transcript.Reply {
	blocks := d.prose()
	seen, taken := map[transcript.Call]bool{}, map[string]bool{}
	for at, draft := range d.calls {
		call := transcript.Call{ID: draft.ID, Name: draft.Name, Arguments: strings.ToValidUTF8(string(draft.Arguments), "\uFFFD")}
		// The same call under the same id is the server repeating itself, and must run once.
		if call.ID != "" && seen[call] {
			continue
		}
		seen[call] = true
		for salt := at; call.ID == "" || len(call.ID) > api.MaxNameBytes || taken[call.ID]; salt += api.MaxCalls {
			call.ID = portableID(d.after, salt)
		}
		taken[call.ID] = true
		blocks = append(blocks, transcript.Block{Type: transcript.BlockCall, Call: &call, Opaque: draft.Opaque})
	}
	return transcript.Reply{Outcome: transcript.OutcomeOK, Blocks: blocks, Usage: d.Usage, Clipped: d.Clipped}
}

// Tokens keeps a count from a server within what sums and JavaScript can hold.
func Tokens(reported int64) int64 { return min(max(reported, 0), 1<<31) }
