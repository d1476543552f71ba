package ollama

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/compat"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

type modelList struct {
	Models []description `json:"models"`
}

func (l modelList) Recognised() bool { return l.Models != nil }

// description is an entry of /api/tags, or the fuller answer of /api/show.
type description struct {
	Name         string   `json:"name"`
	RemoteHost   string   `json:"remote_host"`
	Capabilities []string `json:"capabilities"`
	Parameters   string   `json:"parameters"`
	Details      *struct {
		Family string `json:"family"`
	} `json:"details"`
	Info map[string]json.RawMessage `json:"model_info"`
}

func (d description) Recognised() bool { return d.Details != nil || d.Capabilities != nil }

func (d description) family() string {
	if d.Details == nil {
		return ""
	}
	return d.Details.Family
}

// Models implements provider.Wire.
func (w Wire) Models(server provider.Server) ([]api.Model, error) {
	var list modelList
	if err := server.Read(provider.BearerRequest(server.Connection, server.Connection.BaseURL+"/api/tags", nil), "", &list); err != nil {
		return nil, err
	}
	var models []api.Model
	for _, listed := range list.Models {
		embeds := strings.HasSuffix(listed.family(), "bert") || strings.Contains(listed.Name, "embed")
		if slices.Contains(listed.Capabilities, "completion") || listed.Capabilities == nil && !embeds {
			models = append(models, api.Model{ID: listed.Name, Traits: w.traits(server.Connection, listed)})
		}
	}
	return models, nil
}

// Describe implements provider.Wire.
func (w Wire) Describe(server provider.Server, model string) (api.Traits, error) {
	body, err := strictjson.Marshal(map[string]string{"model": model})
	if err != nil {
		return api.Traits{}, err
	}
	shown := description{Name: model}
	if err := server.Read(provider.BearerRequest(server.Connection, server.Connection.BaseURL+"/api/show", body), model, &shown); err != nil {
		return api.Traits{}, err
	}
	return w.traits(server.Connection, shown), nil
}

var ownWindow = lazy.Regexp(`(?m)^num_ctx\s+(\d+)`)

func (w Wire) traits(connection api.Connection, model description) api.Traits {
	var traits api.Traits
	if model.Capabilities != nil {
		provider.Note(&traits, transcript.FeatureTools, slices.Contains(model.Capabilities, "tools"))
		provider.Note(&traits, transcript.FeatureVision, slices.Contains(model.Capabilities, "vision"))
		provider.Note(&traits, transcript.FeatureReasoning, slices.Contains(model.Capabilities, "thinking"))
	}
	if strings.ReplaceAll(model.family(), "-", "") == "gptoss" {
		traits.Efforts = []string{"low", "medium", "high"}
	}
	// A field that is missing or of another type leaves the window unknown.
	var architecture string
	_ = json.Unmarshal(model.Info["general.architecture"], &architecture)
	_ = json.Unmarshal(model.Info[architecture+".context_length"], &traits.MostTokens)

	traits.ContextTokens = traits.MostTokens
	if model.RemoteHost != "" || compat.IsOllamaCloud(model.Name) || provider.Host(connection.BaseURL) == "ollama.com" {
		return traits
	}
	// On the user's own machine the window takes memory, so it is the whole only if the model's author chose that.
	window := w.DefaultWindow()
	if match := ownWindow().FindStringSubmatch(model.Parameters); match != nil {
		chosen, _ := strconv.ParseInt(match[1], 10, 32)
		window = max(window, chosen)
	}
	traits.ContextTokens, traits.Price = min(traits.MostTokens, window), &api.Price{}
	return traits
}
