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
		FinishReason string          `json:"finish_reason"`
		Error        json.RawMessage `json:"error"`
	} `json:"choices"`
	Usage *usage          `json:"usage"`
	Error json.RawMessage `json:"error"`
}

type delta struct {
	Content          string         `json:"content"`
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

type usage struct {
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	Total         int64 `json:"total_tokens"`
	PromptDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadStream(request, response, now, stream, provider.SSE, &parser{calls: map[int]*provider.DraftCall{}})
}

type parser struct {
	// calls holds the newest call at each index.
	calls     map[int]*provider.DraftCall
	reasoning reasoning
	finish    string
}

func (p *parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	if string(payload) == "[DONE]" {
		return true, p.end(draft)
	}
	var next chunk
	if err := provider.Unmarshal(payload, &next); err != nil {
		return false, err
	}
	if next.Usage != nil && (next.Usage.Prompt > 0 || next.Usage.Completion > 0) {
		draft.Usage = next.Usage.tokens()
	}
	if provider.Present(next.Error) {
		return false, provider.ParseError(next.Error)
	}
	if len(next.Choices) == 0 {
		return false, nil
	}
	choice := next.Choices[0]
	if provider.Present(choice.Error) {
		return false, provider.ParseError(choice.Error)
	}
	draft.Add(provider.Piece{Text: choice.Delta.Content + choice.Delta.Refusal, Reasoning: p.reasoning.take(choice.Delta, draft)})
	for _, fragment := range choice.Delta.ToolCalls {
		p.addToCall(fragment, draft)
	}
	switch p.finish = cmp.Or(choice.FinishReason, p.finish); p.finish {
	case "error", "content_filter", "insufficient_system_resource":
		return false, &provider.ServerError{Words: "finish_reason: " + p.finish}
	case "length", "model_length":
		draft.Clipped = true
	}
	return false, nil
}

func (p *parser) end(draft *provider.Draft) (err error) {
	if p.finish == "" {
		return provider.ErrUnfinished
	}
	draft.Opaque, err = p.reasoning.opaque()
	return err
}

func (p *parser) addToCall(fragment callFragment, draft *provider.Draft) {
	call := p.calls[fragment.Index]
	if call == nil || fragment.follows(call) {
		call = draft.NewCall()
		p.calls[fragment.Index] = call
	}
	before := len(call.ID) + len(call.Name) + len(call.Opaque)
	call.ID, call.Name = cmp.Or(call.ID, fragment.ID), cmp.Or(call.Name, fragment.Function.Name)
	if provider.Present(fragment.Extra) {
		call.Opaque = cmp.Or(call.Opaque, string(fragment.Extra))
	}
	call.Arguments = append(call.Arguments, fragment.Function.Arguments...)
	draft.Count(len(call.ID) + len(call.Name) + len(call.Opaque) - before + len(fragment.Function.Arguments))
}

// follows reports whether the fragment opens a new call at call's index: Gemini puts all at one.
func (f callFragment) follows(call *provider.DraftCall) bool {
	if f.Function.Name == "" || call.Name == "" {
		return false
	}
	if f.ID != "" && call.ID != "" && f.ID != call.ID {
		return true
	}
	return bytes.HasPrefix(f.Function.Arguments, []byte("{")) && bytes.HasSuffix(call.Arguments, []byte("}")) && json.Valid(f.Function.Arguments)
}

func (u usage) tokens() *transcript.Usage {
	input := provider.Tokens(u.Prompt)
	return &transcript.Usage{
		Input: input,
		// xAI counts reasoning in the total but not in the completion.
		Output:     max(provider.Tokens(u.Completion), provider.Tokens(u.Total)-input),
		CacheRead:  provider.Tokens(u.PromptDetails.Cached),
		CacheWrite: provider.Tokens(u.PromptDetails.CacheWrite),
		Reasoning:  provider.Tokens(u.CompletionDetails.Reasoning),
	}
}
