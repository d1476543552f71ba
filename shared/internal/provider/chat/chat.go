// Package chat speaks OpenAI's Chat Completions format, as OpenRouter, llama.cpp and many others serve it.
package chat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

const completions = "/chat/completions"

// Wire implements provider.Wire.
type Wire struct{}

var version = regexp.MustCompile(`/v\d+[a-z0-9]*(/|$)`)

// BaseURL adds /v1 to a path that names no version. A whole endpoint that names
// none is kept, since that is the only way to reach a server without one.
func (Wire) BaseURL(typed string) (string, error) {
	origin, path, err := provider.SplitURL(typed)
	if err != nil {
		return "", err
	}
	base := provider.CutEndpoint(path, completions, "/completions", "/responses", "/models", "/chat")
	for strings.HasSuffix(base, "/v1/v1") {
		base = strings.TrimSuffix(base, "/v1")
	}
	switch {
	case version.MatchString(base):
		return origin + base, nil
	case strings.HasSuffix(path, completions):
		return origin + path, nil
	}
	return origin + provider.CutEndpoint(base, "/v1") + "/v1", nil
}

func endpoint(connection api.Connection, path string) string {
	return strings.TrimSuffix(connection.BaseURL, completions) + path
}

// DefaultWindow implements provider.Wire.
func (Wire) DefaultWindow() int64 { return 128_000 }

// ListModels implements provider.Wire.
func (Wire) ListModels(connection api.Connection) port.HTTPRequest {
	return provider.BearerRequest(connection, endpoint(connection, "/models"), nil)
}

// listedModel has the window under the names of OpenRouter, Groq, vLLM and llama.cpp.
type listedModel struct {
	ID            string `json:"id"`
	ContextLength int64  `json:"context_length"`
	ContextWindow int64  `json:"context_window"`
	MaxModelLen   int64  `json:"max_model_len"`
	Meta          struct {
		Window int64 `json:"n_ctx"`
	} `json:"meta"`
	Parameters []string `json:"supported_parameters"`
}

// ReadModels leaves out the models that are listed as taking no tools.
func (Wire) ReadModels(connection api.Connection, response port.HTTPResponse) ([]api.Model, error) {
	return provider.ReadModels(connection, response, func(body []byte) ([]api.Model, error) {
		var list struct {
			Object string        `json:"object"`
			Data   []listedModel `json:"data"`
		}
		if err := provider.Unmarshal(body, &list); err != nil {
			return nil, err
		}
		if list.Data == nil && list.Object != "list" {
			return nil, provider.ErrForeign
		}
		var models []api.Model
		for _, model := range list.Data {
			if len(model.Parameters) == 0 || slices.Contains(model.Parameters, "tools") {
				window := cmp.Or(model.Meta.Window, model.ContextLength, model.ContextWindow, model.MaxModelLen)
				models = append(models, api.Model{ID: model.ID, ContextTokens: max(window, 0)})
			}
		}
		return models, nil
	})
}
