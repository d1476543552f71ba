package gemini

import (
	"net/url"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type modelPage struct {
	Models        []description
	NextPageToken string
}

func (p modelPage) Recognised() bool { return p.Models != nil }

type description struct {
	Name, DisplayName                 string
	InputTokenLimit, OutputTokenLimit int64
	SupportedGenerationMethods        []string
	Thinking                          *bool
}

func (d description) Recognised() bool { return d.Name != "" }

// makesMedia names the models that the list offers for generating content, but not for a chat.
var makesMedia = lazy.Regexp(`(^|-)(tts|image|banana|lyria)(-|$)`)

// Models implements provider.Wire.
func (Wire) Models(server provider.Server) ([]api.Model, error) {
	return server.Pages(func(cursor string) ([]api.Model, string, error) {
		query := url.Values{"pageSize": {"1000"}}
		if cursor != "" {
			query.Set("pageToken", cursor)
		}
		var page modelPage
		if err := server.Read(keyed(server.Connection, "/models?"+query.Encode(), nil), "", &page); err != nil {
			return nil, "", err
		}
		var models []api.Model
		for _, listed := range page.Models {
			id := strings.TrimPrefix(listed.Name, "models/")
			if slices.Contains(listed.SupportedGenerationMethods, "generateContent") && !makesMedia().MatchString(id) {
				models = append(models, api.Model{ID: id, Name: listed.DisplayName, Traits: listed.traits()})
			}
		}
		return models, page.NextPageToken, nil
	})
}

// Describe implements provider.Wire.
func (Wire) Describe(server provider.Server, model string) (api.Traits, error) {
	var shown description
	if found, err := server.ReadIfThere(keyed(server.Connection, modelPath(model), nil), &shown); !found {
		return api.Traits{}, err
	}
	return shown.traits(), nil
}

func (d description) traits() api.Traits {
	traits := api.Traits{ContextTokens: d.InputTokenLimit, OutputTokens: d.OutputTokenLimit}
	provider.NoteKnown(&traits, transcript.FeatureReasoning, d.Thinking)
	// The list does not say which levels a model takes.
	switch {
	case !traits.Can(transcript.FeatureReasoning) || isOlder(d.Name):
	case strings.Contains(d.Name, "gemini-3-pro"):
		traits.Efforts = []string{"low", "high"}
	case strings.Contains(d.Name, "gemma"):
		traits.Efforts = []string{"minimal", "high"}
	default:
		traits.Efforts = []string{"low", "medium", "high"}
	}
	return traits
}
