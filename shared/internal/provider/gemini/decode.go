package gemini

import (
	"cmp"
	"encoding/json"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type chunk struct {
	Candidates []struct {
		Content                     content
		FinishReason, FinishMessage string
	}
	PromptFeedback struct{ BlockReason, BlockReasonMessage string }
	UsageMetadata  *struct {
		PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64
	}
	Error json.RawMessage
}

// Decode implements provider.Wire.
func (Wire) Decode(request provider.Request, response port.HTTPResponse, now time.Time, stream func(provider.Piece)) transcript.Reply {
	return provider.ReadReply(request, response, now, stream, provider.SSE, &parser{})
}

type parser struct {
	usage    *transcript.Usage
	finished bool
}

func (p *parser) Take(payload []byte, draft *provider.Draft) (bool, error) {
	var next chunk
	if err := provider.Unmarshal(payload, &next); err != nil {
		return false, err
	}
	if u := next.UsageMetadata; u != nil && u.PromptTokenCount > 0 {
		thoughts := provider.Tokens(u.ThoughtsTokenCount)
		p.usage = &transcript.Usage{
			Input: provider.Tokens(u.PromptTokenCount), CacheRead: provider.Tokens(u.CachedContentTokenCount),
			Output: provider.Tokens(u.CandidatesTokenCount) + thoughts, Reasoning: thoughts,
		}
	}
	switch feedback := next.PromptFeedback; {
	case provider.Present(next.Error):
		return false, provider.ParseError(next.Error)
	case feedback.BlockReason != "":
		draft.Usage = p.usage
		return false, provider.Declined(feedback.BlockReason, feedback.BlockReasonMessage)
	case len(next.Candidates) == 0 && next.UsageMetadata == nil:
		return false, provider.ErrForeign
	case len(next.Candidates) == 0:
		return false, nil
	}
	candidate := next.Candidates[0]
	for _, part := range candidate.Content.Parts {
		add(part, draft)
	}
	return false, p.finish(candidate.FinishReason, candidate.FinishMessage, draft)
}

func (p *parser) finish(reason, message string, draft *provider.Draft) error {
	if reason == "" || reason == "FINISH_REASON_UNSPECIFIED" {
		return nil
	}
	p.finished, draft.Usage = true, p.usage
	switch reason {
	case "STOP":
	case "MAX_TOKENS":
		draft.Clipped = true
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY":
		return provider.Declined(reason, message)
	default:
		return provider.Ended(reason, message)
	}
	return nil
}

func (p *parser) Close(draft *provider.Draft) error {
	if !p.finished {
		return provider.ErrUnfinished
	}
	draft.Usage = p.usage
	return nil
}

func (p *parser) TakeWhole(body []byte, draft *provider.Draft) error {
	if _, err := p.Take(body, draft); err != nil {
		return err
	}
	return p.Close(draft)
}

func add(part part, draft *provider.Draft) {
	var block *provider.Part
	switch text := *cmp.Or(part.Text, new("")); {
	case part.Call != nil:
		block = draft.AddCall(part.Call.ID, part.Call.Name, cmp.Or(string(part.Call.Arguments), "{}"))
	case text != "":
		kind := map[bool]transcript.BlockType{false: transcript.BlockText, true: transcript.BlockReasoning}[part.Thought]
		if block = draft.Newest(kind); block.Opaque != "" && (part.Signature != "" || len(block.Text) == 0) {
			block = draft.Open(kind)
		}
		draft.Write(block, text)
	case part.Signature != "":
		// A signature on an empty text must go back on one.
		block = draft.Open(transcript.BlockReasoning)
	}
	if part.Signature != "" {
		draft.Seal(block, part.Signature)
	}
}
