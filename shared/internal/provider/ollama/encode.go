package ollama

import (
	"cmp"
	"encoding/json"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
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
	// Think is true, or the name of an effort.
	Think   any     `json:"think,omitempty"`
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
	Images     [][]byte   `json:"images,omitempty"`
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
	messages, err := provider.EncodeEntries(request, shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	if messages, err = request.AfterSystem(messages); err != nil {
		return port.HTTPRequest{}, err
	}
	tail := requestTail{think(request), options{Window: cmp.Or(request.Window, w.DefaultWindow()), MaxOutput: request.MaxOutput}}
	body, err := request.Body(head, "messages", messages, tail)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return provider.BearerRequest(request.Connection, request.Connection.BaseURL+"/api/chat", body), nil
}

func head(request provider.Request) (any, error) {
	tools, err := provider.DeclareTools(request, func(tool provider.Tool) provider.FunctionTool {
		tool.Parameters = withoutRefs(tool.Parameters)
		return tool.AsFunction()
	})
	return requestHead{Model: request.Model, Stream: request.Streams(), Tools: tools}, err
}

func think(request provider.Request) any {
	switch effort := request.NamedEffort(); {
	case effort == "":
		return nil
	case len(request.Traits.Efforts) > 0:
		return effort
	}
	return true
}

func shape(entry provider.Entry) []any {
	switch entry.Role {
	case transcript.RoleAssistant:
		return []any{reply(entry.Blocks)}
	case transcript.RoleTool:
		var messages []any
		for _, result := range entry.Results {
			messages = append(messages, message{Role: "tool", Content: result.Text, ToolName: result.Name, ToolCallID: result.Call})
		}
		if images, found := entry.ResultImages(); found {
			messages = append(messages, fromUser(images))
		}
		return messages
	default:
		return []any{fromUser(entry.Content)}
	}
}

func fromUser(content provider.Content) message {
	shaped := message{Role: "user", Content: content.Text}
	for _, image := range content.Images {
		shaped.Images = append(shaped.Images, image.Data)
	}
	return shaped
}

func reply(blocks []transcript.Block) message {
	shaped := message{Role: "assistant", Content: transcript.Message{Blocks: blocks}.Text()}
	for _, block := range blocks {
		if block.Type == transcript.BlockReasoning {
			shaped.Thinking += block.Text
		}
		if call := block.Call; call != nil {
			shaped.ToolCalls = append(shaped.ToolCalls, toolCall{call.ID, functionCall{call.Name, json.RawMessage(call.Arguments)}})
		}
	}
	return shaped
}
