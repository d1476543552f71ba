// Package responses speaks OpenAI's Responses API. The server is asked to store nothing, so each request holds the whole thread.
package responses

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
)

const endpoint = "/responses"

// Wire implements provider.Wire.
type Wire struct{}

// BaseURL implements provider.Wire.
func (Wire) BaseURL(typed string) (string, error) { return compat.BaseURL(typed, endpoint) }

// DefaultWindow implements provider.Wire.
func (Wire) DefaultWindow() int64 { return 128_000 }

// Models implements provider.Wire.
func (Wire) Models(server provider.Server) ([]api.Model, error) { return compat.Models(server) }

// Describe implements provider.Wire.
func (Wire) Describe(server provider.Server, model string) (api.Traits, error) {
	return compat.Describe(server, model)
}

// item is an item of any type, in a request or in a reply. A stored block's
// Opaque is its item as JSON, without what the block itself holds of a message or a call.
type item struct {
	Type      string `json:"type,omitempty"`
	ID        string `json:"id,omitempty"`
	Role      string `json:"role,omitempty"`
	Status    string `json:"status,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Content   []part `json:"content,omitempty"`
	Summary   []part `json:"summary,omitzero"`
	Encrypted string `json:"encrypted_content,omitempty"`
	Call      string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"`
}

type part struct {
	Type        string  `json:"type"`
	Text        *string `json:"text,omitempty"`
	Refusal     string  `json:"refusal,omitempty"`
	Annotations []any   `json:"annotations,omitzero"`
	Image       string  `json:"image_url,omitempty"`
	Detail      string  `json:"detail,omitempty"`
}
