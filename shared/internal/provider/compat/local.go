package compat

import (
	"net/url"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

// Ollama is the name that Local gives that server.
const Ollama = "Ollama"

// Local asks a server on a private address whether it is llama.cpp, LM Studio or Ollama, and what it knows of a model.
// The name is empty for any other: that may be a proxy for a paid model, so not even its price is known.
func Local(server provider.Server, model string) (name string, traits api.Traits, err error) {
	if !provider.IsPrivate(server.Connection.BaseURL) {
		return "", api.Traits{}, nil
	}
	root := strings.TrimSuffix(Endpoint(server.Connection, ""), "/v1")
	props := "/props"
	if model != "" {
		// As a router of several models, llama.cpp would otherwise load this one just to describe it.
		props += "?autoload=false&model=" + url.QueryEscape(model)
	}
	for _, guess := range []struct {
		name, path string
		document   localDocument
	}{{"llama.cpp", props, &llamaProps{}}, {"LM Studio", "/api/v1/models", &studioList{}}, {Ollama, "/api/ps", &ollamaLoaded{}}} {
		err := server.Read(provider.BearerRequest(server.Connection, root+guess.path, nil), "", guess.document)
		if err == nil {
			return guess.name, guess.document.traits(model), nil
		}
		// A proxy may keep any path but its API's behind another key.
		if kind := api.KindOf(err); kind != api.Invalid && kind != api.Unauthorized {
			return "", api.Traits{}, err
		}
	}
	return "", api.Traits{}, nil
}

// Describe is provider.Wire.Describe for the servers that Local knows.
func Describe(server provider.Server, model string) (api.Traits, error) {
	_, traits, err := Local(server, model)
	return traits, err
}

type localDocument interface {
	provider.Document
	traits(model string) api.Traits
}

type llamaProps struct {
	Settings *struct {
		Window int64 `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Modalities struct {
		Vision *bool `json:"vision"`
	} `json:"modalities"`
	Template struct {
		Calls *bool `json:"supports_tool_calls"`
		Tools bool  `json:"supports_tools"`
	} `json:"chat_template_caps"`
}

func (p llamaProps) Recognised() bool { return p.Settings != nil }

func (p llamaProps) traits(string) api.Traits {
	traits := api.Traits{ContextTokens: p.Settings.Window, Price: &api.Price{}}
	if p.Template.Calls != nil {
		provider.Note(&traits, transcript.FeatureTools, *p.Template.Calls || p.Template.Tools)
	}
	provider.NoteKnown(&traits, transcript.FeatureVision, p.Modalities.Vision)
	return traits
}

type studioList struct {
	Models []studioModel `json:"models"`
}

type studioModel struct {
	Key          string           `json:"key"`
	Most         int64            `json:"max_context_length"`
	Loaded       []studioInstance `json:"loaded_instances"`
	Capabilities struct {
		Vision *bool `json:"vision"`
		Tools  bool  `json:"trained_for_tool_use"`
	} `json:"capabilities"`
}

type studioInstance struct {
	ID     string `json:"id"`
	Config struct {
		Window int64 `json:"context_length"`
	} `json:"config"`
}

func (l studioList) Recognised() bool {
	return l.Models != nil && !slices.ContainsFunc(l.Models, func(model studioModel) bool { return model.Key == "" })
}

// studioWindow is the least that LM Studio gives a model that it loads on demand. It cuts what does not fit without a word.
const studioWindow = 4096

func (l studioList) traits(name string) api.Traits {
	traits := api.Traits{Price: &api.Price{}}
	for _, model := range l.Models {
		instance := slices.IndexFunc(model.Loaded, func(loaded studioInstance) bool { return loaded.ID == name })
		if instance < 0 && model.Key != name {
			continue
		}
		if traits.ContextTokens = min(model.Most, studioWindow); len(model.Loaded) > 0 {
			traits.ContextTokens = model.Loaded[max(instance, 0)].Config.Window
		}
		// LM Studio gives the other models tools through a prompt of its own.
		if model.Capabilities.Tools {
			provider.Note(&traits, transcript.FeatureTools, true)
		}
		provider.NoteKnown(&traits, transcript.FeatureVision, model.Capabilities.Vision)
		break
	}
	return traits
}

type ollamaLoaded struct {
	Models []struct {
		Name   string `json:"name"`
		Window int64  `json:"context_length"`
	} `json:"models"`
}

func (l ollamaLoaded) Recognised() bool { return l.Models != nil }

// traits has the window that Ollama chose for itself: in any format but its own, it takes none
// from a request, and cuts what does not fit without a word.
func (l ollamaLoaded) traits(name string) api.Traits {
	const leastDefault = 4096
	if IsOllamaCloud(name) {
		return api.Traits{}
	}
	traits := api.Traits{ContextTokens: leastDefault, Price: &api.Price{}}
	for _, model := range l.Models {
		if (model.Name == name || model.Name == name+":latest") && model.Window > 0 {
			traits.ContextTokens = model.Window
		}
	}
	return traits
}

// IsOllamaCloud reports whether Ollama passes the requests for a model on to its paid service.
func IsOllamaCloud(model string) bool {
	return strings.HasSuffix(model, ":cloud") || strings.HasSuffix(model, "-cloud")
}
