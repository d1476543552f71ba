package enginetest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"bobbin/shared/transcript"
)

type geminiFormat struct{}

type geminiRequest struct {
	SystemInstruction *geminiContent
	Contents          []geminiContent
	Tools             []struct{ FunctionDeclarations []geminiTool }
	GenerationConfig  struct {
		MaxOutputTokens int
		ThinkingConfig  *struct {
			IncludeThoughts bool
			ThinkingBudget  int
			ThinkingLevel   string
		}
	}
}

// geminiTool leaves out the field parameters, which takes only a part of JSON Schema.
type geminiTool struct {
	Name, Description    string
	ParametersJSONSchema json.RawMessage
}

type geminiContent struct {
	Role  string
	Parts []geminiPart
}

type geminiPart struct {
	Text             string
	Thought          bool
	ThoughtSignature string
	InlineData       *struct {
		MimeType string
		Data     []byte
	}
	FunctionCall *struct {
		ID, Name string
		Args     json.RawMessage
	}
	FunctionResponse *struct {
		ID, Name string
		Response map[string]string
		Parts    []geminiPart
	}
}

func (geminiFormat) key(header map[string]string) string { return header["x-goog-api-key"] }

func (geminiFormat) errorBody(r modelRefusal) object {
	statuses := map[int]string{403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
	return object{"error": object{"code": cmp.Or(r.status, 400), "message": r.message, "status": cmp.Or(statuses[r.status], "INVALID_ARGUMENT")}}
}

func (geminiFormat) wording() wording {
	return wording{
		overflow: "The input token count (%d) exceeds the maximum number of tokens allowed (%d).",
		noModel:  "models/%s is not found for API version v1beta, or is not supported for generateContent.",
		lacks: map[transcript.Feature]string{
			transcript.FeatureTools:     "Function calling is not enabled for this model",
			transcript.FeatureVision:    "Image input modality is not enabled for this model",
			transcript.FeatureReasoning: "Thinking level is not supported for this model.",
		},
	}
}

// olderGemini reports whether a model is from before the third version.
func olderGemini(model string) bool { return strings.HasPrefix(model, "gemini-2") }

func (geminiFormat) read(h *history) error {
	var wire geminiRequest
	if err := h.decodeStrictly(&wire); err != nil {
		return err
	}
	h.MaxOutput = wire.GenerationConfig.MaxOutputTokens
	if thinking := wire.GenerationConfig.ThinkingConfig; thinking != nil {
		h.Effort, h.asksForReasoning = strings.ToLower(thinking.ThinkingLevel), true
		if h.Effort != "" && (thinking.ThinkingBudget != 0 || olderGemini(h.Model)) {
			return errors.New("thinking level is not supported with a budget, or for this model")
		}
		if thinking.ThinkingBudget != 0 {
			h.Effort = strconv.Itoa(thinking.ThinkingBudget)
		}
	}
	if system := wire.SystemInstruction; system != nil {
		if len(system.Parts) == 0 || system.Parts[0].Text == "" {
			return errors.New("systemInstruction must have text")
		}
		h.setSystem(system.Parts[0].Text)
	}
	var faults []error
	for _, tools := range wire.Tools {
		faults = append(faults, each("functionDeclarations", tools.FunctionDeclarations, func(tool geminiTool) error {
			return h.addTool(tool.Name, tool.Description, tool.ParametersJSONSchema)
		}))
	}
	return errors.Join(errors.Join(faults...), each("contents", wire.Contents, func(content geminiContent) error { return content.read(h) }))
}

func (c geminiContent) read(h *history) error {
	switch {
	case len(c.Parts) == 0:
		return errors.New("parts must not be empty")
	case c.Role == "model":
		return c.readReply(h)
	case c.Role != "user":
		return fmt.Errorf("invalid role %q", c.Role)
	}
	err := each("parts", c.Parts, func(part geminiPart) error {
		switch {
		case part.FunctionResponse != nil:
			return part.readResult(h)
		case part.InlineData != nil:
			image, err := checkImage(part.InlineData.MimeType, part.InlineData.Data)
			return errors.Join(err, h.addImage(image))
		}
		return h.add(Message{Role: transcript.RoleUser, Text: part.Text})
	})
	if err == nil && len(h.unanswered) > 0 {
		return h.noResult()
	}
	return err
}

func (p geminiPart) readResult(h *history) error {
	response := p.FunctionResponse
	result := Message{Text: response.Response["output"] + response.Response["error"]}
	if response.Name == "" || response.Response == nil {
		return errors.New("a function response needs a name and a response")
	}
	return errors.Join(each("parts", response.Parts, func(part geminiPart) error {
		if part.InlineData == nil || olderGemini(h.Model) {
			return errors.New("this part is not allowed in a function response")
		}
		image, err := checkImage(part.InlineData.MimeType, part.InlineData.Data)
		result.Images = append(result.Images, image)
		return err
	}), h.addResult(response.ID, result))
}

func (c geminiContent) readReply(h *history) error {
	message := Message{Role: transcript.RoleAssistant}
	err := each("parts", c.Parts, func(part geminiPart) error {
		signature, call := part.ThoughtSignature, part.FunctionCall
		switch {
		case signature != "" && signature != sign(h.Model) && signature != "skip_thought_signature_validator":
			return errors.New("corrupted thought signature")
		case call != nil && len(message.Calls) == 0 && signature == "" && !olderGemini(h.Model):
			return errors.New("function call is missing a thought_signature")
		case call != nil && (len(h.Messages) == 0 || h.Last().Role == transcript.RoleAssistant):
			return errors.New("a function call must come after a user turn or a function response")
		case call != nil:
			message.Calls = append(message.Calls, transcript.Call{ID: call.ID, Name: call.Name, Arguments: string(call.Args)})
		case part.Text == "" && signature == "":
			return errors.New("a part must have data")
		case part.Thought:
			message.Reasoning += part.Text
		default:
			message.Text += part.Text
		}
		return nil
	})
	return errors.Join(err, h.add(message))
}

// parts has the signature on the first call, or with no call on an empty text at the end.
func (geminiFormat) parts(a answer) (prose, calls []object, last object) {
	if a.Reasoning != "" {
		prose = append(prose, object{"text": a.Reasoning, "thought": true})
	}
	for _, piece := range a.Text {
		prose = append(prose, object{"text": piece})
	}
	for _, call := range a.Calls {
		calls = append(calls, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": argumentsValue(call)}})
	}
	last = object{"text": ""}
	switch {
	case len(calls) > 0:
		calls[0]["thoughtSignature"] = sign(a.request.Model)
	case a.Reasoning != "":
		last["thoughtSignature"] = sign(a.request.Model)
	}
	return prose, calls, last
}

func (f geminiFormat) stream(a answer) streamParts {
	event := func(data object) string { return "data: " + toJSON(data) + "\r\n\r\n" }
	events := func(parts []object) (written []string) {
		for _, part := range parts {
			candidate := object{"content": object{"role": "model", "parts": []object{part}}}
			written = append(written, event(a.withUsage(object{"candidates": []object{candidate}}, "usageMetadata", object{"promptTokenCount": a.Usage.Input})))
		}
		return written
	}
	prose, calls, last := f.parts(a)
	return streamParts{prose: events(prose), calls: events(calls), finish: event(f.last(a, last)), failure: event(f.errorBody(modelRefusal{message: a.Error}))}
}

func (f geminiFormat) whole(a answer) object {
	prose, calls, last := f.parts(a)
	return f.last(a, append(append(prose, calls...), last)...)
}

func (geminiFormat) last(a answer, parts ...object) object {
	candidate := object{"content": object{"role": "model", "parts": parts}, "finishReason": a.ending("STOP", "STOP", "MAX_TOKENS")}
	return a.withUsage(object{"candidates": []object{candidate}}, "usageMetadata", object{
		"promptTokenCount": a.Usage.Input, "cachedContentTokenCount": a.Usage.CacheRead,
		"candidatesTokenCount": a.Usage.Output - a.Usage.Reasoning, "thoughtsTokenCount": a.Usage.Reasoning,
	})
}
