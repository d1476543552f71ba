package chat

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
	"bobbin/shared/transcript"
)

type requestHead struct {
	Model         string                  `json:"model"`
	Stream        bool                    `json:"stream"`
	StreamOptions map[string]bool         `json:"stream_options"`
	Tools         []provider.FunctionTool `json:"tools,omitempty"`
}

type requestTail struct {
	MaxTokens           int64             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int64             `json:"max_completion_tokens,omitempty"`
	CacheControl        map[string]string `json:"cache_control,omitempty"`
}

type message struct {
	Role             string          `json:"role"`
	Content          *string         `json:"content,omitempty"`
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function functionCall    `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type functionCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Encode implements provider.Wire.
func (Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	messages, err := provider.EncodeMessages(request, shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	if request.Setup.System != "" {
		system, err := provider.Marshal(message{Role: "system", Content: &request.Setup.System})
		if err != nil {
			return port.HTTPRequest{}, err
		}
		messages = slices.Insert(messages, 0, system)
	}
	head := requestHead{Model: request.Model, Stream: true, StreamOptions: map[string]bool{"include_usage": true}, Tools: provider.FunctionTools(request.Setup.Tools)}
	body, err := provider.Body(head, "messages", messages, tail(request))
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return provider.BearerRequest(request.Connection, compat.Endpoint(request.Connection, completions), body), nil
}

var openAIReasoner = regexp.MustCompile(`^(o\d|gpt-[5-9])`)

func tail(request provider.Request) requestTail {
	host := provider.Host(request.Connection.BaseURL)
	// OpenAI's reasoning models refuse max_tokens; several other servers know nothing else.
	fields := requestTail{MaxTokens: request.MaxOutput}
	if host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com") || openAIReasoner.MatchString(request.Model) {
		fields = requestTail{MaxCompletionTokens: request.MaxOutput}
	}
	if host == "openrouter.ai" && strings.HasPrefix(request.Model, "anthropic/") {
		fields.CacheControl = map[string]string{"type": "ephemeral"}
	}
	return fields
}

func shape(entry provider.Entry) any {
	shaped := message{Role: string(entry.Role), ToolCallID: entry.Result.Call}
	if entry.Text != "" || entry.Role != transcript.RoleAssistant {
		shaped.Content = &entry.Text
	}
	for _, block := range entry.Reasoning {
		switch block.Opaque {
		case fieldReasoningContent:
			shaped.ReasoningContent += block.Text
		case fieldReasoning:
			shaped.Reasoning += block.Text
		default:
			shaped.ReasoningDetails = validJSON(block.Opaque)
		}
	}
	for _, call := range entry.Calls {
		shaped.ToolCalls = append(shaped.ToolCalls, toolCall{call.ID, "function", functionCall{call.Name, call.Arguments}, validJSON(call.Opaque)})
	}
	return shaped
}

// validJSON drops opaque data that an imported thread may have in any form.
func validJSON(opaque string) json.RawMessage {
	if !json.Valid([]byte(opaque)) {
		return nil
	}
	return json.RawMessage(opaque)
}
