package anthropic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type requestHead struct {
	Model  string  `json:"model"`
	Stream bool    `json:"stream"`
	Tools  []tool  `json:"tools,omitempty"`
	System []block `json:"system,omitempty"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type requestTail struct {
	MaxTokens int64             `json:"max_tokens"`
	Thinking  *thinking         `json:"thinking,omitempty"`
	Output    map[string]string `json:"output_config,omitempty"`
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int64  `json:"budget_tokens,omitempty"`
	Display string `json:"display,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is a content block of any type, in a request or in a reply.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Call      string          `json:"tool_use_id,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Content   any             `json:"content,omitempty"`
	Source    any             `json:"source,omitempty"`
	Cache     json.RawMessage `json:"cache_control,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A reasoning block's Opaque is its signature, or after this prefix the data of redacted thinking.
const redacted = "redacted:"

const cacheMarker = `{"type":"ephemeral"}`

// Encode implements provider.Wire.
func (Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	messages, err := provider.EncodeEntries(request, shape)
	if err != nil {
		return port.HTTPRequest{}, err
	}
	if request.Thread != "" {
		markForCaching(messages)
	}
	body, err := request.Body(head, "messages", messages, tail(request))
	if err != nil {
		return port.HTTPRequest{}, err
	}
	return keyed(request.Connection, "/messages", body), nil
}

func head(request provider.Request) (any, error) {
	tools, err := provider.DeclareTools(request, func(t provider.Tool) tool { return tool{t.Name, t.Description, t.Parameters} })
	fields := requestHead{Model: request.Model, Stream: request.Streams(), Tools: tools}
	if strings.TrimSpace(request.Setup.System) != "" {
		fields.System = []block{{Type: "text", Text: request.Setup.System}}
		// Threads share the setup, so it has a marker of its own.
		if request.Thread != "" {
			fields.System[0].Cache = json.RawMessage(cacheMarker)
		}
	}
	return fields, err
}

// markForCaching marks the end of this request, and the end of the one before:
// the server looks only 20 blocks back from a marker, and one step may add more.
func markForCaching(messages [][]byte) {
	const endOfLastBlock = "}]}"
	marked, endsRequest := 0, true
	for at := len(messages) - 1; at >= 0 && marked < 2; at-- {
		fromUser := bytes.HasPrefix(messages[at], []byte(`{"role":"user"`))
		if fromUser && endsRequest {
			messages[at] = slices.Concat(bytes.TrimSuffix(messages[at], []byte(endOfLastBlock)), []byte(`,"cache_control":`+cacheMarker+endOfLastBlock))
			marked++
		}
		endsRequest = !fromUser
	}
}

func shape(entry provider.Entry) []any {
	switch entry.Role {
	case transcript.RoleAssistant:
		return []any{message{"assistant", reply(entry.Blocks)}}
	case transcript.RoleTool:
		var results []block
		for _, result := range entry.Results {
			// An error may hold only text. The result's own words say how it ended.
			results = append(results, block{Type: "tool_result", Call: result.Call, IsError: result.Failed && len(result.Images) == 0, Content: content(result.Content)})
		}
		return []any{message{"user", results}}
	default:
		return []any{message{"user", content(entry.Content)}}
	}
}

func content(content provider.Content) []block {
	blocks := []block{{Type: "text", Text: content.Text}}
	for _, image := range content.Images {
		blocks = append(blocks, block{Type: "image", Source: imageSource{"base64", image.MediaType, image.Data}})
	}
	return blocks
}

func reply(stored []transcript.Block) []block {
	var blocks []block
	for _, part := range provider.WithoutLastReasoning(stored) {
		data, isRedacted := strings.CutPrefix(part.Opaque, redacted)
		switch {
		case part.Call != nil:
			blocks = append(blocks, block{Type: "tool_use", ID: part.Call.ID, Name: part.Call.Name, Input: json.RawMessage(part.Call.Arguments)})
		case part.Type == transcript.BlockText:
			blocks = append(blocks, block{Type: "text", Text: part.Text})
		case isRedacted:
			blocks = append(blocks, block{Type: "redacted_thinking", Data: data})
		default:
			blocks = append(blocks, block{Type: "thinking", Thinking: &part.Text, Signature: part.Opaque})
		}
	}
	return blocks
}

var budgeted = lazy.Regexp(`claude-(3|[a-z]+-4($|-[015]\b|-\d{8}))`)

// isAdaptive reports whether a model takes a named effort in place of a budget.
func isAdaptive(request provider.Request) bool {
	if request.Traits.Can(transcript.FeatureReasoning) || len(request.Traits.Efforts) > 0 {
		return len(request.Traits.Efforts) > 0
	}
	return strings.Contains(request.Model, "claude-") && !budgeted().MatchString(request.Model)
}

func tail(request provider.Request) requestTail {
	const safeOutput, mostOutput, leastBudget = 8192, 64_000, 1024
	limit := cmp.Or(request.MaxOutput, min(request.Traits.OutputTokens, mostOutput), safeOutput+request.Budget())
	fields := requestTail{MaxTokens: limit}
	switch budget := min(request.Budget(), limit*3/4); {
	case request.NamedEffort() == "":
	case isAdaptive(request):
		// The newer models send only a signature unless they are asked for more.
		fields.Thinking, fields.Output = &thinking{Type: "adaptive", Display: "summarized"}, map[string]string{"effort": request.NamedEffort()}
	case budget >= leastBudget && loopOpensWithThinking(request):
		fields.Thinking = &thinking{Type: "enabled", Budget: budget}
	}
	return fields
}

// loopOpensWithThinking is false in a tool loop that another model began, or that lost its
// thinking to a new prefix. A budget cannot be turned on there.
func loopOpensWithThinking(request provider.Request) bool {
	opens := true
	for _, message := range slices.Backward(request.Messages) {
		switch message.Role {
		case transcript.RoleTool:
		case transcript.RoleAssistant:
			opens = request.Wrote(message) && len(message.Blocks) > 0 && message.Blocks[0].Type == transcript.BlockReasoning
		default:
			return opens
		}
	}
	return opens
}
