package compat

import (
	"cmp"
	"encoding/json"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type modelList struct {
	Object string        `json:"object"`
	Data   []listedModel `json:"data"`
}

func (l modelList) Recognised() bool { return l.Data != nil || l.Object == "list" }

// listedModel has the fields of OpenRouter, Groq, Mistral, vLLM and llama.cpp.
type listedModel struct {
	ID   string `json:"id"`
	Name string `json:"name"`

	ContextLength    int64 `json:"context_length"`
	ContextWindow    int64 `json:"context_window"`
	MaxContextLength int64 `json:"max_context_length"`
	MaxModelLen      int64 `json:"max_model_len"`
	Meta             struct {
		Window int64 `json:"n_ctx"`
	} `json:"meta"`
	MaxOutput   int64 `json:"max_completion_tokens"`
	TopProvider struct {
		MaxOutput int64 `json:"max_completion_tokens"`
	} `json:"top_provider"`

	Parameters   []string `json:"supported_parameters"`
	Architecture struct {
		Input  []string `json:"input_modalities"`
		Output []string `json:"output_modalities"`
	} `json:"architecture"`
	// Servers give these names other shapes, which must not spoil the list.
	Capabilities json.RawMessage `json:"capabilities"`
	Reasoning    json.RawMessage `json:"reasoning"`
	Pricing      json.RawMessage `json:"pricing"`
}

// cannotChat is for the lists that give only names.
var cannotChat = lazy.Regexp(`(?i)(^|[-_/:.])(embed|embeddings?|rerank|reranker|whisper|tts|transcribe|moderation|realtime|dall-e|gpt-image|grok-imagine|sora|davinci-002|babbage-002)([-_/:.]|$)`)

// Models lists a server's models. This API has no pages.
func Models(server provider.Server) ([]api.Model, error) {
	var list modelList
	if err := server.Read(provider.BearerRequest(server.Connection, Endpoint(server.Connection, "/models"), nil), "", &list); err != nil {
		return nil, err
	}
	var models []api.Model
	for _, listed := range list.Data {
		if traits, chats := listed.traits(); chats {
			models = append(models, api.Model{ID: listed.ID, Name: listed.Name, Traits: traits})
		}
	}
	return models, nil
}

func (m listedModel) traits() (traits api.Traits, chats bool) {
	traits = api.Traits{
		ContextTokens: cmp.Or(m.Meta.Window, m.ContextLength, m.ContextWindow, m.MaxContextLength, m.MaxModelLen),
		OutputTokens:  cmp.Or(m.TopProvider.MaxOutput, m.MaxOutput),
		Price:         price(m.Pricing),
	}
	var mistral struct {
		Chat      *bool `json:"completion_chat"`
		Tools     *bool `json:"function_calling"`
		Vision    *bool `json:"vision"`
		Reasoning *bool `json:"reasoning"`
	}
	if json.Unmarshal(m.Capabilities, &mistral) == nil && mistral.Chat != nil {
		provider.NoteKnown(&traits, transcript.FeatureTools, mistral.Tools)
		provider.NoteKnown(&traits, transcript.FeatureVision, mistral.Vision)
		if provider.NoteKnown(&traits, transcript.FeatureReasoning, mistral.Reasoning); traits.Can(transcript.FeatureReasoning) {
			traits.Efforts = []string{"none", "high"}
		}
		return traits, *mistral.Chat
	}
	if len(m.Parameters) > 0 {
		provider.Note(&traits, transcript.FeatureTools, slices.Contains(m.Parameters, "tools"))
		provider.Note(&traits, transcript.FeatureReasoning, slices.Contains(m.Parameters, "reasoning") || slices.Contains(m.Parameters, "reasoning_effort"))
	}
	if len(m.Architecture.Input) > 0 {
		provider.Note(&traits, transcript.FeatureVision, slices.Contains(m.Architecture.Input, "image"))
	}
	var reasoning struct {
		Efforts []string `json:"supported_efforts"`
	}
	if json.Unmarshal(m.Reasoning, &reasoning) == nil {
		traits.Efforts = provider.KnownEfforts(reasoning.Efforts)
	}
	if len(m.Architecture.Output) > 0 {
		return traits, slices.Contains(m.Architecture.Output, "text")
	}
	return traits, !cannotChat().MatchString(m.ID)
}
