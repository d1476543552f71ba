package responses

import (
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
	"bobbin/shared/transcript"
)

type requestHead struct {
	Model        string `json:"model"`
	Stream       bool   `json:"stream"`
	Store        bool   `json:"store"`
	Instructions string `json:"instructions,omitempty"`
	Tools        []tool `json:"tools,omitempty"`
}

type tool struct {
	Type string `json:"type"`
	provider.Tool
	// Strict must be sent: by default, models fill in every optional argument.
	Strict bool `json:"strict"`
}

type requestTail struct {
	MaxOutput int64             `json:"max_output_tokens,omitempty"`
	Reasoning map[string]string `json:"reasoning,omitempty"`
	Include   []string          `json:"include,omitempty"`
	CacheKey  string            `json:"prompt_cache_key,omitempty"`
}

// Encode implements provider.Wire.
func (Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	items, err := provider.EncodeEntries(request, shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	body, err := request.Body(head, "input", items, tail(request))
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return provider.BearerRequest(request.Connection, compat.Endpoint(request.Connection, endpoint), body), nil
}

func head(request provider.Request) (any, error) {
	tools, err := provider.DeclareTools(request, func(t provider.Tool) tool { return tool{Type: "function", Tool: t} })
	return requestHead{Model: request.Model, Stream: request.Streams(), Instructions: request.Setup.System, Tools: tools}, err
}

func tail(request provider.Request) requestTail {
	const leastOutput = 16
	fields := requestTail{CacheKey: request.Thread}
	if request.MaxOutput > 0 {
		fields.MaxOutput = max(request.MaxOutput, leastOutput)
	}
	// The other models refuse both fields.
	if request.Reasons() {
		fields.Include = []string{"reasoning.encrypted_content"}
	}
	if effort := request.NamedEffort(); effort != "" {
		fields.Reasoning = map[string]string{"effort": effort, "summary": "auto"}
	}
	return fields
}

func shape(entry provider.Entry) []any {
	switch entry.Role {
	case transcript.RoleAssistant:
		return reply(provider.WithoutLastReasoning(entry.Blocks))
	case transcript.RoleTool:
		var items []any
		for _, result := range entry.Results {
			output := item{Type: "function_call_output", Call: result.Call, Output: result.Text}
			if len(result.Images) > 0 {
				output.Output = content(result.Content)
			}
			items = append(items, output)
		}
		return items
	default:
		return []any{item{Type: "message", Role: "user", Content: content(entry.Content)}}
	}
}

func content(content provider.Content) []part {
	parts := []part{{Type: "input_text", Text: &content.Text}}
	for _, image := range content.Images {
		parts = append(parts, part{Type: "input_image", Image: provider.DataURL(image), Detail: "auto"})
	}
	return parts
}

// reply sends item ids only after reasoning. The server pairs the two by those ids, and refuses either without the other.
func reply(blocks []transcript.Block) []any {
	var items []any
	reasoned := false
	for _, block := range blocks {
		var stored item
		if provider.Unmarshal([]byte(block.Opaque), &stored) != nil {
			stored = item{}
		}
		if block.Type != transcript.BlockReasoning && !reasoned {
			stored.ID = ""
		}
		switch {
		case block.Call != nil:
			items = append(items, item{Type: "function_call", ID: stored.ID, Call: block.Call.ID, Name: block.Call.Name, Arguments: block.Call.Arguments})
		case block.Type == transcript.BlockText:
			text := []part{{Type: "output_text", Text: &block.Text, Annotations: []any{}}}
			items = append(items, item{Type: "message", ID: stored.ID, Role: "assistant", Status: "completed", Phase: stored.Phase, Content: text})
		default:
			// With only its id, the server would look for an item that it never stored.
			if reasoned = stored.Encrypted != "" || len(stored.Content) > 0; reasoned {
				items = append(items, item{Type: "reasoning", ID: stored.ID, Summary: append([]part{}, stored.Summary...), Content: stored.Content, Encrypted: stored.Encrypted})
			}
		}
	}
	return items
}
