package provider

import (
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

// efforts are the providers' names for how much a model reasons, from least to most.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// KnownEfforts keeps the names that can be ranked, from least to most.
func KnownEfforts(names []string) []string {
	var known []string
	for _, name := range efforts {
		if slices.Contains(names, name) {
			known = append(known, name)
		}
	}
	return known
}

// NamedEffort is the model's nearest to the effort that was asked for, the higher
// of two as near. It is empty when none is to be sent.
func (r Request) NamedEffort() string {
	wanted := slices.Index(efforts, string(r.Effort))
	if wanted < 0 || r.Traits.Cannot(transcript.FeatureReasoning) {
		return ""
	}
	for distance := range efforts {
		for _, at := range []int{wanted + distance, wanted - distance} {
			// To ask for an effort is to ask for some reasoning, so none is never the nearest.
			if at > 0 && at < len(efforts) && slices.Contains(r.Traits.Efforts, efforts[at]) {
				return efforts[at]
			}
		}
	}
	return string(r.Effort)
}

// Budget is the effort in tokens, for a model that takes it so, or else zero.
func (r Request) Budget() int64 {
	if r.NamedEffort() == "" || len(r.Traits.Efforts) > 0 {
		return 0
	}
	return map[api.Effort]int64{api.EffortLow: 2048, api.EffortMedium: 8192, api.EffortHigh: 24576}[r.Effort]
}

var openAIReasoner = lazy.Regexp(`^(o\d|gpt-[5-9])`)

// IsOpenAIReasoner goes by the name, since OpenAI's list says nothing of its models.
func IsOpenAIReasoner(model string) bool { return openAIReasoner().MatchString(model) }

// Reasons reports whether the model is asked to reason, or known to.
func (r Request) Reasons() bool {
	return !r.Traits.Cannot(transcript.FeatureReasoning) && (r.NamedEffort() != "" || r.Traits.Can(transcript.FeatureReasoning) || IsOpenAIReasoner(r.Model))
}
