package wires_test

import (
	"bytes"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func TestRequestBytes(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"read","description":"Reads.","parameters":{"type":"object"}}}],`
	const messages = `"messages":[{"role":"system","content":"Be <brief>."},{"role":"user","content":"Hi\n\nIt is Sunday."}],`
	const marker = `"cache_control":{"type":"ephemeral"}`
	for kind, want := range map[api.ConnectionKind][3]string{
		chat:   {"Authorization: Bearer ", "/v1/chat/completions", `{"model":"tiny","stream":true,"stream_options":{"include_usage":true},` + tools + messages + `"max_tokens":50}`},
		ollama: {"Authorization: Bearer ", "/api/chat", `{"model":"tiny","stream":true,"truncate":false,"shift":false,` + tools + messages + `"options":{"num_ctx":8192,"num_predict":50}}`},
		anthropic: {"x-api-key: ", "/v1/messages", `{"model":"tiny","stream":true,"tools":[{"name":"read","description":"Reads.","input_schema":{"type":"object"}}],` +
			`"system":[{"type":"text","text":"Be <brief>.",` + marker + `}],"messages":[{"role":"user","content":[{"type":"text","text":"Hi\n\nIt is Sunday.",` + marker + `}]}],"max_tokens":50}`},
		responses: {"Authorization: Bearer ", "/v1/responses", `{"model":"tiny","stream":true,"store":false,"instructions":"Be <brief>.",` +
			`"tools":[{"type":"function","name":"read","description":"Reads.","parameters":{"type":"object"},"strict":false}],` +
			`"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Hi\n\nIt is Sunday."}]}],"max_output_tokens":50,"prompt_cache_key":"T"}`},
		gemini: {"x-goog-api-key: ", "/v1beta/models/tiny:streamGenerateContent?alt=sse", `{"systemInstruction":{"parts":[{"text":"Be <brief>."}]},` +
			`"tools":[{"functionDeclarations":[{"name":"read","description":"Reads.","parametersJsonSchema":{"type":"object"}}]}],` +
			`"contents":[{"role":"user","parts":[{"text":"Hi\n\nIt is Sunday."}]}],"generationConfig":{"maxOutputTokens":50}}`},
	} {
		request := requestOf(kind, said(1, "Hi"))
		request.Messages[0].Facts, request.MaxOutput, request.Window, request.Thread, request.Setup.System = "It is Sunday.", 50, 8192, "T", "Be <brief>."
		got := encode(t, request)
		equal(t, "request", [3]string{got.Secret.Name + ": " + got.Secret.Prefix, strings.TrimPrefix(got.URL, origin), string(got.Body)}, want)
		equal(t, "whose key", got.Secret.Connection, "main")
	}
}

func TestModelNameStaysOnePartOfGeminisURL(t *testing.T) {
	request := requestOf(gemini, said(1, "Hi"))
	request.Model = "models/../a?b#c"
	equal(t, "URL", encode(t, request).URL, origin+"/v1beta/models/..%2Fa%3Fb%23c:streamGenerateContent?alt=sse")
}

func TestFieldsThatOnlySomeServersTake(t *testing.T) {
	const low = `"reasoning_effort":"low"`
	for _, test := range []struct{ url, model, has string }{
		{"https://api.openai.com/v1", "any", `],"max_completion_tokens":50,` + low + `,"prompt_cache_key":"T"}`},
		{"https://proxy.test/v1", "gpt-5-mini", `],"max_completion_tokens":50,` + low + `}`},
		{"https://proxy.test/v1", "anthropic/claude", `],"max_tokens":50,` + low + `}`},
		{"https://openrouter.ai/api/v1", "anthropic/claude", `],"max_tokens":50,"reasoning":{"effort":"low"},"session_id":"T","cache_control":{"type":"ephemeral"}}`},
		{"https://api.deepseek.com/v1", "any", `{"role":"assistant","content":"Wörld 🧵","reasoning_content":"",`},
		{"https://api.mistral.ai/v1", "any", `"stream":true,"tools"`},
		{"https://generativelanguage.googleapis.com/v1beta/openai", "any", `"thought_signature":"skip_thought_signature_validator"`},
	} {
		request := requestOf(chat, conversation(ollama, decodeText(t, ollama, samples[ollama]))...)
		request.Connection.BaseURL, request.Model, request.MaxOutput, request.Effort, request.Thread = test.url, test.model, 50, api.EffortLow, "T"
		contains(t, string(encode(t, request).Body), test.has)
	}
}

func TestEffortIsTheNearestThatTheModelTakes(t *testing.T) {
	named := func(efforts ...string) api.Traits { return api.Traits{Efforts: efforts} }
	reasons := []transcript.Feature{transcript.FeatureReasoning}
	for _, test := range []struct {
		kind   api.ConnectionKind
		model  string
		traits api.Traits
		want   string
	}{
		{chat, "tiny", api.Traits{}, "medium"},
		{chat, "tiny", named("none", "high"), "high"},
		{chat, "tiny", api.Traits{Lacks: reasons}, ""},
		{responses, "tiny", named("low", "high"), "high"},
		{ollama, "tiny", api.Traits{}, "true"},
		{ollama, "tiny", named("low", "medium", "high"), "medium"},
		{gemini, "gemini-2.5-flash", api.Traits{Has: reasons}, "8192"},
		{gemini, "gemini-flash-latest", api.Traits{}, "medium"},
		{gemini, "gemini-3-pro-preview", named("low", "high"), "high"},
		{anthropic, "tiny", api.Traits{}, "8192"},
		{anthropic, "tiny", api.Traits{Has: reasons, OutputTokens: 4096}, "3072"},
		{anthropic, "tiny", api.Traits{Has: reasons, OutputTokens: 1024}, ""},
		{anthropic, "tiny", named("low", "medium"), "medium"},
		{anthropic, "claude-haiku-4-5", api.Traits{}, "8192"},
		{anthropic, "claude-sonnet-4-20250514", api.Traits{}, "8192"},
		{anthropic, "claude-opus-4-7", api.Traits{}, "medium"},
	} {
		request := requestOf(test.kind, said(1, "Hi"))
		request.Model, request.Traits, request.Effort = test.model, test.traits, api.EffortMedium
		equal(t, show(test.kind)+test.model+show(test.traits), accepted(t, request).Effort, test.want)
	}
}

func TestAnthropicsCacheMarkersReachBackToTheRequestBefore(t *testing.T) {
	request := requestOf(anthropic, said(1, "Hi"))
	request.Thread, request.Cache = "T", map[int64][]byte{}
	wide := enginetest.Reply{}
	for range 30 {
		wide = wide.And("read", "{}")
	}
	var lastMarker int
	for step := range 3 {
		reply, seen := exchange(t, request, wide)
		stretches := strings.Split(string(seen.Body), `,"cache_control":{"type":"ephemeral"}`)
		equal(t, "markers", len(stretches)-1, min(step+1, 2))
		if step > 0 {
			equal(t, "the place of the first marker", len(stretches[0]), lastMarker)
		}
		lastMarker = len(strings.Join(stretches[:len(stretches)-1], ""))
		request.Messages = withReply(request, reply)
	}
	request.Thread = ""
	omits(t, string(accepted(t, request).Body), "cache_control")
}

func TestCacheSparesStoredMessagesOnly(t *testing.T) {
	request := requestOf(chat, said(1, "first"), said(0, "unstored"))
	request.Cache = map[int64][]byte{}
	encode(t, request)
	request.Messages = []transcript.Message{said(1, "never read"), said(0, "another")}
	contains(t, string(encode(t, request).Body), `"first"`, `"another"`)
}

func TestOddRepliesAreReplayedInAFormThatServersAccept(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"path": "a`: `{"malformed_arguments":"{\"path\": \"a"}`,
		`[1]`:         `{"malformed_arguments":"[1]"}`,
		`null`:        `{"malformed_arguments":"null"}`,
		" ":           `{}`,
		`{"a":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}": `{"malformed_arguments":"{\"a\":` + strings.Repeat("[", 195) + `…"}`,
	} {
		for kind := range samples {
			call := &transcript.Call{ID: "a", Name: "functions.read<|x|>", Arguments: arguments}
			seen := accepted(t, requestOf(kind, conversation(kind, transcript.Reply{Blocks: []transcript.Block{{Type: transcript.BlockCall, Call: call}}})...))
			equal(t, "call", seen.Messages[1].Calls[0], transcript.Call{ID: "a", Name: "functions_read__x__", Arguments: want})
		}
	}
	for kind := range samples {
		blank := transcript.Reply{Blocks: []transcript.Block{{Type: transcript.BlockReasoning, Text: "Hm."}, {Type: transcript.BlockText, Text: " \n"}}}
		equal(t, "messages around an empty reply", len(accepted(t, requestOf(kind, conversation(kind, blank)...)).Messages), 2)
	}
}

func TestRequestOverTheStepLimitIsRefused(t *testing.T) {
	request := requestOf(chat, said(1, ""))
	request.Cache = map[int64][]byte{1: make([]byte, api.MaxStepBytes)}
	_, err := wireOf(t, chat).Encode(request)
	equal(t, "kind", api.KindOf(err), api.Limit)
}

func TestOllamaGetsSchemasWithoutReferences(t *testing.T) {
	request := requestOf(ollama, said(1, "Hi"))
	request.Setup.Tools = []transcript.ToolSpec{
		{Name: "flat", Schema: `{"type":"object","properties":{"a":{"$ref":"#/$defs/n","description":"A"}},"$defs":{"n":{"type":"number"}}}`},
		{Name: "cyclic", Schema: `{"type":"object","properties":{"a":{"$ref":"#/$defs/n"},"b":{"$ref":"#/absent"}},"$defs":{"n":{"anyOf":[{"$ref":"#/$defs/n"},{"$ref":"#/$defs/n"}]}}}`},
	}
	seen := accepted(t, request)
	equal(t, "schema", seen.Tools[0].Schema, `{"properties":{"a":{"description":"A","type":"number"}},"type":"object"}`)
	equal(t, "a reference is left", bytes.Contains(seen.Body, []byte("$ref")), false)
}

func TestSchemaRootsAreMadePlain(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		request := requestOf(kind, said(1, "Hi"))
		request.Setup.Tools = []transcript.ToolSpec{
			{Name: "either", Schema: `{"properties":{"a":{"type":"string"}},"required":["a"],"anyOf":[{"properties":{"a":{"const":"x"},"b":{}}},{"properties":{"c":{}}}]}`},
			{Name: "bare", Schema: `{}`},
		}
		equal(t, "tools", accepted(t, request).Tools, []transcript.ToolSpec{
			{Name: "either", Schema: `{"properties":{"a":{"type":"string"},"b":{},"c":{}},"required":["a"],"type":"object"}`},
			{Name: "bare", Schema: `{"properties":{},"type":"object"}`},
		})
	})
}
