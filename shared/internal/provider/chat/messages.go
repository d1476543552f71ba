package chat

import (
	"encoding/json"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type message struct {
	Role string `json:"role"`
	// Content is a string where that is enough, since some servers take nothing else, or else parts.
	Content          any             `json:"content,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type part struct {
	Type     string            `json:"type"`
	Text     string            `json:"text,omitempty"`
	Image    map[string]string `json:"image_url,omitempty"`
	Thinking []part            `json:"thinking,omitempty"`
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

// dialect is what a server or a model's template demands of a history.
type dialect struct {
	// alternates means that a user's message may follow only a reply.
	alternates bool
	// reasons means that every reply must have reasoning, and signs that its first call must have a signature.
	reasons, signs bool
}

var alternating = lazy.Regexp(`(?i)(mi[sx]|code?s|devs|magis|minis|pix)tral|gemma`)

func dialectOf(host, model string) dialect {
	return dialect{alternates: host == mistral || alternating().MatchString(model), reasons: host == deepSeek, signs: host == google}
}

func (d dialect) shape(entry provider.Entry) []any {
	switch entry.Role {
	case transcript.RoleAssistant:
		return []any{d.reply(entry.Blocks)}
	case transcript.RoleTool:
		var messages []any
		for _, result := range entry.Results {
			messages = append(messages, message{Role: "tool", Content: result.Text, ToolCallID: result.Call})
		}
		if images, found := entry.ResultImages(); found {
			messages = append(messages, d.fromUser(images, transcript.RoleTool)...)
		}
		return messages
	default:
		return d.fromUser(entry.Content, entry.After)
	}
}

func (d dialect) fromUser(content provider.Content, after transcript.Role) []any {
	shaped := message{Role: "user", Content: content.Text}
	if len(content.Images) > 0 {
		parts := []part{{Type: "text", Text: content.Text}}
		for _, image := range content.Images {
			parts = append(parts, part{Type: "image_url", Image: map[string]string{"url": provider.DataURL(image)}})
		}
		shaped.Content = parts
	}
	if d.alternates && after != "" && after != transcript.RoleAssistant {
		return []any{d.reply(transcript.TextBlocks("Noted.")), shaped}
	}
	return []any{shaped}
}

func (d dialect) reply(blocks []transcript.Block) message {
	shaped := message{Role: "assistant"}
	text := transcript.Message{Blocks: blocks}.Text()
	if text != "" {
		shaped.Content = text
	}
	if d.reasons {
		shaped.ReasoningContent = new("")
	}
	for _, block := range blocks {
		switch {
		case block.Call != nil:
			shaped.ToolCalls = append(shaped.ToolCalls, toolCall{block.Call.ID, "function", functionCall{block.Call.Name, block.Call.Arguments}, validJSON(block.Opaque)})
		case block.Type != transcript.BlockReasoning:
		case block.Opaque == fieldReasoningContent:
			shaped.ReasoningContent = &block.Text
		case block.Opaque == fieldReasoning:
			shaped.Reasoning = block.Text
		case block.Opaque == fieldContent:
			parts := []part{{Type: "thinking", Thinking: []part{{Type: "text", Text: block.Text}}}}
			if text != "" {
				parts = append(parts, part{Type: "text", Text: text})
			}
			shaped.Content = parts
		default:
			shaped.ReasoningDetails = validJSON(block.Opaque)
		}
	}
	if d.signs && len(shaped.ToolCalls) > 0 && shaped.ToolCalls[0].Extra == nil {
		shaped.ToolCalls[0].Extra = json.RawMessage(`{"google":{"thought_signature":"` + provider.GeminiPlaceholder + `"}}`)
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
