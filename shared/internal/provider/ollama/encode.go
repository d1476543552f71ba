package ollama

import (
	"cmp"
	"encoding/json"
	"slices"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

type requestHead struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Left to itself, Ollama silently drops what does not fit, tools and all:
	// from the prompt by truncating it, and during the reply by shifting the context.
	Truncate bool                    `json:"truncate"`
	Shift    bool                    `json:"shift"`
	Tools    []provider.FunctionTool `json:"tools,omitempty"`
}

type requestTail struct {
	Options options `json:"options"`
}

type options struct {
	Window    int64 `json:"num_ctx"`
	MaxOutput int64 `json:"num_predict,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolName   string     `json:"tool_name,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string       `json:"id"`
	Function functionCall `json:"function"`
}

type functionCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Encode implements provider.Wire.
func (w Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	messages, err := provider.EncodeMessages(request, shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	if request.Setup.System != "" {
		system, err := provider.Marshal(message{Role: "system", Content: request.Setup.System})
		if err != nil {
			return port.HTTPRequest{}, err
		}
		messages = slices.Insert(messages, 0, system)
	}
	tools, err := withoutRefs(request.Setup.Tools)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	head := requestHead{Model: request.Model, Stream: true, Tools: provider.FunctionTools(tools)}
	tail := requestTail{options{Window: cmp.Or(request.Window, w.DefaultWindow()), MaxOutput: request.MaxOutput}}
	body, err := provider.Body(head, "messages", messages, tail)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return provider.BearerRequest(request.Connection, request.Connection.BaseURL+"/api/chat", body), nil
}

func shape(entry provider.Entry) any {
	shaped := message{Role: string(entry.Role), Content: entry.Text, ToolName: entry.Result.Name, ToolCallID: entry.Result.Call}
	for _, block := range entry.Reasoning {
		shaped.Thinking += block.Text
	}
	for _, call := range entry.Calls {
		shaped.ToolCalls = append(shaped.ToolCalls, toolCall{call.ID, functionCall{call.Name, json.RawMessage(call.Arguments)}})
	}
	return shaped
}
