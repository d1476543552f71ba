package responses

import (
	"encoding/json"
	"strings"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

type event struct {
	Type         string          `json:"type"`
	Delta        json.RawMessage `json:"delta"`
	SummaryIndex int             `json:"summary_index"`
	Item         item            `json:"item"`
	Response     response        `json:"response"`
	Error        json.RawMessage `json:"error"`
}

type response struct {
	Object     string                  `json:"object"`
	Status     string                  `json:"status"`
	Output     []item                  `json:"output"`
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Error      json.RawMessage         `json:"error"`
	Usage      *struct {
		Input        int64 `json:"input_tokens"`
		Output       int64 `json:"output_tokens"`
		InputDetails struct {
			Cached     int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int64 `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadReply(request, response, now, stream, provider.SSE, &parser{})
}

// parser shows the deltas, but makes the reply of the finished items. So it needs no indexes, which llama.cpp leaves out.
type parser struct{ finished []item }

var deltas = map[string]transcript.BlockType{
	"response.output_text.delta":             transcript.BlockText,
	"response.refusal.delta":                 transcript.BlockText,
	"response.reasoning_summary_text.delta":  transcript.BlockReasoning,
	"response.reasoning_text.delta":          transcript.BlockReasoning,
	"response.function_call_arguments.delta": transcript.BlockCall,
}

const paragraph = "\n\n"

func (p *parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	var next event
	if err := provider.Unmarshal(payload, &next); err != nil {
		return false, err
	}
	switch kind, isDelta := deltas[next.Type]; {
	case next.Type == "error" || provider.Present(next.Error):
		return false, provider.ParseError(payload)
	case isDelta:
		var text string
		if err := provider.Unmarshal(next.Delta, &text); err != nil {
			return false, err
		}
		draft.Write(draft.Newest(kind), text)
	case next.Type == "response.reasoning_summary_part.added" && next.SummaryIndex > 0:
		draft.Write(draft.Newest(transcript.BlockReasoning), paragraph)
	case next.Type == "response.output_item.added" && next.Item.Type == "function_call":
		draft.Open(transcript.BlockCall)
	case next.Type == "response.output_item.done":
		p.finished = append(p.finished, next.Item)
		draft.Count(len(payload))
	case next.Type == "response.completed", next.Type == "response.incomplete", next.Type == "response.failed":
		next.Response.Status = strings.TrimPrefix(next.Type, "response.")
		return true, p.end(next.Response, draft)
	case !strings.HasPrefix(next.Type, "response.") && next.Type != "keepalive":
		return false, provider.ErrForeign
	}
	return false, nil
}

func (p *parser) TakeWhole(body []byte, draft *provider.Draft) error {
	var whole response
	if err := provider.Unmarshal(body, &whole); err != nil {
		return err
	}
	if whole.Object != "response" && !provider.Present(whole.Error) {
		return provider.ErrForeign
	}
	return p.end(whole, draft)
}

func (p *parser) end(last response, draft *provider.Draft) error {
	if u := last.Usage; u != nil && (u.Input > 0 || u.Output > 0) {
		draft.Usage = &transcript.Usage{
			Input: provider.Tokens(u.Input), Output: provider.Tokens(u.Output), Reasoning: provider.Tokens(u.OutputDetails.Reasoning),
			CacheRead: provider.Tokens(u.InputDetails.Cached), CacheWrite: provider.Tokens(u.InputDetails.CacheWrite),
		}
	}
	switch {
	case provider.Present(last.Error):
		return provider.ParseError(last.Error)
	case last.Incomplete.Reason == "content_filter":
		return provider.Declined(last.Incomplete.Reason)
	case last.Status != "completed" && last.Status != "incomplete":
		return provider.Ended("status", last.Status)
	}
	draft.Clipped = last.Status == "incomplete"
	// Some servers leave the items out of the last event, and others report them only there.
	if len(last.Output) > 0 {
		p.finished = last.Output
	}
	begun := draft.Calls()
	if len(p.finished) == 0 && begun == 0 {
		return nil
	}
	draft.Restart()
	for _, finished := range p.finished {
		add(finished, draft)
	}
	if draft.Calls() < begun && !draft.Clipped {
		return provider.ErrUnfinished
	}
	return nil
}

func add(finished item, draft *provider.Draft) {
	var block *provider.Part
	kept := item{ID: finished.ID}
	switch finished.Type {
	case "function_call":
		block = draft.AddCall(finished.Call, finished.Name, finished.Arguments)
	case "message":
		text := join(finished.Content, "")
		if text == "" {
			return
		}
		block, kept.Phase = draft.Open(transcript.BlockText), finished.Phase
		draft.Write(block, text)
	case "reasoning":
		block, kept.Summary, kept.Content, kept.Encrypted = draft.Open(transcript.BlockReasoning), finished.Summary, finished.Content, finished.Encrypted
		if len(finished.Summary) == 0 {
			draft.Write(block, join(finished.Content, ""))
		}
		draft.Write(block, join(finished.Summary, paragraph))
	default:
		return
	}
	// What was just decoded can be encoded.
	opaque, _ := strictjson.Marshal(kept)
	draft.Seal(block, string(opaque))
}

func join(parts []part, between string) string {
	var texts []string
	for _, part := range parts {
		if part.Text == nil {
			part.Text = &part.Refusal
		}
		texts = append(texts, *part.Text)
	}
	return strings.Join(texts, between)
}
