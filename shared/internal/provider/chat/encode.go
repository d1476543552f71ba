package chat

import (
	"strings"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
)

type requestHead struct {
	Model         string                  `json:"model"`
	Stream        bool                    `json:"stream"`
	StreamOptions map[string]bool         `json:"stream_options,omitempty"`
	Tools         []provider.FunctionTool `json:"tools,omitempty"`
}

type requestTail struct {
	MaxTokens           int64  `json:"max_tokens,omitempty"`
	MaxCompletionTokens int64  `json:"max_completion_tokens,omitempty"`
	Effort              string `json:"reasoning_effort,omitempty"`
	CacheKey            string `json:"prompt_cache_key,omitempty"`

	// These are OpenRouter's.
	Reasoning    map[string]string `json:"reasoning,omitempty"`
	Session      string            `json:"session_id,omitempty"`
	CacheControl map[string]string `json:"cache_control,omitempty"`
}

// The hosts that depart from the common format. Many servers refuse a field that they do not know.
const (
	deepSeek   = "api.deepseek.com"
	google     = "generativelanguage.googleapis.com"
	mistral    = "api.mistral.ai"
	openAI     = "api.openai.com"
	openRouter = "openrouter.ai"
)

// Encode implements provider.Wire.
func (Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	host := provider.Host(request.Connection.BaseURL)
	messages, err := provider.EncodeEntries(request, dialectOf(host, request.Model).shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	if messages, err = request.AfterSystem(messages); err != nil {
		return port.HTTPRequest{}, err
	}
	body, err := request.Body(head, "messages", messages, tail(request, host))
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return provider.BearerRequest(request.Connection, compat.Endpoint(request.Connection, completions), body), nil
}

func head(request provider.Request) (any, error) {
	tools, err := provider.DeclareTools(request, provider.Tool.AsFunction)
	fields := requestHead{Model: request.Model, Stream: request.Streams(), Tools: tools}
	// Mistral reports usage unasked.
	if fields.Stream && provider.Host(request.Connection.BaseURL) != mistral {
		fields.StreamOptions = map[string]bool{"include_usage": true}
	}
	return fields, err
}

func tail(request provider.Request, host string) requestTail {
	fields := requestTail{MaxTokens: request.MaxOutput, Effort: request.NamedEffort()}
	// OpenAI's reasoning models refuse max_tokens; several other servers know nothing else.
	if host == openAI || strings.HasSuffix(host, ".openai.azure.com") || provider.IsOpenAIReasoner(request.Model) {
		fields.MaxTokens, fields.MaxCompletionTokens = 0, request.MaxOutput
	}
	switch host {
	case openAI:
		fields.CacheKey = request.Thread
	case openRouter:
		if fields.Effort != "" {
			fields.Effort, fields.Reasoning = "", map[string]string{"effort": fields.Effort}
		}
		// An alias for the newest of a line starts with a tilde.
		if fields.Session = request.Thread; request.Thread != "" && strings.HasPrefix(strings.TrimPrefix(request.Model, "~"), "anthropic/") {
			fields.CacheControl = map[string]string{"type": "ephemeral"}
		}
	}
	return fields
}
