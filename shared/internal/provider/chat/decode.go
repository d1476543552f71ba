package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type chunk struct {
	Choices []struct {
		Delta        delta           `json:"delta"`
		Message      *delta          `json:"message"`
		FinishReason string          `json:"finish_reason"`
		Error        json.RawMessage `json:"error"`
	} `json:"choices"`
	// Type is in the events of other formats.
	Type  string          `json:"type"`
	Usage *usage          `json:"usage"`
	Error json.RawMessage `json:"error"`
}

type delta struct {
	Content          content        `json:"content"`
	Refusal          string         `json:"refusal"`
	ReasoningContent string         `json:"reasoning_content"`
	Reasoning        string         `json:"reasoning"`
	ReasoningDetails []detail       `json:"reasoning_details"`
	ToolCalls        []callFragment `json:"tool_calls"`
}

type callFragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string  `json:"name"`
		Arguments growing `json:"arguments"`
	} `json:"function"`
	// Extra holds Gemini's signature for the call.
	Extra json.RawMessage `json:"extra_content"`
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadReply(request, response, now, stream, provider.SSE, &parser{calls: map[int]*provider.Part{}})
}

type parser struct {
	// calls holds the newest call at each index.
	calls     map[int]*provider.Part
	reasoning reasoning
	finish    string
	usage     *transcript.Usage
}

func (p *parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	if string(payload) == "[DONE]" {
		return true, p.end(draft)
	}
	var next chunk
	if err := provider.Unmarshal(payload, &next); err != nil {
		return false, err
	}
	if next.Choices == nil && next.Type != "" && !provider.Present(next.Error) {
		return false, provider.ErrForeign
	}
	return false, p.add(next, draft)
}

func (p *parser) TakeWhole(body []byte, draft *provider.Draft) error {
	var whole chunk
	if err := provider.Unmarshal(body, &whole); err != nil {
		return err
	}
	if len(whole.Choices) > 0 && whole.Choices[0].Message != nil {
		choice := &whole.Choices[0]
		choice.Delta = *choice.Message
		for at := range choice.Delta.ToolCalls {
			choice.Delta.ToolCalls[at].Index = at
		}
	} else if !provider.Present(whole.Error) {
		return provider.ErrForeign
	}
	if err := p.add(whole, draft); err != nil {
		return err
	}
	return p.end(draft)
}

func (p *parser) add(next chunk, draft *provider.Draft) error {
	if next.Usage != nil && (next.Usage.Prompt > 0 || next.Usage.Completion > 0) {
		p.usage = next.Usage.tokens()
	}
	if provider.Present(next.Error) {
		return provider.ParseError(next.Error)
	}
	if len(next.Choices) > 0 {
		choice := next.Choices[0]
		if provider.Present(choice.Error) {
			return provider.ParseError(choice.Error)
		}
		draft.Add(p.reasoning.take(choice.Delta, draft), choice.Delta.Content.text+choice.Delta.Refusal)
		for _, fragment := range choice.Delta.ToolCalls {
			p.addToCall(fragment, draft)
		}
		p.finish = cmp.Or(choice.FinishReason, p.finish)
	}
	// Some servers send the counts so far with every chunk.
	if p.finish != "" && next.Usage != nil {
		draft.Usage = p.usage
	}
	switch p.finish {
	case "content_filter":
		return provider.Declined("finish_reason", p.finish)
	case "error", "insufficient_system_resource":
		return provider.Ended("finish_reason", p.finish)
	case "length", "model_length":
		draft.Clipped = true
	}
	return nil
}

func (p *parser) end(draft *provider.Draft) error {
	if p.finish == "" {
		return provider.ErrUnfinished
	}
	draft.Usage = p.usage
	opaque, err := p.reasoning.opaque()
	if opaque != "" {
		draft.Only(transcript.BlockReasoning).Opaque = opaque
	}
	return err
}

func (p *parser) addToCall(fragment callFragment, draft *provider.Draft) {
	call := p.calls[fragment.Index]
	if call == nil || fragment.follows(call) {
		call = draft.Open(transcript.BlockCall)
		p.calls[fragment.Index] = call
	}
	before := len(call.ID) + len(call.Name)
	call.ID, call.Name = cmp.Or(call.ID, fragment.ID), cmp.Or(call.Name, fragment.Function.Name)
	draft.Count(len(call.ID) + len(call.Name) - before)
	if provider.Present(fragment.Extra) && call.Opaque == "" {
		draft.Seal(call, string(fragment.Extra))
	}
	draft.Write(call, string(fragment.Function.Arguments))
}

// follows reports whether the fragment opens a new call at call's index: Gemini puts all at one.
func (f callFragment) follows(call *provider.Part) bool {
	if f.Function.Name == "" || call.Name == "" {
		return false
	}
	if f.ID != "" && call.ID != "" && f.ID != call.ID {
		return true
	}
	return bytes.HasPrefix(f.Function.Arguments, []byte("{")) && bytes.HasSuffix(call.Text, []byte("}")) && json.Valid(f.Function.Arguments)
}
