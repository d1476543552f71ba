package enginetest

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bobbin/shared/transcript"
)

const imageTokens = 500

// history fills in a request, and holds it to the rules that all formats share.
type history struct {
	*Request
	// asksForReasoning is set by an option other than the effort that only a reasoning model takes.
	asksForReasoning    bool
	callIDs, unanswered []string
}

// decodeStrictly is for the APIs that refuse a field that they do not know.
func (h *history) decodeStrictly(target any) error {
	decoder := json.NewDecoder(bytes.NewReader(h.Body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(target)
}

func (h *history) setSystem(text string) {
	h.System = text
	h.Tokens += countTokens(text)
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (h *history) addTool(name, description string, schema json.RawMessage) error {
	var root struct {
		Type                string
		AnyOf, OneOf, AllOf json.RawMessage
	}
	switch {
	case !toolName.MatchString(name) || slices.ContainsFunc(h.Tools, func(tool transcript.ToolSpec) bool { return tool.Name == name }):
		return fmt.Errorf("the tool name %q is invalid or repeated", name)
	case json.Unmarshal(schema, &root) != nil || root.Type != "object" || len(root.AnyOf)+len(root.OneOf)+len(root.AllOf) > 0:
		return fmt.Errorf("invalid schema for function %q: its root must be a plain object", name)
	}
	h.Tools = append(h.Tools, transcript.ToolSpec{Name: name, Description: description, Schema: string(schema)})
	h.Tokens += countTokens(name, description, string(schema))
	return nil
}

// add appends a message of the user or the model.
func (h *history) add(message Message) error {
	switch {
	case message.Role != transcript.RoleUser && message.Role != transcript.RoleAssistant:
		return fmt.Errorf("invalid role %q", message.Role)
	case len(h.unanswered) > 0:
		return h.noResult()
	case message.Text == "" && len(message.Calls)+len(message.Images) == 0:
		return errors.New("content is required")
	}
	for _, call := range message.Calls {
		switch {
		case message.Role != transcript.RoleAssistant || !toolName.MatchString(call.Name):
			return fmt.Errorf("invalid tool call %q in a message with role %q", call.Name, message.Role)
		case call.ID == "" || slices.Contains(h.unanswered, call.ID):
			return fmt.Errorf("the tool call id %q is empty or repeated", call.ID)
		case !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") || !json.Valid([]byte(call.Arguments)):
			return errors.New("failed to parse tool call arguments as a JSON object")
		}
		h.callIDs, h.unanswered = append(h.callIDs, call.ID), append(h.unanswered, call.ID)
		h.Tokens += countTokens(call.Name, call.Arguments)
	}
	h.keep(message)
	return nil
}

func (h *history) addResult(call string, result Message) error {
	at := slices.Index(h.unanswered, call)
	if at < 0 {
		return fmt.Errorf("the result for %q must answer a preceding tool call", call)
	}
	h.unanswered = slices.Delete(h.unanswered, at, at+1)
	result.Role = transcript.RoleTool
	h.keep(result)
	return nil
}

// addImage is for the formats in which an image is a part beside the user's text.
func (h *history) addImage(image transcript.Image) error {
	if h.Last().Role != transcript.RoleUser {
		return h.add(Message{Role: transcript.RoleUser, Images: []transcript.Image{image}})
	}
	last := &h.Messages[len(h.Messages)-1]
	last.Images = append(last.Images, image)
	h.Tokens += imageTokens
	return nil
}

func (h *history) keep(message Message) {
	h.Messages = append(h.Messages, message)
	h.Tokens += countTokens(message.Text) + imageTokens*len(message.Images)
}

func (h *history) noResult() error {
	return fmt.Errorf("these tool calls have no result: %q", h.unanswered)
}

func (h *history) end() error {
	switch {
	case h.Model == "":
		return errors.New("model is required")
	case len(h.unanswered) > 0:
		return h.noResult()
	case len(h.Messages) == 0 || h.Last().Role == transcript.RoleAssistant:
		return errors.New("the last message must come from the user or a tool")
	}
	return nil
}

// each reads a list of the request, and names the place of the first fault.
func each[T any](name string, items []T, read func(T) error) error {
	for at, item := range items {
		if err := read(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", name, at, err)
		}
	}
	return nil
}

var imageOpenings = map[string]string{"image/png": "\x89PNG", "image/jpeg": "\xff\xd8\xff"}

func checkImage(mediaType string, data []byte) (transcript.Image, error) {
	if opening, known := imageOpenings[mediaType]; !known || !bytes.HasPrefix(data, []byte(opening)) {
		return transcript.Image{}, fmt.Errorf("the image does not match its media type, %q", mediaType)
	}
	return transcript.Image{MediaType: mediaType, Data: data}, nil
}

func imageAt(url string) (transcript.Image, error) {
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return transcript.Image{}, fmt.Errorf("invalid image URL: %w", err)
	}
	return checkImage(mediaType, data)
}

// sign stands for a provider's signature: nothing but the same values gives it again.
func sign(values ...any) string {
	sum := sha256.Sum256([]byte(toJSON(values)))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// countTokens adds four for the markers that a template puts around each item.
func countTokens(texts ...string) int {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	return 4 + (size+3)/4
}
