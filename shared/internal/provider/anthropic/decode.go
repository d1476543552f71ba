package anthropic

import (
	"cmp"
	"encoding/json"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

// event is any event of a stream, or a whole message.
type event struct {
	ending
	Type    string                 `json:"type"`
	Index   int                    `json:"index"`
	Message struct{ Usage *usage } `json:"message"`
	Block   block                  `json:"content_block"`
	Content []block                `json:"content"`
	Delta   struct {
		ending
		Text, Thinking, Signature string
		Arguments                 string `json:"partial_json"`
	} `json:"delta"`
	Usage *usage          `json:"usage"`
	Error json.RawMessage `json:"error"`
}

type ending struct {
	Reason  string                       `json:"stop_reason"`
	Details struct{ Explanation string } `json:"stop_details"`
}

// usage has running totals, of which an event may leave out any.
type usage struct {
	Input      *int64 `json:"input_tokens"`
	CacheRead  *int64 `json:"cache_read_input_tokens"`
	CacheWrite *int64 `json:"cache_creation_input_tokens"`
	Output     *int64 `json:"output_tokens"`
	Details    struct {
		Thinking *int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadReply(request, response, now, stream, provider.SSE, &parser{parts: map[int]*provider.Part{}})
}

type parser struct {
	parts map[int]*provider.Part
	// usage has only fresh tokens as its input.
	usage transcript.Usage
	ended bool
}

func (p *parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	next, err := parse(payload)
	if err != nil {
		return false, err
	}
	switch next.Type {
	case "message_start":
		p.count(next.Message.Usage)
	case "content_block_start":
		// A call opens with an empty object in the place of its arguments.
		if string(next.Block.Input) == "{}" {
			next.Block.Input = nil
		}
		if part := open(next.Block, draft); part != nil {
			p.parts[next.Index] = part
		}
	case "content_block_delta":
		if part := p.parts[next.Index]; part != nil {
			draft.Write(part, next.Delta.Text+next.Delta.Thinking+next.Delta.Arguments)
			if next.Delta.Signature != "" {
				draft.Seal(part, next.Delta.Signature)
			}
		}
	case "content_block_stop":
		if part := p.parts[next.Index]; part != nil && part.Type == transcript.BlockCall && len(part.Text) == 0 {
			draft.Write(part, "{}")
		}
		delete(p.parts, next.Index)
	case "message_delta":
		return false, p.end(next.Delta.ending, next.Usage, draft)
	case "message_stop":
		if !p.ended {
			return false, provider.ErrUnfinished
		}
		return true, nil
	case "ping":
	default:
		return false, provider.ErrForeign
	}
	return false, nil
}

func (p *parser) TakeWhole(body []byte, draft *provider.Draft) error {
	whole, err := parse(body)
	switch {
	case err != nil:
		return err
	case whole.Type != "message":
		return provider.ErrForeign
	case whole.Reason == "":
		return provider.ErrUnfinished
	}
	for _, block := range whole.Content {
		open(block, draft)
	}
	return p.end(whole.ending, whole.Usage, draft)
}

func parse(payload []byte) (event, error) {
	var next event
	if err := provider.Unmarshal(payload, &next); err != nil {
		return next, err
	}
	if provider.Present(next.Error) {
		return next, provider.ParseError(next.Error)
	}
	return next, nil
}

// open adds a block to the draft. It returns nil for the types that come only with tools of the server's own.
func open(block block, draft *provider.Draft) *provider.Part {
	var part *provider.Part
	switch block.Type {
	case "text":
		// Citations cut a text into blocks in the middle of its sentences.
		part = draft.Newest(transcript.BlockText)
		draft.Write(part, block.Text)
	case "thinking":
		part = draft.Open(transcript.BlockReasoning)
		draft.Write(part, *cmp.Or(block.Thinking, new("")))
		draft.Seal(part, block.Signature)
	case "redacted_thinking":
		part = draft.Open(transcript.BlockReasoning)
		draft.Seal(part, redacted+block.Data)
	case "tool_use":
		part = draft.AddCall(block.ID, block.Name, string(block.Input))
	}
	return part
}

func (p *parser) end(ending ending, counts *usage, draft *provider.Draft) error {
	if p.count(counts); counts != nil {
		total := p.usage
		total.Input += total.CacheRead + total.CacheWrite
		draft.Usage = &total
	}
	p.ended = p.ended || ending.Reason != ""
	switch ending.Reason {
	case "", "end_turn", "tool_use", "stop_sequence":
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		draft.Clipped = true
	case "refusal":
		return provider.Declined(ending.Reason, ending.Details.Explanation)
	default:
		return provider.Ended("stop_reason", ending.Reason)
	}
	return nil
}

func (p *parser) count(counts *usage) {
	if counts == nil {
		return
	}
	for total, reported := range map[*int64]*int64{
		&p.usage.Input: counts.Input, &p.usage.CacheRead: counts.CacheRead, &p.usage.CacheWrite: counts.CacheWrite,
		&p.usage.Output: counts.Output, &p.usage.Reasoning: counts.Details.Thinking,
	} {
		if reported != nil {
			*total = provider.Tokens(*reported)
		}
	}
}
