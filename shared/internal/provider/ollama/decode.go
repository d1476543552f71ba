package ollama

import (
	"encoding/json"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type line struct {
	Message    message         `json:"message"`
	Done       *bool           `json:"done"`
	DoneReason string          `json:"done_reason"`
	Input      int64           `json:"prompt_eval_count"`
	Output     int64           `json:"eval_count"`
	Error      json.RawMessage `json:"error"`
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadReply(request, response, now, stream, provider.NDJSON, parser{})
}

type parser struct{}

func (parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	var next line
	if err := provider.Unmarshal(payload, &next); err != nil {
		return false, err
	}
	if provider.Present(next.Error) {
		return false, provider.ParseError(next.Error)
	}
	if next.Done == nil {
		return false, provider.ErrForeign
	}
	draft.Add(next.Message.Thinking, next.Message.Content)
	for _, call := range next.Message.ToolCalls {
		draft.AddCall(call.ID, call.Function.Name, string(call.Function.Arguments))
	}
	if next.Input > 0 || next.Output > 0 {
		draft.Usage = &transcript.Usage{Input: provider.Tokens(next.Input), Output: provider.Tokens(next.Output)}
	}
	draft.Clipped = next.DoneReason == "length"
	return *next.Done, nil
}

func (p parser) TakeWhole(body []byte, draft *provider.Draft) error {
	done, err := p.Take(body, draft)
	if err == nil && !done {
		return provider.ErrUnfinished
	}
	return err
}
