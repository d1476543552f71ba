package enginetest

import (
	"encoding/json"
	"errors"
	"fmt"

	"bobbin/shared/transcript"
)

type ollamaFormat struct{}

type ollamaRequest struct {
	Model            string
	Stream, Truncate *bool
	Think            any
	Messages         []ollamaMessage
	Tools            []functionTool
	Options          struct {
		Window    int `json:"num_ctx"`
		MaxOutput int `json:"num_predict"`
	}
}

type ollamaMessage struct {
	Role              transcript.Role
	Content, Thinking string
	Images            [][]byte
	ToolCallID        string `json:"tool_call_id"`
	ToolCalls         []struct {
		ID       string
		Function struct {
			Name      string
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func (ollamaFormat) key(header map[string]string) string { return bearer(header) }

func (ollamaFormat) errorBody(r modelRefusal) object { return object{"error": r.message} }

func (ollamaFormat) wording() wording {
	return wording{
		overflow: "the input length exceeds the context length",
		noModel:  "model '%s' not found",
		lacks:    map[transcript.Feature]string{transcript.FeatureVision: "this model is missing data required for image input"},
	}
}

func (ollamaFormat) read(h *history) error {
	var wire ollamaRequest
	if err := json.Unmarshal(h.Body, &wire); err != nil {
		return err
	}
	h.Model, h.Streamed, h.Window, h.MaxOutput = wire.Model, wire.Stream == nil || *wire.Stream, wire.Options.Window, wire.Options.MaxOutput
	if wire.Think != nil && wire.Think != false {
		h.Effort = fmt.Sprint(wire.Think)
	}
	if wire.Truncate == nil || *wire.Truncate {
		return errors.New("without truncate:false, Ollama would cut the prompt silently")
	}
	return errors.Join(h.addFunctions(wire.Tools), each("messages", wire.Messages, func(message ollamaMessage) error { return message.read(h) }))
}

func (w ollamaMessage) read(h *history) error {
	message := Message{Role: w.Role, Text: w.Content, Reasoning: w.Thinking}
	for _, call := range w.ToolCalls {
		message.Calls = append(message.Calls, transcript.Call{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
	}
	for _, data := range w.Images {
		image, err := checkImage("image/png", data)
		if err != nil {
			if image, err = checkImage("image/jpeg", data); err != nil {
				return err
			}
		}
		message.Images = append(message.Images, image)
	}
	switch {
	case w.Role == "system" && len(h.Messages) == 0:
		h.setSystem(w.Content)
		return nil
	case w.Role == transcript.RoleTool:
		return h.addResult(w.ToolCallID, message)
	}
	return h.add(message)
}

func (f ollamaFormat) stream(a answer) streamParts {
	line := func(reasoning, text string, calls ...transcript.Call) string {
		return toJSON(object{"message": f.message(reasoning, text, calls), "done": false}) + "\n"
	}
	parts := streamParts{
		prose:   []string{line(a.Reasoning, "")},
		finish:  toJSON(f.last(a, f.message("", "", nil))) + "\n",
		failure: toJSON(object{"error": a.Error}) + "\n",
	}
	for _, piece := range a.Text {
		parts.prose = append(parts.prose, line("", piece))
	}
	for _, call := range a.Calls {
		parts.calls = append(parts.calls, line("", "", call))
	}
	return parts
}

func (f ollamaFormat) whole(a answer) object {
	return f.last(a, f.message(a.Reasoning, a.text(), a.Calls))
}

func (ollamaFormat) message(reasoning, text string, calls []transcript.Call) object {
	var written []object
	for _, call := range calls {
		written = append(written, object{"id": call.ID, "function": object{"name": call.Name, "arguments": argumentsValue(call)}})
	}
	return object{"role": "assistant", "content": text, "thinking": reasoning, "tool_calls": written}
}

func (ollamaFormat) last(a answer, message object) object {
	last := object{"message": message, "done": true, "done_reason": a.ending("stop", "stop", "length")}
	if !a.NoUsage {
		last["prompt_eval_count"], last["eval_count"] = a.Usage.Input, a.Usage.Output
	}
	return last
}
