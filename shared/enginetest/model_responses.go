package enginetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/transcript"
)

type responsesFormat struct{}

type responsesRequest struct {
	Model, Instructions string

	Stream    bool
	Store     *bool
	Include   []string
	Input     []responsesItem
	Tools     []responsesTool
	MaxOutput int    `json:"max_output_tokens"`
	CacheKey  string `json:"prompt_cache_key"`
	Reasoning *struct{ Effort, Summary string }
}

type responsesTool struct {
	Type, Name, Description string

	Parameters json.RawMessage
	Strict     *bool
}

type responsesItem struct {
	Type, ID, Status, Phase, Name, Arguments string

	Role            transcript.Role
	Call            string `json:"call_id"`
	Content, Output json.RawMessage
	Summary         []struct{ Type, Text string }
	Encrypted       string `json:"encrypted_content"`
}

const encryptedReasoning = "reasoning.encrypted_content"

// afterReasoning ends the id of an item that the server knows to have followed reasoning.
const afterReasoning = "_r"

func (responsesFormat) key(header map[string]string) string { return bearer(header) }

func (responsesFormat) errorBody(r modelRefusal) object { return openAIError(r) }

func (responsesFormat) wording() wording {
	return wording{
		overflow: "Your input exceeds the context window of this model. Please adjust your input and try again.",
		noModel:  "The requested model '%s' does not exist.",
		lacks: map[transcript.Feature]string{
			transcript.FeatureReasoning: "Encrypted content is not supported with this model.",
			transcript.FeatureStreaming: "Your organization must be verified to stream this model.",
		},
	}
}

func (responsesFormat) read(h *history) error {
	var wire responsesRequest
	if err := h.decodeStrictly(&wire); err != nil {
		return err
	}
	h.Model, h.Streamed, h.MaxOutput = wire.Model, wire.Stream, wire.MaxOutput
	if h.asksForReasoning = slices.Contains(wire.Include, encryptedReasoning); wire.Reasoning != nil {
		h.Effort, h.asksForReasoning = wire.Reasoning.Effort, true
	}
	if wire.Instructions != "" {
		h.setSystem(wire.Instructions)
	}
	switch {
	case wire.Store == nil || *wire.Store:
		return errors.New("without store:false, the server would keep the conversation")
	case wire.MaxOutput > 0 && wire.MaxOutput < 16, len(wire.CacheKey) > 64:
		return errors.New("max_output_tokens is below 16, or prompt_cache_key is longer than 64")
	}
	reader := &responsesReader{history: h}
	return errors.Join(each("tools", wire.Tools, func(tool responsesTool) error {
		if tool.Type != "function" || tool.Strict == nil || *tool.Strict {
			return errors.New("a tool must be a function with strict:false, or the model would fill in every argument")
		}
		return h.addTool(tool.Name, tool.Description, tool.Parameters)
	}), each("input", wire.Input, reader.read), reader.endReply())
}

// responsesReader gathers the items of each reply into one message.
type responsesReader struct {
	*history
	reply *Message
	// reasoned is true within a reply that has reasoning, and dangling until an item has followed that.
	reasoned, dangling bool
}

func (r *responsesReader) read(item responsesItem) error {
	switch {
	case item.Type == "function_call_output":
		result, err := responsesContent(item.Output, "input_text")
		return errors.Join(err, r.endReply(), r.addResult(item.Call, result))
	case item.Role == transcript.RoleUser:
		message, err := responsesContent(item.Content, "input_text")
		message.Role = item.Role
		return errors.Join(err, r.endReply(), r.add(message))
	case strings.HasSuffix(item.ID, afterReasoning) && !r.reasoned:
		return fmt.Errorf("item %q was provided without its required 'reasoning' item", item.ID)
	case r.reply == nil:
		r.reply = &Message{Role: transcript.RoleAssistant}
	}
	return r.readOutput(item)
}

func (r *responsesReader) readOutput(item responsesItem) error {
	r.dangling = r.dangling && item.ID == ""
	switch {
	case item.Type == "reasoning":
		if item.Summary == nil || item.Encrypted != sign(r.Model, item.ID) {
			return fmt.Errorf("item %q is not stored, and its encrypted content could not be verified", item.ID)
		}
		for _, part := range item.Summary {
			r.reply.Reasoning += part.Text
		}
		r.reasoned, r.dangling = true, true
	case item.Type == "function_call" && len(item.Call) <= 64 && (item.ID == "" || strings.HasPrefix(item.ID, "fc")):
		r.reply.Calls = append(r.reply.Calls, transcript.Call{ID: item.Call, Name: item.Name, Arguments: item.Arguments})
	case item.Role == transcript.RoleAssistant:
		message, err := responsesContent(item.Content, "output_text")
		r.reply.Text += message.Text
		return err
	default:
		return fmt.Errorf("invalid item of type %q and role %q", item.Type, item.Role)
	}
	return nil
}

func (r *responsesReader) endReply() error {
	reply, dangling := r.reply, r.dangling
	r.reply, r.reasoned, r.dangling = nil, false, false
	switch {
	case dangling:
		return errors.New("an item of type 'reasoning' was provided without its required following item")
	case reply == nil:
		return nil
	}
	return r.add(*reply)
}

func responsesContent(content json.RawMessage, textType string) (message Message, err error) {
	if json.Unmarshal(content, &message.Text) == nil {
		return message, nil
	}
	var parts []struct {
		Type, Text string
		URL        string `json:"image_url"`
	}
	if err := json.Unmarshal(content, &parts); err != nil {
		return message, errors.New("content is required")
	}
	for _, part := range parts {
		if message.Text += part.Text; part.Type == textType {
			continue
		}
		image, err := imageAt(part.URL)
		if err != nil || part.Type != "input_image" {
			return message, errors.Join(err, fmt.Errorf("invalid part of type %q", part.Type))
		}
		message.Images = append(message.Images, image)
	}
	return message, nil
}

// items is the reply's output: at most one of reasoning, at most one message, and the calls.
func (responsesFormat) items(a answer) []object {
	items, suffix := []object{}, ""
	if a.Reasoning != "" {
		item := object{"type": "reasoning", "id": "rs_" + a.id, "summary": []object{{"type": "summary_text", "text": a.Reasoning}}}
		if strings.Contains(string(a.request.Body), encryptedReasoning) {
			item["encrypted_content"] = sign(a.request.Model, item["id"])
		}
		items, suffix = append(items, item), afterReasoning
	}
	if len(a.Text) > 0 {
		content := []object{{"type": "output_text", "text": a.text(), "annotations": []object{}}}
		items = append(items, object{"type": "message", "id": "msg_" + a.id + suffix, "role": "assistant", "content": content})
	}
	for at, call := range a.Calls {
		items = append(items, object{"type": "function_call", "id": fmt.Sprint("fc_", a.id, "_", at, suffix), "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
	}
	return items
}

func (f responsesFormat) stream(a answer) streamParts {
	parts := streamParts{
		prose:  []string{namedEvent("response.created", object{"response": object{"status": "in_progress", "error": nil}})},
		finish: namedEvent(a.ending("response.completed", "response.completed", "response.incomplete"), object{"response": f.whole(a)}),
		failure: namedEvent("error", object{"message": a.Error}) +
			namedEvent("response.failed", object{"response": object{"status": "failed", "error": object{"message": a.Error}}}),
	}
	for index, item := range f.items(a) {
		delta := func(name, text string) string {
			return namedEvent("response."+name+".delta", object{"output_index": index, "item_id": item["id"], "delta": text})
		}
		added := namedEvent("response.output_item.added", object{"output_index": index, "item": object{"type": item["type"], "id": item["id"]}})
		done := namedEvent("response.output_item.done", object{"output_index": index, "item": item})
		switch item["type"] {
		case "reasoning":
			parts.prose = append(parts.prose, added+delta("reasoning_summary_text", a.Reasoning)+done)
		case "message":
			parts.prose = append(parts.prose, added)
			for _, piece := range a.Text {
				parts.prose = append(parts.prose, delta("output_text", piece))
			}
			parts.calls = append(parts.calls, done)
		default:
			first, rest := halves(fmt.Sprint(item["arguments"]))
			parts.calls = append(parts.calls, added+delta("function_call_arguments", first)+delta("function_call_arguments", rest)+done)
		}
	}
	return parts
}

func (f responsesFormat) whole(a answer) object {
	response := object{"object": "response", "status": a.ending("completed", "completed", "incomplete"), "error": nil, "output": f.items(a)}
	if a.Clipped {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	return a.withUsage(response, "usage", object{
		"input_tokens": a.Usage.Input, "input_tokens_details": object{"cached_tokens": a.Usage.CacheRead, "cache_write_tokens": a.Usage.CacheWrite},
		"output_tokens": a.Usage.Output, "output_tokens_details": object{"reasoning_tokens": a.Usage.Reasoning},
	})
}
