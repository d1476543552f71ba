package enginetest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// wireFormat is the server's side of one format. None shares the engine's own types, so that it checks them.
type wireFormat interface {
	key(header map[string]string) string
	// read fills in the request from its body, and says what a real server would find wrong with it.
	read(h *history) error
	errorBody(refusal modelRefusal) object
	wording() wording
	stream(a answer) streamParts
	whole(a answer) object
}

// wording is how a format's servers put their refusals.
type wording struct {
	// overflow is a format for the request's tokens and the window, and noModel one for the name.
	overflow, noModel string
	lacks             map[transcript.Feature]string
}

var wireFormats = map[api.ConnectionKind]wireFormat{
	api.KindAnthropic: anthropicFormat{},
	api.KindChat:      chatFormat{},
	api.KindGemini:    geminiFormat{},
	api.KindOllama:    ollamaFormat{},
	api.KindResponses: responsesFormat{},
}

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
	return wholeResponse(r.status, header, toJSON(wireFormats[kind].errorBody(r)))
}

// admit fills in the request from its body, and says why a real server would refuse it.
func (m *Model) admit(request *Request) *modelRefusal {
	h := &history{Request: request}
	err := wireFormats[request.Kind].read(h)
	if err == nil {
		err = h.end()
	}
	if refused := m.checkCaller(*request, true); refused != nil {
		return refused
	}
	if err != nil {
		return &modelRefusal{400, "invalid_request", err.Error()}
	}
	return cmp.Or(m.checkName(request.Kind, request.Model), m.checkFeatures(h), m.checkSize(*request))
}

// checkCaller repeats a wrong key, as some servers do.
func (m *Model) checkCaller(request Request, posted bool) *modelRefusal {
	fromExtension := strings.HasPrefix(request.Header["origin"], "chrome-extension:")
	key := wireFormats[request.Kind].key(request.Header)
	switch {
	case request.Kind == api.KindOllama && fromExtension && posted:
		return &foreignOrigin
	case request.Kind == api.KindAnthropic && request.Header["origin"] != "" && request.Header["anthropic-dangerous-direct-browser-access"] != "true":
		return &modelRefusal{401, "", "CORS requests must set 'anthropic-dangerous-direct-browser-access' header"}
	case m.Key == "" || key == m.Key:
		return nil
	case request.Kind == api.KindGemini:
		return &modelRefusal{400, "", "API key not valid: " + key}
	}
	return &modelRefusal{401, "invalid_api_key", "Incorrect API key provided: " + key}
}

func (m *Model) checkName(kind api.ConnectionKind, name string) *modelRefusal {
	if m.Models == nil || slices.Contains(m.names(), name) {
		return nil
	}
	return &modelRefusal{404, "model_not_found", fmt.Sprintf(wireFormats[kind].wording().noModel, name)}
}

func (m *Model) checkFeatures(h *history) *modelRefusal {
	uses := map[transcript.Feature]bool{
		transcript.FeatureTools:     len(h.Tools) > 0 || len(h.callIDs) > 0,
		transcript.FeatureVision:    len(h.Images()) > 0,
		transcript.FeatureReasoning: h.Effort != "" || h.asksForReasoning,
		transcript.FeatureStreaming: h.Streamed && len(h.Tools) > 0,
	}
	for _, feature := range slices.Concat(m.Lacks, m.Traits[h.Model].Lacks) {
		if uses[feature] {
			return &modelRefusal{status: 400, message: cmp.Or(wireFormats[h.Kind].wording().lacks[feature], usualLacks[feature])}
		}
	}
	return nil
}

// usualLacks stands in where a format's own maker has no such model, but servers that copy it have.
var usualLacks = map[transcript.Feature]string{
	transcript.FeatureTools:     "This model does not support tools.",
	transcript.FeatureVision:    "This model does not support image input.",
	transcript.FeatureReasoning: "This model does not support thinking.",
	transcript.FeatureStreaming: "Cannot use tools with stream",
}

func (m *Model) checkSize(request Request) *modelRefusal {
	wanted, window := request.Tokens, m.Window
	switch request.Kind {
	case api.KindOllama:
		own := cmp.Or(request.Window, 4096)
		window = min(own, cmp.Or(window, own))
	case api.KindChat:
		wanted += request.MaxOutput
	default:
	}
	if window == 0 || wanted <= window {
		return nil
	}
	words := wireFormats[request.Kind].wording().overflow
	if strings.Contains(words, "%") {
		words = fmt.Sprintf(words, wanted, window)
	}
	return &modelRefusal{400, "context_length_exceeded", words}
}

func bearer(header map[string]string) string {
	if key, found := strings.CutPrefix(header["authorization"], "Bearer "); found {
		return key
	}
	return ""
}

func openAIError(r modelRefusal) object {
	return object{"error": object{"message": r.message, "type": "invalid_request_error", "param": nil, "code": r.code}}
}

var errEmptyTools = errors.New("tools must not be an empty array")
