package chat

import (
	"encoding/json"

	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type usage struct {
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	Total         int64 `json:"total_tokens"`
	DeepSeekHits  int64 `json:"prompt_cache_hit_tokens"`
	PromptDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`

	// Ticks is xAI's charge. The rest is OpenRouter's; other servers give cost other shapes and units.
	Ticks       *float64        `json:"cost_in_usd_ticks"`
	OwnKey      *bool           `json:"is_byok"`
	Cost        json.RawMessage `json:"cost"`
	CostDetails struct {
		Upstream *float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (u usage) tokens() *transcript.Usage {
	input := provider.Tokens(u.Prompt)
	return &transcript.Usage{
		Input: input,
		// xAI counts reasoning in the total but not in the completion.
		Output:     max(provider.Tokens(u.Completion), provider.Tokens(u.Total)-input),
		CacheRead:  provider.Tokens(max(u.PromptDetails.Cached, u.DeepSeekHits)),
		CacheWrite: provider.Tokens(u.PromptDetails.CacheWrite),
		Reasoning:  provider.Tokens(u.CompletionDetails.Reasoning),
		Cost:       u.charge(),
	}
}

// charge is in US dollars, or nil where the server did not say all of it.
func (u usage) charge() *float64 {
	const ticksInDollar, beyondBelief = 1e10, 1e6
	var dollars float64
	switch {
	case u.Ticks != nil:
		dollars = *u.Ticks / ticksInDollar
	case u.OwnKey == nil || !provider.Present(u.Cost) || json.Unmarshal(u.Cost, &dollars) != nil:
		return nil
	case *u.OwnKey && u.CostDetails.Upstream == nil:
		return nil
	case *u.OwnKey:
		// With the user's own key for the upstream, OpenRouter's cost is only its fee.
		dollars += *u.CostDetails.Upstream
	}
	if dollars < 0 || dollars > beyondBelief {
		return nil
	}
	return &dollars
}
