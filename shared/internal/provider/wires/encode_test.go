package wires_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

var signedStream = chatStream(
	`"reasoning":"Let me ","reasoning_details":[{"type":"reasoning.text","text":"Let me ","format":"f","index":0}]`,
	`"reasoning":"think.","reasoning_details":[{"type":"reasoning.text","text":"think.","format":"f","index":0}]`,
	`"reasoning_details":[{"type":"reasoning.text","signature":"SIGNED","index":0},{"type":"reasoning.encrypted","index":1},{"type":"reasoning.encrypted","data":"SEALED","index":2}]`,
	`"tool_calls":[{"id":"functions.read:0","function":{"name":"read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"THOUGHT"}}}]`)

// accepted sends the request to a server that checks it as the real ones do.
func accepted(t testing.TB, request provider.Request) enginetest.Request {
	t.Helper()
	request.Window = api.MaxStepBytes
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Fine.")))
	response, err := model.Do(t.Context(), encode(t, request))
	if err != nil {
		t.Fatal(err)
	}
	if reply := decode(t, request.Connection.Kind, response); reply.Failure != nil {
		t.Fatalf("%s\n%s", reply.Failure.Message, model.Requests()[0].Body)
	}
	return model.Requests()[0]
}

func TestRequestBytes(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"read","description":"Reads.","parameters":{"type":"object"}}}],`
	const messages = `"messages":[{"role":"system","content":"Be <brief>."},{"role":"user","content":"Hi\n\nIt is Sunday."}],`
	for kind, want := range map[api.ConnectionKind][2]string{
		chat:   {"/v1/chat/completions", `{"model":"tiny","stream":true,"stream_options":{"include_usage":true},` + tools + messages + `"max_tokens":50}`},
		ollama: {"/api/chat", `{"model":"tiny","stream":true,"truncate":false,"shift":false,` + tools + messages + `"options":{"num_ctx":8192,"num_predict":50}}`},
	} {
		request := requestOf(kind, said(1, "Hi"))
		request.Messages[0].Facts, request.MaxOutput = "It is Sunday.", 50
		request.Setup = transcript.Setup{System: "Be <brief>.", Tools: []transcript.ToolSpec{{Name: "read", Description: "Reads.", Schema: `{"type": "object"}`}}}
		got := encode(t, request)
		equal(t, "request", [2]string{strings.TrimPrefix(got.URL, origin), string(got.Body)}, want)
		equal(t, "secret", got.Secret, &port.SecretHeader{Connection: "main", Name: "Authorization", Prefix: "Bearer "})
	}
}

func TestFieldsThatOnlySomeServersTake(t *testing.T) {
	for _, test := range []struct{ url, model, tail string }{
		{"https://api.openai.com/v1", "any", `],"max_completion_tokens":50}`},
		{"https://proxy.test/v1", "gpt-5-mini", `],"max_completion_tokens":50}`},
		{"https://proxy.test/v1", "anthropic/claude", `],"max_tokens":50}`},
		{"https://openrouter.ai/api/v1", "anthropic/claude", `],"max_tokens":50,"cache_control":{"type":"ephemeral"}}`},
	} {
		request := requestOf(chat, said(1, "Hi"))
		request.Connection.BaseURL, request.Model, request.MaxOutput = test.url, test.model, 50
		contains(t, string(encode(t, request).Body), test.tail)
	}
}

func TestRequestsOnlyGrow(t *testing.T) {
	for kind := range samples {
		messages := conversation(chat, decodeText(t, chat, samples[chat]))
		cache := map[int64][]byte{}
		var before []byte
		for count := 1; count <= len(messages); count++ {
			request := requestOf(kind, messages[:count]...)
			fresh := encode(t, request).Body
			request.Cache = cache
			equal(t, "the body from the cache", string(encode(t, request).Body), string(fresh))
			if !bytes.HasPrefix(fresh, before) {
				t.Fatalf("%s\ndoes not start with\n%s", fresh, before)
			}
			before = fresh[:bytes.LastIndexByte(fresh, ']')]
		}
	}
}

func TestCacheSparesStoredMessagesOnly(t *testing.T) {
	request := requestOf(chat, said(1, "first"), said(0, "unstored"))
	request.Cache = map[int64][]byte{}
	encode(t, request)
	request.Messages = []transcript.Message{said(1, "never read"), said(0, "another")}
	contains(t, string(encode(t, request).Body), `"first"`, `"another"`)
}

func TestReasoningGoesBackOnlyToItsSource(t *testing.T) {
	request := requestOf(chat, conversation(chat, decodeText(t, chat, signedStream))...)
	contains(t, string(accepted(t, request).Body), `"tool_call_id":"functions.read:0"`, `"extra_content":{"google":{"thought_signature":"THOUGHT"}}`,
		`"reasoning_details":[{"type":"reasoning.text","index":0,"format":"f","text":"Let me think.","signature":"SIGNED"},{"type":"reasoning.encrypted","index":2,"data":"SEALED"}]`)
	contains(t, string(accepted(t, requestOf(chat, conversation(chat, decodeText(t, chat, samples[chat]))...)).Body), `"reasoning_content":"Hm…"`)
	contains(t, string(accepted(t, requestOf(ollama, conversation(ollama, decodeText(t, ollama, samples[ollama]))...)).Body), `"thinking":"Hm…"`)

	otherModel, otherConnection := request, request
	otherModel.Model, otherConnection.Connection.ID = "large", "spare"
	for _, other := range []provider.Request{otherModel, otherConnection, requestOf(ollama, request.Messages...)} {
		seen := accepted(t, other)
		if regexp.MustCompile("SIGNED|SEALED|THOUGHT|Let me").Match(seen.Body) {
			t.Errorf("another model was sent the reasoning: %s", seen.Body)
		}
		if id := seen.Messages[1].Calls[0].ID; !regexp.MustCompile("^[A-Za-z0-9]{9}$").MatchString(id) {
			t.Errorf("another model was sent the call id %q", id)
		}
	}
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
	equal(t, "messages around an empty reply", len(accepted(t, requestOf(chat, conversation(chat, transcript.Reply{})...)).Messages), 2)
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
