package wires_test

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

type features = []transcript.Feature

const tools, vision, reasoning = transcript.FeatureTools, transcript.FeatureVision, transcript.FeatureReasoning

func TestEveryFormatListsAllPages(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		model := enginetest.NewModel(nil)
		for n := range 250 {
			model.Models = append(model.Models, fmt.Sprintf("m-%03d", n))
		}
		server := provider.Server{Connection: requestOf(kind).Connection, Send: func(request port.HTTPRequest) (port.HTTPResponse, error) {
			return model.Do(t.Context(), request)
		}}
		listed, err := wireOf(t, kind).Models(server)
		var ids []string
		for _, model := range listed {
			ids = append(ids, model.ID)
		}
		equal(t, fmt.Sprint("models, ", err), ids, model.Models)

		model.Key = "other"
		_, err = wireOf(t, kind).Models(server)
		equal(t, "with a wrong key", api.KindOf(err), api.Unauthorized)
	})
}

// serving answers the paths, and any other with 404.
func serving(kind api.ConnectionKind, baseURL string, documents map[string]string) provider.Server {
	return provider.Server{Connection: api.Connection{Kind: kind, BaseURL: baseURL}, Send: func(request port.HTTPRequest) (port.HTTPResponse, error) {
		path, _, _ := strings.Cut(strings.TrimPrefix(request.URL, provider.Origin(baseURL)), "?")
		if document, found := documents[path]; found {
			return respond(200, strings.NewReader(document)), nil
		}
		return respond(404, strings.NewReader("not found")), nil
	}}
}

func TestListsKeepOnlyModelsThatChat(t *testing.T) {
	const yes = `{"supported":true}`
	for _, test := range []struct {
		kind       api.ConnectionKind
		path, list string
		want       []api.Model
	}{{
		anthropic, "/v1/models", `{"data":[{"id":"gone","lifecycle":"retired"},
		{"id":"new","display_name":"New","max_input_tokens":9000,"max_tokens":800,"capabilities":{"image_input":` + yes + `,
			"thinking":{"supported":true,"types":{"adaptive":` + yes + `}},"effort":{"supported":true,"low":` + yes + `,"xhigh":null,"max":` + yes + `}}},
		{"id":"old","capabilities":{"thinking":{"supported":true,"types":{"enabled":` + yes + `}},"effort":{"low":` + yes + `}}}]}`,
		[]api.Model{
			{ID: "new", Name: "New", Traits: api.Traits{ContextTokens: 9000, OutputTokens: 800, Has: features{vision, reasoning}, Efforts: []string{"low", "max"}}},
			{ID: "old", Traits: api.Traits{Has: features{reasoning}}},
		},
	}, {
		gemini, "/v1beta/models", `{"models":[{"name":"models/embedding-1","supportedGenerationMethods":["embedContent"]},
		{"name":"models/gemini-2.5-flash-tts","supportedGenerationMethods":["generateContent"]},
		{"name":"models/gemini-3-pro-preview","inputTokenLimit":9000,"thinking":true,"supportedGenerationMethods":["generateContent"]}]}`,
		[]api.Model{{ID: "gemini-3-pro-preview", Traits: api.Traits{ContextTokens: 9000, Has: features{reasoning}, Efforts: []string{"low", "high"}}}},
	}, {
		responses, "/v1/models", `{"data":[{"id":"text-embedding-3-small"},{"id":"whisper-1"},{"id":"gpt-5"}]}`, []api.Model{{ID: "gpt-5"}},
	}, {
		chat, "/v1/models", `{"data":[{"id":"a","context_length":9000,"supported_parameters":["tools"],"pricing":{"prompt":"0.0000001","completion":"0.000002"}},
		{"id":"painter","architecture":{"output_modalities":["image"]}},{"id":"auto","pricing":{"prompt":"-1","completion":"-1"}},
		{"id":"m","capabilities":{"completion_chat":true,"reasoning":true}}]}`,
		[]api.Model{
			{ID: "a", Traits: api.Traits{ContextTokens: 9000, Has: features{tools}, Lacks: features{reasoning}, Price: &api.Price{Rates: api.Rates{Input: 0.1, Output: 2}}}},
			{ID: "auto"}, {ID: "m", Traits: api.Traits{Has: features{reasoning}, Efforts: []string{"none", "high"}}},
		},
	}} {
		got, err := wireOf(t, test.kind).Models(serving(test.kind, requestOf(test.kind).Connection.BaseURL, map[string]string{test.path: test.list}))
		equal(t, fmt.Sprint(test.kind, ", ", err), got, test.want)
	}
}

func TestServersDescribeTheWindowThatTheyReallyGive(t *testing.T) {
	free := &api.Price{}
	shown := func(most int, parameters string) string {
		return fmt.Sprintf(`{"details":{},"parameters":%q,"model_info":{"general.architecture":"x","x.context_length":%d}}`, parameters, most)
	}
	for _, test := range []struct {
		kind           api.ConnectionKind
		path, document string
		want           api.Traits
	}{
		{ollama, "/api/show", shown(262144, ""), api.Traits{ContextTokens: 16384, MostTokens: 262144, Price: free}},
		{ollama, "/api/show", shown(8192, ""), api.Traits{ContextTokens: 8192, MostTokens: 8192, Price: free}},
		{ollama, "/api/show", shown(262144, "top_k 4\nnum_ctx   65536"), api.Traits{ContextTokens: 65536, MostTokens: 262144, Price: free}},
		{chat, "/api/ps", `{"models":[]}`, api.Traits{ContextTokens: 4096, Price: free}},
		{responses, "/api/ps", `{"models":[{"name":"tiny:latest","context_length":32768}]}`, api.Traits{ContextTokens: 32768, Price: free}},
		{chat, "/api/v1/models", `{"models":[{"key":"tiny","max_context_length":99999,"loaded_instances":[{"id":"tiny","config":{"context_length":9000}}]}]}`, api.Traits{ContextTokens: 9000, Price: free}},
		{anthropic, "/props", `{"default_generation_settings":{"n_ctx":9000},"modalities":{"vision":false}}`, api.Traits{ContextTokens: 9000, Lacks: features{vision}, Price: free}},
		{anthropic, "/v1/models/tiny", `{"id":"tiny-1","max_input_tokens":9000}`, api.Traits{ContextTokens: 9000}},
		{gemini, "/v1beta/models/tiny", `{"name":"models/tiny","inputTokenLimit":9000,"thinking":false}`, api.Traits{ContextTokens: 9000, Lacks: features{reasoning}}},
		{anthropic, "", "", api.Traits{}},
		{chat, "", "", api.Traits{}},
	} {
		baseURL, _ := wireOf(t, test.kind).BaseURL("localhost:9")
		got, err := wireOf(t, test.kind).Describe(serving(test.kind, baseURL, map[string]string{test.path: test.document}), "tiny")
		equal(t, string(test.kind)+test.path, []any{got, err}, []any{test.want, nil})
	}
}
