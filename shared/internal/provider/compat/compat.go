// Package compat has what OpenAI's two formats share with the servers that copy
// them: their URLs, their lists of models, and what local ones say of themselves.
package compat

import (
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
)

var version = lazy.Regexp(`/v\d+[a-z0-9]*(/|$)`)

// BaseURL adds /v1 to a path that names no version. A whole endpoint of the format's
// own that names none is kept, since that is the only way to reach a server without one.
func BaseURL(typed, own string) (string, error) {
	origin, path, err := provider.SplitURL(typed)
	if err != nil {
		return "", err
	}
	base := provider.CutEndpoints(path, "/completions", "/responses", "/messages", "/models", "/chat")
	for strings.HasSuffix(base, "/v1/v1") {
		base = strings.TrimSuffix(base, "/v1")
	}
	preset, hosted := api.PresetAt(origin)
	switch {
	case hosted && preset.Kind == api.KindChat && !preset.Local && (base == "" || base == "/v1"):
		// OpenRouter's and Groq's are not at the usual path.
		return preset.BaseURL, nil
	case version().MatchString(base):
		return origin + base, nil
	case path == base+own:
		return origin + path, nil
	}
	return origin + provider.CutEndpoints(base, "/v1") + "/v1", nil
}

// Endpoint is the URL of a path of the API.
func Endpoint(connection api.Connection, path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(connection.BaseURL, "/chat/completions"), "/responses") + path
}
