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
	// Usage is set only from final counts, so that a broken stream's cost stays unknown.
	Usage   *transcript.Usage
	Clipped bool

	parts []*Part
	// first holds the first part of each type.
	first       map[transcript.BlockType]*Part
	size, calls int
	// started is true once there is something to show or to run.
	started bool
	// after is the id of the request's last message, which seeds the ids that calls lack.
	after  int64
	stream func(Piece)
}

// Part is a block that is still arriving. A parser counts what it puts in the strings.
type Part struct {
	Type transcript.BlockType
	// ID and Name are a call's.
	ID, Name, Opaque string
	// Text is the text, the reasoning or a call's arguments. Draft.Write adds to it.
	Text []byte
}

func newDraft(request Request, stream func(Piece)) *Draft {
	draft := &Draft{stream: stream, first: map[transcript.BlockType]*Part{}}
	if count := len(request.Messages); count > 0 {
		draft.after = request.Messages[count-1].ID
	}
	return draft
}

// Open appends an empty part.
func (d *Draft) Open(kind transcript.BlockType) *Part {
	const partBytes = 128
	part := &Part{Type: kind}
	d.parts = append(d.parts, part)
	if d.Count(partBytes); d.first[kind] == nil {
		d.first[kind] = part
	}
	if kind == transcript.BlockCall {
		d.calls++
		d.started = true
	}
	return part
}

// Only is the one part of a type, for the formats in which a reply has no more.
func (d *Draft) Only(kind transcript.BlockType) *Part {
	if part := d.first[kind]; part != nil {
		return part
	}
	return d.Open(kind)
}

// Newest is the last part if that is of the type, or else a new one.
func (d *Draft) Newest(kind transcript.BlockType) *Part {
	if count := len(d.parts); count > 0 && d.parts[count-1].Type == kind {
		return d.parts[count-1]
	}
	return d.Open(kind)
}

// Write adds to a part's text, and shows what is new.
func (d *Draft) Write(part *Part, text string) {
	if text == "" {
		return
	}
	d.Count(len(text))
	part.Text, d.started = append(part.Text, text...), true
	switch {
	case d.stream == nil || d.check() != nil:
	case part.Type == transcript.BlockCall:
		d.stream(Piece{Arguments: text})
	case part.Type == transcript.BlockReasoning:
		d.stream(Piece{Reasoning: text})
	default:
		d.stream(Piece{Text: text})
	}
}

// Add writes to the Only reasoning and text.
func (d *Draft) Add(reasoning, text string) {
	if reasoning != "" {
		d.Write(d.Only(transcript.BlockReasoning), reasoning)
	}
	if text != "" {
		d.Write(d.Only(transcript.BlockText), text)
	}
}

// AddCall appends a call, with as much of its arguments as has come.
func (d *Draft) AddCall(id, name, arguments string) *Part {
	call := d.Open(transcript.BlockCall)
	call.ID, call.Name = id, name
	d.Count(len(id) + len(name))
	d.Write(call, arguments)
	return call
}

// Seal adds to a part's opaque data.
func (d *Draft) Seal(part *Part, opaque string) {
	// Counting the copy too keeps a signature in endless fragments from taking quadratic time.
	part.Opaque += opaque
	d.Count(len(part.Opaque))
}

// Restart empties the draft for a server that ends with the whole reply. Nothing is shown twice.
func (d *Draft) Restart() {
	if d.started {
		d.stream = nil
	}
	d.parts, d.size, d.calls = nil, 0, 0
	clear(d.first)
}

// Calls is the number of calls so far.
func (d *Draft) Calls() int { return d.calls }

// Count notes bytes that the parser keeps, against the limit of a step.
func (d *Draft) Count(bytes int) { d.size += bytes }

func (d *Draft) check() error {
	switch {
	case d.size > api.MaxStepBytes:
		return errTooLong
	case d.calls > api.MaxCalls:
		return errTooManyCalls
	}
	return nil
}

// prose is what the user has seen of a reply that did not end.
func (d *Draft) prose() []transcript.Block {
	var blocks []transcript.Block
	for _, part := range d.parts {
		if part.Type != transcript.BlockCall && len(part.Text) > 0 {
			blocks = append(blocks, transcript.Block{Type: part.Type, Text: string(part.Text)})
		}
	}
	return blocks
}

func (d *Draft) complete() transcript.Reply {
	var blocks []transcript.Block
	seen, taken := map[transcript.Call]bool{}, map[string]bool{}
	for at, part := range d.parts {
		text := strings.ToValidUTF8(string(part.Text), "\uFFFD")
		if part.Type != transcript.BlockCall {
			if text != "" || part.Opaque != "" {
				blocks = append(blocks, transcript.Block{Type: part.Type, Text: text, Opaque: part.Opaque})
			}
			continue
		}
		call := transcript.Call{ID: part.ID, Name: part.Name, Arguments: text}
		// The same call under the same id is the server repeating itself, and must run once.
		if call.ID != "" && seen[call] {
			continue
		}
		seen[call] = true
		for salt := at; call.ID == "" || len(call.ID) > api.MaxNameBytes || taken[call.ID]; salt += len(d.parts) {
			call.ID = portableID(d.after, salt)
		}
		taken[call.ID] = true
		blocks = append(blocks, transcript.Block{Type: transcript.BlockCall, Call: &call, Opaque: part.Opaque})
	}
	return transcript.Reply{Outcome: transcript.OutcomeOK, Blocks: blocks, Usage: d.Usage, Clipped: d.Clipped}
}

// Tokens keeps a count from a server within what sums and JavaScript can hold.
func Tokens(reported int64) int64 { return min(max(reported, 0), 1<<31) }
