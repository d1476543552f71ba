package api

import (
	"slices"
	"strings"
	"sync"
)

// Preset is a well-known model server.
type Preset struct {
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Kind    ConnectionKind `json:"kind"`
	BaseURL string         `json:"baseUrl"`
	Local   bool           `json:"local,omitempty" jsonschema:"It runs on the user's machine, and needs no key."`
	SignIn  bool           `json:"signIn,omitempty" jsonschema:"It hands out a key by PKCE."`
	HelpURL string         `json:"helpUrl" jsonschema:"Where to make a key, or to get a local server."`

	KeyVariables []string     `json:"keyVariables,omitempty" jsonschema:"The environment variables in which the companion looks for a key to this origin."`
	Suggestions  []Suggestion `json:"suggestions,omitempty" jsonschema:"Models to pull that can call tools."`
}

// Suggestion is a model that a new user may want to pull.
type Suggestion struct {
	Model string `json:"model"`
	Note  string `json:"note"`
}

// PresetList is the result of presets.list.
type PresetList struct {
	Presets []Preset `json:"presets"`
}

// Presets lists the well-known servers.
func Presets() []Preset {
	hosted := func(id, name string, kind ConnectionKind, baseURL, helpURL string, variables ...string) Preset {
		return Preset{ID: id, Name: name, Kind: kind, BaseURL: baseURL, HelpURL: helpURL, KeyVariables: variables}
	}
	openRouter := hosted("openrouter", "OpenRouter", KindChat, "https://openrouter.ai/api/v1", "https://openrouter.ai/settings/keys", "OPENROUTER_API_KEY")
	openRouter.SignIn = true
	return []Preset{
		hosted("anthropic", "Anthropic", KindAnthropic, "https://api.anthropic.com/v1", "https://platform.claude.com/settings/keys", "ANTHROPIC_API_KEY"),
		hosted("openai", "OpenAI", KindResponses, "https://api.openai.com/v1", "https://platform.openai.com/api-keys", "OPENAI_API_KEY"),
		hosted("gemini", "Gemini", KindGemini, "https://generativelanguage.googleapis.com/v1beta", "https://aistudio.google.com/apikey", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
		openRouter,
		hosted("deepseek", "DeepSeek", KindChat, "https://api.deepseek.com/v1", "https://platform.deepseek.com/api_keys", "DEEPSEEK_API_KEY"),
		hosted("groq", "Groq", KindChat, "https://api.groq.com/openai/v1", "https://console.groq.com/keys", "GROQ_API_KEY"),
		hosted("mistral", "Mistral", KindChat, "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys", "MISTRAL_API_KEY"),
		hosted("xai", "xAI", KindChat, "https://api.x.ai/v1", "https://console.x.ai", "XAI_API_KEY"),
		{
			ID: "ollama", Name: "Ollama", Kind: KindOllama, BaseURL: "http://localhost:11434", Local: true, HelpURL: "https://ollama.com/download",
			Suggestions: []Suggestion{
				{Model: "qwen3:4b", Note: "About 2.5 GB, for a machine with 8 GB of memory."},
				{Model: "qwen3:8b", Note: "About 5 GB, for a machine with 16 GB of memory."},
				{Model: "gpt-oss:20b", Note: "About 14 GB, for a machine with 24 GB of memory."},
			},
		},
		{ID: "llamacpp", Name: "llama.cpp", Kind: KindChat, BaseURL: "http://localhost:8080/v1", Local: true, HelpURL: "https://github.com/ggml-org/llama.cpp"},
		{ID: "lmstudio", Name: "LM Studio", Kind: KindChat, BaseURL: "http://localhost:1234/v1", Local: true, HelpURL: "https://lmstudio.ai/download"},
	}
}

// PresetAt finds the preset at the origin of a tidied URL, or of an origin.
func PresetAt(baseURL string) (Preset, bool) {
	at := slices.Index(presetOrigins(), originOf(baseURL))
	if at < 0 {
		return Preset{}, false
	}
	return Presets()[at], true
}

var presetOrigins = sync.OnceValue(func() (origins []string) {
	for _, preset := range Presets() {
		origins = append(origins, originOf(preset.BaseURL))
	}
	return origins
})

func originOf(tidied string) string {
	scheme, rest, _ := strings.Cut(tidied, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}
