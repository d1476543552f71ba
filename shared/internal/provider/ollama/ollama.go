// Package ollama speaks Ollama's own chat API which, unlike its /v1, lets a request set the context size.
package ollama

import "bobbin/shared/internal/provider"

// Wire implements provider.Wire.
type Wire struct{}

// BaseURL is the server's root, whichever of its endpoints was pasted.
func (Wire) BaseURL(typed string) (string, error) {
	origin, path, err := provider.SplitURL(typed)
	if err != nil {
		return "", err
	}
	return origin + provider.CutEndpoints(path, "/api/chat", "/api/generate", "/api/tags", "/api/show", "/api",
		"/chat/completions", "/v1/models", "/v1/messages", "/v1/responses", "/v1"), nil
}

// DefaultWindow is what most machines have the memory for.
func (Wire) DefaultWindow() int64 { return 16_384 }
