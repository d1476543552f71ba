package enginetest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"bobbin/shared/transcript"
)

type chatFormat struct{}

type chatRequest struct {
	Model               string
	Stream              bool
	StreamOptions       object `json:"stream_options"`
	Messages            []chatMessage
	Tools               []functionTool
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	Effort              string `json:"reasoning_effort"`
	Reasoning           struct{ Effort string }
}

type functionTool struct {
	Type     string
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

type chatMessage struct {
	Role       transcript.Role
	Content    json.RawMessage
	Reasoning  string `json:"reasoning_content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (chatFormat) key(header map[string]string) string { return bearer(header) }

func (chatFormat) errorBody(r modelRefusal) object { return openAIError(r) }

func (chatFormat) wording() wording {
	return wording{
		overflow: "This model's maximum context length is %[2]d tokens. However, you requested %[1]d tokens.",
		noModel:  "The model `%s` does not exist or you do not have access to it.",
		lacks: map[transcript.Feature]string{
			transcript.FeatureVision:    "Invalid content type. image_url is only supported by certain models.",
			transcript.FeatureReasoning: "Unrecognized request argument supplied: reasoning_effort",
		},
	}
}

func (chatFormat) read(h *history) error {
	var wire chatRequest
	if err := json.Unmarshal(h.Body, &wire); err != nil {
		return err
	}
	h.Model, h.Streamed, h.MaxOutput, h.Effort = wire.Model, wire.Stream, wire.MaxTokens+wire.MaxCompletionTokens, cmp.Or(wire.Effort, wire.Reasoning.Effort)
	switch {
	case !wire.Stream && wire.StreamOptions != nil:
		return errors.New("the 'stream_options' parameter is only allowed when 'stream' is true")
	case wire.MaxTokens > 0 && strings.HasPrefix(wire.Model, "gpt-5"):
		return errors.New("use 'max_completion_tokens' instead of 'max_tokens'")
	}
	return errors.Join(h.addFunctions(wire.Tools), each("messages", wire.Messages, func(message chatMessage) error { return message.read(h) }))
}

func (h *history) addFunctions(tools []functionTool) error {
	if tools != nil && len(tools) == 0 {
		return errEmptyTools
	}
	return each("tools", tools, func(tool functionTool) error {
		if tool.Type != "function" {
			return fmt.Errorf("invalid type %q", tool.Type)
		}
		return h.addTool(tool.Function.Name, tool.Function.Description, tool.Function.Parameters)
	})
}

func (w chatMessage) read(h *history) error {
	message, err := w.content()
	if err != nil {
		return err
	}
	const longestID = 40
	mistral := strings.Contains(h.Model, "mistral")
	for _, call := range w.ToolCalls {
		if len(call.ID) > longestID || mistral && len(call.ID) != 9 {
			return fmt.Errorf("the tool call id %q has the wrong length", call.ID)
		}
		message.Calls = append(message.Calls, transcript.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	switch {
	case w.Role == "system" && len(h.Messages) == 0:
		h.setSystem(message.Text)
		return nil
	case w.Role == transcript.RoleTool:
		return h.addResult(w.ToolCallID, message)
	case mistral && w.Role == transcript.RoleUser && h.Last().Role == transcript.RoleTool:
		return errors.New("unexpected role 'user' after role 'tool'")
	}
	return h.add(message)
}

func (w chatMessage) content() (Message, error) {
	message := Message{Role: w.Role, Reasoning: w.Reasoning}
	if w.Content == nil && w.Role == transcript.RoleAssistant || json.Unmarshal(w.Content, &message.Text) == nil {
		return message, nil
	}
	var parts []struct {
		Type, Text string
		Image      struct{ URL string } `json:"image_url"`
	}
	if err := json.Unmarshal(w.Content, &parts); err != nil {
		return message, errors.New("content is required")
	}
	for _, part := range parts {
		if message.Text += part.Text; part.Type == "text" {
			continue
		}
		image, err := imageAt(part.Image.URL)
		if err != nil || part.Type != "image_url" || w.Role != transcript.RoleUser {
			return message, errors.Join(err, errors.New("only a message with role 'user' may hold an image URL"))
		}
		message.Images = append(message.Images, image)
	}
	return message, nil
}

func (f chatFormat) stream(a answer) streamParts {
	chunk := func(delta object, finish any) string {
		return dataEvent(object{"object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	parts := streamParts{
		prose:   []string{chunk(object{"role": "assistant", "content": "", "reasoning_content": a.Reasoning}, nil)},
		finish:  chunk(object{}, a.ending("stop", "tool_calls", "length")),
		failure: dataEvent(openAIError(modelRefusal{message: a.Error})),
	}
	for _, piece := range a.Text {
		parts.prose = append(parts.prose, chunk(object{"content": piece}, nil))
	}
	for index, call := range a.Calls {
		start, rest := halves(call.Arguments)
		first := object{"index": index, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": start}}
		second := object{"index": index, "function": object{"arguments": rest}}
		parts.calls = append(parts.calls, chunk(object{"tool_calls": []object{first}}, nil)+chunk(object{"tool_calls": []object{second}}, nil))
	}
	if strings.Contains(string(a.request.Body), `"include_usage":true`) {
		parts.finish += dataEvent(a.withUsage(object{"choices": []object{}}, "usage", f.usage(a.Usage)))
	}
	parts.finish += "data: [DONE]\n\n"
	return parts
}

func (f chatFormat) whole(a answer) object {
	var calls []object
	for _, call := range a.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	message := object{"role": "assistant", "content": a.text(), "reasoning_content": a.Reasoning, "tool_calls": calls}
	choice := object{"index": 0, "message": message, "finish_reason": a.ending("stop", "tool_calls", "length")}
	return a.withUsage(object{"object": "chat.completion", "choices": []object{choice}}, "usage", f.usage(a.Usage))
}

func (chatFormat) usage(u *transcript.Usage) object {
	usage := object{
		"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
	if u.Cost != nil {
		usage["cost"], usage["is_byok"] = *u.Cost, false
	}
	return usage
}
