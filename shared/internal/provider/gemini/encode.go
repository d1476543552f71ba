package gemini

import (
	"encoding/json"
	"strings"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type requestHead struct {
	System *content  `json:"systemInstruction,omitempty"`
	Tools  []toolSet `json:"tools,omitempty"`
}

type toolSet struct {
	Functions []function `json:"functionDeclarations"`
}

type function struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// The field "parameters" takes only a part of JSON Schema.
	Schema json.RawMessage `json:"parametersJsonSchema"`
}

type requestTail struct {
	Config config `json:"generationConfig,omitzero"`
}

type config struct {
	MaxOutput int64     `json:"maxOutputTokens,omitempty"`
	Thinking  *thinking `json:"thinkingConfig,omitempty"`
}

type thinking struct {
	Include bool   `json:"includeThoughts"`
	Level   string `json:"thinkingLevel,omitempty"`
	Budget  int64  `json:"thinkingBudget,omitempty"`
}

// Encode implements provider.Wire. Gemini caches the start of a request by itself.
func (Wire) Encode(request provider.Request) (port.HTTPRequest, error) {
	older := isOlder(request.Model)
	contents, err := provider.EncodeEntries(request, func(entry provider.Entry) []any { return shape(entry, older) })
	if err != nil {
		return port.HTTPRequest{}, err
	}
	body, err := request.Body(head, "contents", contents, requestTail{config{request.MaxOutput, thinkingOf(request, older)}})
	if err != nil {
		return port.HTTPRequest{}, err
	}
	method := ":generateContent"
	if request.Streams() {
		method = ":streamGenerateContent?alt=sse"
	}
	return keyed(request.Connection, modelPath(request.Model)+method, body), nil
}

func head(request provider.Request) (any, error) {
	functions, err := provider.DeclareTools(request, func(t provider.Tool) function { return function{t.Name, t.Description, t.Parameters} })
	var fields requestHead
	if len(functions) > 0 {
		fields.Tools = []toolSet{{functions}}
	}
	if request.Setup.System != "" {
		fields.System = &content{Parts: []part{{Text: &request.Setup.System}}}
	}
	return fields, err
}

func thinkingOf(request provider.Request, older bool) *thinking {
	switch {
	case !request.Reasons():
		return nil
	case older:
		return &thinking{Include: true, Budget: request.Budget()}
	}
	return &thinking{Include: true, Level: strings.ToUpper(request.NamedEffort())}
}

func shape(entry provider.Entry, older bool) []any {
	switch entry.Role {
	case transcript.RoleAssistant:
		return []any{content{"model", reply(entry.Blocks, older)}}
	case transcript.RoleTool:
		results := content{Role: "user"}
		for _, result := range entry.Results {
			field := map[bool]string{false: "output", true: "error"}[result.Failed]
			answer := &response{ID: result.Call, Name: result.Name, Response: map[string]string{field: result.Text}}
			if !older {
				answer.Parts = images(result.Images)
			}
			results.Parts = append(results.Parts, part{Response: answer})
		}
		if images, found := entry.ResultImages(); found && older {
			return []any{results, fromUser(images)}
		}
		return []any{results}
	default:
		return []any{fromUser(entry.Content)}
	}
}

func fromUser(said provider.Content) content {
	return content{"user", append([]part{{Text: &said.Text}}, images(said.Images)...)}
}

func images(images []transcript.Image) []part {
	var parts []part
	for _, image := range images {
		parts = append(parts, part{Image: &blob{image.MediaType, image.Data}})
	}
	return parts
}

func reply(blocks []transcript.Block, older bool) []part {
	var parts []part
	called := false
	for _, block := range blocks {
		shaped := part{Signature: block.Opaque}
		switch {
		case block.Call != nil:
			shaped.Call = &call{block.Call.ID, block.Call.Name, json.RawMessage(block.Call.Arguments)}
			if !called && !older && shaped.Signature == "" {
				shaped.Signature = provider.GeminiPlaceholder
			}
			called = true
		case block.Type == transcript.BlockText:
			shaped.Text = &block.Text
		case block.Opaque == "":
			// A thought is a summary for people. The model goes by the signatures.
			continue
		default:
			shaped.Text, shaped.Thought = &block.Text, block.Text != ""
		}
		parts = append(parts, shaped)
	}
	return parts
}
