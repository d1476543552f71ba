package enginetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/transcript"
)

type anthropicFormat struct{}

type anthropicRequest struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	System    []anthropicBlock
	Messages  []anthropicMessage
	Tools     []anthropicTool
	Thinking  struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	Output struct{ Effort string } `json:"output_config"`
}

type anthropicTool struct {
	Name, Description string
	Schema            json.RawMessage `json:"input_schema"`
}

type anthropicMessage struct {
	Role    transcript.Role
	Content []anthropicBlock
}

type anthropicBlock struct {
	Type, Text, ID, Name, Signature, Data string

	Thinking *string
	Input    json.RawMessage
	Call     string `json:"tool_use_id"`
	IsError  bool   `json:"is_error"`
	Content  []anthropicBlock
	Cache    struct{ Type string } `json:"cache_control"`
	Source   struct {
		Type      string
		MediaType string `json:"media_type"`
		Data      []byte
	}
}

func (anthropicFormat) key(header map[string]string) string { return header["x-api-key"] }

func (anthropicFormat) errorBody(r modelRefusal) object {
	kinds := map[int]string{401: "authentication_error", 403: "permission_error", 404: "not_found_error", 429: "rate_limit_error", 500: "api_error", 529: "overloaded_error"}
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[r.status], "invalid_request_error"), "message": r.message}}
}

func (anthropicFormat) wording() wording {
	return wording{overflow: "prompt is too long: %d tokens > %d maximum", noModel: "model: %s"}
}

func (anthropicFormat) read(h *history) error {
	var wire anthropicRequest
	if err := h.decodeStrictly(&wire); err != nil {
		return err
	}
	h.Model, h.Streamed, h.MaxOutput, h.Effort, h.asksForReasoning = wire.Model, wire.Stream, wire.MaxTokens, wire.Output.Effort, wire.Thinking.Type != ""
	budgeted := wire.Thinking.Type == "enabled"
	if budgeted {
		h.Effort = strconv.Itoa(wire.Thinking.Budget)
	}
	switch {
	case h.Header["anthropic-version"] == "" || wire.MaxTokens < 1:
		return errors.New("the header anthropic-version and max_tokens are required")
	case budgeted && (wire.Thinking.Budget < 1024 || wire.Thinking.Budget >= wire.MaxTokens):
		return errors.New("budget_tokens must be at least 1024, and less than max_tokens")
	case budgeted && !wire.loopOpensWithThinking():
		return errors.New("a final assistant turn must start with a thinking block")
	case bytes.Count(h.Body, []byte(`"cache_control":{`)) > 4:
		return errors.New("a maximum of 4 blocks with cache_control may be provided")
	}
	return errors.Join(
		each("system", wire.System, func(block anthropicBlock) error { h.setSystem(block.Text); return block.checkText() }),
		each("tools", wire.Tools, func(tool anthropicTool) error { return h.addTool(tool.Name, tool.Description, tool.Schema) }),
		each("messages", wire.Messages, func(message anthropicMessage) error {
			if message.Role == transcript.RoleUser {
				return message.readUser(h)
			}
			return message.readReply(h)
		}))
}

// loopOpensWithThinking looks at the first of the replies that only results have followed since.
// Anthropic once refused a loop that does not, and now turns thinking off without a word.
func (w anthropicRequest) loopOpensWithThinking() bool {
	opens := true
	for _, message := range slices.Backward(w.Messages) {
		switch {
		case len(message.Content) == 0:
		case message.Role == transcript.RoleAssistant:
			opens = strings.HasSuffix(message.Content[0].Type, "thinking")
		case message.Content[0].Type != "tool_result":
			return opens
		}
	}
	return opens
}

func (b anthropicBlock) checkText() error {
	if b.Type != "text" || strings.TrimSpace(b.Text) == "" {
		return fmt.Errorf("a block of type %q is not allowed here, or holds only white space", b.Type)
	}
	return nil
}

func (w anthropicMessage) readUser(h *history) error {
	err := each("content", w.Content, func(block anthropicBlock) error {
		switch block.Type {
		case "tool_result":
			return block.readResult(h)
		case "image":
			image, err := checkImage(block.Source.MediaType, block.Source.Data)
			return errors.Join(err, h.addImage(image))
		}
		return errors.Join(block.checkText(), h.add(Message{Role: w.Role, Text: block.Text}))
	})
	switch {
	case len(w.Content) == 0:
		return errors.New("content is required")
	case err == nil && len(h.unanswered) > 0:
		return h.noResult()
	}
	return err
}

func (b anthropicBlock) readResult(h *history) error {
	var result Message
	err := each("content", b.Content, func(block anthropicBlock) error {
		if result.Text += block.Text; block.Type != "image" {
			return block.checkText()
		}
		if b.IsError {
			return errors.New("all content must be of type text if is_error is true")
		}
		image, err := checkImage(block.Source.MediaType, block.Source.Data)
		result.Images = append(result.Images, image)
		return err
	})
	return errors.Join(err, h.addResult(b.Call, result))
}

func (w anthropicMessage) readReply(h *history) error {
	message := Message{Role: w.Role}
	err := each("content", w.Content, func(block anthropicBlock) error {
		switch block.Type {
		case "thinking":
			if block.Thinking == nil || block.Signature != thinkingSignature(*h.Request, *block.Thinking) {
				return errors.New("invalid `signature` in `thinking` block: it is bound to another model or conversation")
			}
			message.Reasoning += *block.Thinking
			return nil
		case "tool_use":
			if !toolName.MatchString(block.ID) || slices.Contains(h.callIDs, block.ID) {
				return fmt.Errorf("the tool_use id %q is malformed or repeated", block.ID)
			}
			message.Calls = append(message.Calls, transcript.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
			return nil
		}
		message.Text += block.Text
		return block.checkText()
	})
	if err == nil && len(w.Content) > 0 && w.Content[len(w.Content)-1].Type == "thinking" {
		return errors.New("the final block in an assistant message cannot be `thinking`")
	}
	return errors.Join(err, h.add(message))
}

// thinkingSignature binds thinking to all that came before it.
func thinkingSignature(before Request, thinking string) string {
	return sign(before.Model, before.System, before.Tools, before.Messages, thinking)
}

// thinks is true for every reply to a request with a budget, as it is of the real models.
func (anthropicFormat) thinks(a answer) bool {
	_, err := strconv.Atoi(a.request.Effort)
	return a.Reasoning != "" || err == nil
}

func (f anthropicFormat) stream(a answer) streamParts {
	index := -1
	start := func(block object) string {
		index++
		return namedEvent("content_block_start", object{"index": index, "content_block": block})
	}
	delta := func(kind, field, text string) string {
		return namedEvent("content_block_delta", object{"index": index, "delta": object{"type": kind, field: text}})
	}
	stop := func() string { return namedEvent("content_block_stop", object{"index": index}) }

	opening := f.usage(a.Usage)
	opening["output_tokens"] = 1
	closing := object{"output_tokens": a.Usage.Output, "input_tokens": nil, "output_tokens_details": object{"thinking_tokens": a.Usage.Reasoning}}
	parts := streamParts{
		prose:   []string{namedEvent("message_start", object{"message": a.withUsage(object{"role": "assistant", "content": []object{}}, "usage", opening)}) + namedEvent("ping", object{})},
		finish:  namedEvent("message_delta", a.withUsage(object{"delta": object{"stop_reason": a.ending("end_turn", "tool_use", "max_tokens")}}, "usage", closing)) + namedEvent("message_stop", object{}),
		failure: namedEvent("error", f.errorBody(modelRefusal{message: a.Error})),
	}
	if f.thinks(a) {
		parts.prose = append(parts.prose, start(object{"type": "thinking", "thinking": "", "signature": ""})+delta("thinking_delta", "thinking", a.Reasoning)+
			delta("signature_delta", "signature", thinkingSignature(a.request, a.Reasoning))+stop())
	}
	if len(a.Text) > 0 {
		parts.prose = append(parts.prose, start(object{"type": "text", "text": ""}))
		for _, piece := range a.Text {
			parts.prose = append(parts.prose, delta("text_delta", "text", piece))
		}
		parts.calls = append(parts.calls, stop())
	}
	for _, call := range a.Calls {
		first, rest := halves(call.Arguments)
		parts.calls = append(parts.calls, start(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}})+
			delta("input_json_delta", "partial_json", first)+delta("input_json_delta", "partial_json", rest)+stop())
	}
	return parts
}

func (f anthropicFormat) whole(a answer) object {
	content := []object{}
	if f.thinks(a) {
		content = append(content, object{"type": "thinking", "thinking": a.Reasoning, "signature": thinkingSignature(a.request, a.Reasoning)})
	}
	if len(a.Text) > 0 {
		content = append(content, object{"type": "text", "text": a.text()})
	}
	for _, call := range a.Calls {
		content = append(content, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": argumentsValue(call)})
	}
	return a.withUsage(object{"type": "message", "role": "assistant", "content": content, "stop_reason": a.ending("end_turn", "tool_use", "max_tokens")}, "usage", f.usage(a.Usage))
}

func (anthropicFormat) usage(u *transcript.Usage) object {
	return object{
		"input_tokens": u.Input - u.CacheRead - u.CacheWrite, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite,
		"output_tokens": u.Output, "output_tokens_details": object{"thinking_tokens": u.Reasoning},
	}
}
