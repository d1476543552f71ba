// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

// Wire implements provider.Wire.
type Wire struct{}

// BaseURL ends in /v1, which Anthropic's own clients add to whatever they are given.
func (Wire) BaseURL(typed string) (string, error) {
	origin, path, err := provider.SplitURL(typed)
	if err != nil {
		return "", err
	}
	return origin + provider.CutEndpoints(path, "/messages", "/models", "/chat/completions", "/responses", "/v1") + "/v1", nil
}

// DefaultWindow implements provider.Wire.
func (Wire) DefaultWindow() int64 { return 200_000 }

func keyed(connection api.Connection, path string, body []byte) port.HTTPRequest {
	request := provider.KeyedRequest(connection, "x-api-key", connection.BaseURL+path, body)
	// The servers that copy the API know this version, and the later one adds nothing that is used here.
	request.Header["anthropic-version"] = "2023-06-01"
	request.Header["anthropic-dangerous-direct-browser-access"] = "true"
	return request
}
