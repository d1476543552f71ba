// Package chat speaks OpenAI's Chat Completions format, as OpenRouter, llama.cpp and many others serve it.
package chat

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
)

const completions = "/chat/completions"

// Wire implements provider.Wire.
type Wire struct{}

// BaseURL implements provider.Wire.
func (Wire) BaseURL(typed string) (string, error) { return compat.BaseURL(typed, completions) }

// DefaultWindow implements provider.Wire.
func (Wire) DefaultWindow() int64 { return 128_000 }

// Models implements provider.Wire.
func (Wire) Models(server provider.Server) ([]api.Model, error) { return compat.Models(server) }

// Describe implements provider.Wire.
func (Wire) Describe(server provider.Server, model string) (api.Traits, error) {
	return compat.Describe(server, model)
}
