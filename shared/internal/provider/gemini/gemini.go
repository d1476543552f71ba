// Package gemini speaks Google's Gemini API.
package gemini

import (
	"encoding/json"
	"net/url"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

// Wire implements provider.Wire.
type Wire struct{}

var (
	streamQuery   = lazy.Regexp(`\?alt=sse\s*$`)
	modelEndpoint = lazy.Regexp(`(?i)(/v1[a-z]*)/models/.*|/models/[^/]*:.*`)
)

// BaseURL ends in /v1beta, since /v1 lacks some of what is used here.
func (Wire) BaseURL(typed string) (string, error) {
	origin, path, err := provider.SplitURL(streamQuery().ReplaceAllString(typed, ""))
	if err != nil {
		return "", err
	}
	path = modelEndpoint().ReplaceAllString(path, "$1")
	return origin + provider.CutEndpoints(path, "/models", "/chat/completions", "/v1beta/openai", "/v1beta", "/v1alpha", "/v1") + "/v1beta", nil
}

// DefaultWindow implements provider.Wire.
func (Wire) DefaultWindow() int64 { return 128_000 }

func keyed(connection api.Connection, path string, body []byte) port.HTTPRequest {
	return provider.KeyedRequest(connection, "x-goog-api-key", connection.BaseURL+path, body)
}

// modelPath takes a name with or without the prefix that Google's list gives it.
func modelPath(model string) string {
	return "/models/" + url.PathEscape(strings.TrimPrefix(model, "models/"))
}

var older = lazy.Regexp(`gemini-([12]|robotics-er-1\.5)\b`)

// isOlder reports whether a model is from before Gemini 3. An alias or an unknown name counts as new.
func isOlder(model string) bool { return older().MatchString(model) }

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

// part is a part of any kind, in a request or in a reply. A stored block's Opaque is its signature.
type part struct {
	Text      *string   `json:"text,omitempty"`
	Thought   bool      `json:"thought,omitempty"`
	Image     *blob     `json:"inlineData,omitempty"`
	Call      *call     `json:"functionCall,omitempty"`
	Response  *response `json:"functionResponse,omitempty"`
	Signature string    `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

type call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"args"`
}

type response struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Response map[string]string `json:"response"`
	Parts    []part            `json:"parts,omitempty"`
}
