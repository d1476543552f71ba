package anthropic

import (
	"net/url"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
	"bobbin/shared/transcript"
)

type modelPage struct {
	Data    []description `json:"data"`
	HasMore bool          `json:"has_more"`
	LastID  string        `json:"last_id"`
}

func (p modelPage) Recognised() bool { return p.Data != nil }

type description struct {
	ID           string `json:"id"`
	Name         string `json:"display_name"`
	Lifecycle    string `json:"lifecycle"`
	Input        int64  `json:"max_input_tokens"`
	Output       int64  `json:"max_tokens"`
	Capabilities struct {
		Images   support `json:"image_input"`
		Thinking struct {
			support
			Types struct{ Adaptive support }
		}
		Effort struct{ Low, Medium, High, XHigh, Max support }
	} `json:"capabilities"`
}

type support struct{ Supported *bool }

func (s support) is() bool { return s.Supported != nil && *s.Supported }

func (d description) Recognised() bool { return d.ID != "" }

// Models implements provider.Wire.
func (Wire) Models(server provider.Server) ([]api.Model, error) {
	return server.Pages(func(cursor string) ([]api.Model, string, error) {
		query := url.Values{"limit": {"1000"}}
		if cursor != "" {
			query.Set("after_id", cursor)
		}
		var page modelPage
		if err := server.Read(keyed(server.Connection, "/models?"+query.Encode(), nil), "", &page); err != nil {
			return nil, "", err
		}
		var models []api.Model
		for _, listed := range page.Data {
			if listed.Lifecycle != "retired" {
				models = append(models, api.Model{ID: listed.ID, Name: listed.Name, Traits: listed.traits()})
			}
		}
		if !page.HasMore {
			return models, "", nil
		}
		return models, page.LastID, nil
	})
}

// Describe also knows the aliases, which the list leaves out.
func (Wire) Describe(server provider.Server, model string) (api.Traits, error) {
	if name, traits, err := compat.Local(server, model); name != "" || err != nil {
		return traits, err
	}
	var shown description
	if found, err := server.ReadIfThere(keyed(server.Connection, "/models/"+url.PathEscape(model), nil), &shown); !found {
		return api.Traits{}, err
	}
	return shown.traits(), nil
}

func (d description) traits() api.Traits {
	traits, can := api.Traits{ContextTokens: d.Input, OutputTokens: d.Output}, d.Capabilities
	provider.NoteKnown(&traits, transcript.FeatureVision, can.Images.Supported)
	provider.NoteKnown(&traits, transcript.FeatureReasoning, can.Thinking.Supported)
	// A model that has efforts but no adaptive thinking thinks only with a budget.
	if !can.Thinking.Types.Adaptive.is() {
		return traits
	}
	for name, level := range map[string]support{"low": can.Effort.Low, "medium": can.Effort.Medium, "high": can.Effort.High, "xhigh": can.Effort.XHigh, "max": can.Effort.Max} {
		if level.is() {
			traits.Efforts = append(traits.Efforts, name)
		}
	}
	traits.Efforts = provider.KnownEfforts(traits.Efforts)
	return traits
}
