package enginetest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// modelRefusal is an HTTP error, before it is put in a wire's format.
type modelRefusal struct {
	status        int
	code, message string
}

// Ollama sends no words with this one.
var foreignOrigin = modelRefusal{status: 403, message: "the Origin is not allowed"}

func (r modelRefusal) response(kind api.ConnectionKind, header map[string]string) port.HTTPResponse {
	if r == foreignOrigin {
		return wholeResponse(r.status, header, "")
	}
	return wholeResponse(r.status, header, toJSON(r.body(kind)))
}

func (r modelRefusal) body(kind api.ConnectionKind) object {
	if kind == api.KindOllama {
		return object{"error": r.message}
	}
	return object{"error": object{"message": r.message, "type": "invalid_request_error", "param": nil, "code": r.code}}
}

// wireRequest has the fields of both formats. Neither shares the engine's own types, so that it checks them.
type wireRequest struct {
	Model    string        `json:"model"`
	Stream   *bool         `json:"stream"`
	Messages []wireMessage `json:"messages"`
	Tools    []struct {
		Type     string `json:"type"`
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		} `json:"function"`
	} `json:"tools"`
	MaxTokens           int   `json:"max_tokens"`
	MaxCompletionTokens int   `json:"max_completion_tokens"`
	Truncate            *bool `json:"truncate"`
	Options             struct {
		Window int `json:"num_ctx"`
	} `json:"options"`
}

type wireMessage struct {
	Role      string  `json:"role"`
	Content   *string `json:"content"`
	ToolCalls []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string
			Arguments json.RawMessage
		} `json:"function"`
	} `json:"tool_calls"`
	ToolCallID string `json:"tool_call_id"`
}

// admit fills in the request from its body, and says why a real server would refuse it.
func (m *Model) admit(request *Request) *modelRefusal {
	var wire wireRequest
	err := json.Unmarshal(request.Body, &wire)
	if err == nil {
		request.Model = wire.Model
		err = errors.Join(wire.readTools(request), wire.readMessages(request), wire.checkOptions(request.Kind))
	}
	if request.Kind == api.KindOllama && strings.HasPrefix(request.Header["origin"], "chrome-extension:") {
		return &foreignOrigin
	}
	if refused := m.checkKey(request.Header); refused != nil {
		return refused
	}
	switch {
	case err != nil:
		return &modelRefusal{400, "invalid_request", err.Error()}
	case m.Models != nil && !slices.Contains(m.Models, wire.Model):
		return &modelRefusal{404, "model_not_found", fmt.Sprintf("model '%s' not found", wire.Model)}
	}
	return m.checkSize(*request, wire)
}

// checkKey repeats a wrong key, as some servers do.
func (m *Model) checkKey(header map[string]string) *modelRefusal {
	if m.Key == "" || header["authorization"] == "Bearer "+m.Key {
		return nil
	}
	return &modelRefusal{401, "invalid_api_key", "Incorrect API key provided: " + strings.TrimPrefix(header["authorization"], "Bearer ")}
}

func (m *Model) checkSize(request Request, wire wireRequest) *modelRefusal {
	if request.Kind == api.KindOllama {
		if request.Tokens > cmp.Or(wire.Options.Window, 4096) || m.Window > 0 && request.Tokens > m.Window {
			return &modelRefusal{status: 400, message: "the input length exceeds the context length"}
		}
		return nil
	}
	if wanted := request.Tokens + wire.MaxTokens + wire.MaxCompletionTokens; m.Window > 0 && wanted > m.Window {
		return &modelRefusal{400, "context_length_exceeded", fmt.Sprintf(
			"This model's maximum context length is %d tokens. However, you requested %d tokens (%d in the messages, %d in the completion).",
			m.Window, wanted, request.Tokens, wanted-request.Tokens)}
	}
	return nil
}

func (w wireRequest) checkOptions(kind api.ConnectionKind) error {
	switch {
	case w.Model == "":
		return errors.New("model is required")
	case w.Stream == nil && kind == api.KindChat, w.Stream != nil && !*w.Stream:
		return errors.New("this server only streams")
	case kind == api.KindOllama && (w.Truncate == nil || *w.Truncate):
		return errors.New("without truncate:false, Ollama would cut the prompt silently")
	case w.Tools != nil && len(w.Tools) == 0:
		return errors.New("tools must not be an empty array")
	}
	return nil
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (w wireRequest) readTools(request *Request) error {
	for _, tool := range w.Tools {
		spec := transcript.ToolSpec{Name: tool.Function.Name, Description: tool.Function.Description, Schema: string(tool.Function.Parameters)}
		request.Tools = append(request.Tools, spec)
		request.Tokens += countTokens(spec.Name, spec.Description, spec.Schema)
		var root struct {
			Type                string
			AnyOf, OneOf, AllOf json.RawMessage
		}
		if tool.Type != "function" || !toolName.MatchString(spec.Name) {
			return fmt.Errorf("invalid tool %q of type %q", spec.Name, tool.Type)
		}
		if json.Unmarshal(tool.Function.Parameters, &root) != nil || root.Type != "object" || len(root.AnyOf)+len(root.OneOf)+len(root.AllOf) > 0 {
			return fmt.Errorf("invalid schema for function %q: its root must be a plain object", spec.Name)
		}
	}
	return nil
}

func (w wireRequest) readMessages(request *Request) error {
	var unanswered []string
	for at, wire := range w.Messages {
		message, err := wire.read(request.Kind)
		if err != nil {
			return fmt.Errorf("messages[%d]: %w", at, err)
		}
		request.Tokens += countTokens(message.Text)
		switch {
		case wire.Role == "system" && at == 0:
			request.System = message.Text
			continue
		case wire.Role == "tool" && !slices.Contains(unanswered, wire.ToolCallID):
			return fmt.Errorf("messages[%d]: a message with role 'tool' must answer a preceding tool call", at)
		case wire.Role == "tool":
			unanswered = slices.DeleteFunc(unanswered, func(id string) bool { return id == wire.ToolCallID })
		case wire.Role != "user" && wire.Role != "assistant":
			return fmt.Errorf("messages[%d]: invalid role %q", at, wire.Role)
		case len(unanswered) > 0:
			return fmt.Errorf("messages[%d]: these tool calls have no result: %q", at, unanswered)
		}
		for _, call := range message.Calls {
			if call.ID == "" || slices.Contains(unanswered, call.ID) {
				return fmt.Errorf("messages[%d]: the tool call id %q is empty or repeated", at, call.ID)
			}
			unanswered = append(unanswered, call.ID)
			request.Tokens += countTokens(call.Name, call.Arguments)
		}
		request.Messages = append(request.Messages, message)
	}
	switch {
	case len(unanswered) > 0:
		return fmt.Errorf("these tool calls have no result: %q", unanswered)
	case len(request.Messages) == 0 || request.Last().Role == transcript.RoleAssistant:
		return errors.New("the last message must come from the user or a tool")
	}
	return nil
}

func (w wireMessage) read(kind api.ConnectionKind) (Message, error) {
	message := Message{Role: transcript.Role(w.Role)}
	if w.Content != nil {
		message.Text = *w.Content
	}
	if len(w.ToolCalls) == 0 && (w.Content == nil || message.Text == "" && w.Role != "tool") {
		return message, errors.New("content is required")
	}
	for _, call := range w.ToolCalls {
		arguments := string(call.Function.Arguments)
		if kind == api.KindChat && json.Unmarshal(call.Function.Arguments, &arguments) != nil {
			return message, errors.New("tool call arguments must be a string")
		}
		if !isObject(arguments) {
			return message, errors.New("failed to parse tool call arguments as a JSON object")
		}
		if w.Role != "assistant" || !toolName.MatchString(call.Function.Name) {
			return message, fmt.Errorf("invalid tool call %q in a message with role %q", call.Function.Name, w.Role)
		}
		message.Calls = append(message.Calls, transcript.Call{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
	}
	return message, nil
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// countTokens adds four for the markers that a template puts around each item.
func countTokens(texts ...string) int {
	bytes := 0
	for _, text := range texts {
		bytes += len(text)
	}
	return 4 + (bytes+3)/4
}
