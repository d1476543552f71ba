// Package ollama speaks Ollama's own chat API which, unlike its /v1, lets a request set the context size.
package ollama

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

// Wire implements provider.Wire.
type Wire struct{}

// BaseURL is the server's root, whichever of its endpoints was pasted.
func (Wire) BaseURL(typed string) (string, error) {
	origin, path, err := provider.SplitURL(typed)
	if err != nil {
		return "", err
	}
	for {
		shorter := provider.CutEndpoint(path, "/api/chat", "/api/generate", "/api/tags", "/api", "/chat/completions", "/v1/models", "/v1")
		if shorter == path {
			return origin + path, nil
		}
		path = shorter
	}
}

// DefaultWindow is what most machines have the memory for.
func (Wire) DefaultWindow() int64 { return 16_384 }

// ListModels implements provider.Wire.
func (Wire) ListModels(connection api.Connection) port.HTTPRequest {
	return provider.BearerRequest(connection, connection.BaseURL+"/api/tags", nil)
}

// ReadModels implements provider.Wire.
func (Wire) ReadModels(connection api.Connection, response port.HTTPResponse) ([]api.Model, error) {
	return provider.ReadModels(connection, response, func(body []byte) ([]api.Model, error) {
		var list struct {
			Models []struct {
				Name string `json:"name"`
			} `json:"models"`
		}
		if err := provider.Unmarshal(body, &list); err != nil {
			return nil, err
		}
		if list.Models == nil {
			return nil, provider.ErrForeign
		}
		var models []api.Model
		for _, model := range list.Models {
			models = append(models, api.Model{ID: model.Name})
		}
		return models, nil
	})
}
