package enginetest

import (
	"encoding/json"
	"slices"
	"strings"

	"bobbin/shared/api"
)

var requestChecks = []func(*trial){
	metaStatesTheLimits,
	everyMethodIsAnswered,
	badRequestsAreRefusedByName,
}

func metaStatesTheLimits(t *trial) {
	meta := do(t, api.MetaGet, api.Empty{})
	same(t, "the API's version", meta.API, 1)
	same(t, "the limits", meta.Limits, api.CurrentLimits())
	for _, capability := range []string{"kind:chat", "kind:ollama", "tool:read", "tool:write", "tool:edit", "tool:search"} {
		same(t, capability, slices.Contains(meta.Capabilities, capability), true)
	}
}

func everyMethodIsAnswered(t *trial) {
	for _, method := range api.Methods() {
		_, err := t.Call(t.Context(), method.Name, json.RawMessage(`{"noSuchField":1}`))
		if group, _, _ := strings.Cut(method.Name, "."); (group == "sandbox" || group == "runner") && method.Host && api.KindOf(err) == api.Unavailable {
			t.wantText(err.Error(), "does not answer") // Only a companion has these.
			continue
		}
		if strings.HasPrefix(method.Name, "mcp.") && method.Host && !t.hasMCP() {
			t.wantError(method.Name, err, api.Invalid, "its host has no "+method.Name)
			continue
		}
		t.wantError(method.Name, err, api.Invalid, "noSuchField")
	}
}

func badRequestsAreRefusedByName(t *trial) {
	s := t.thread(Say("Alive."))
	before := s.get()
	fill := strings.NewReplacer("THREAD", s.id, "CONNECTION", before.Connection)
	for _, test := range []struct {
		method, params string
		kind           api.ErrorKind
		says           string
	}{
		{"turn.sned", `{}`, api.NotFound, "turn.sned"},
		{"turn.send", `[]`, api.Invalid, "object"},
		{"turn.send", `{"thread":"THREAD"}`, api.Invalid, "text"},
		{"turn.send", `{"thread":"THREAD","text":7}`, api.Invalid, "text"},
		{"turn.send", `{"thread":"THREAD","text":" \n"}`, api.Invalid, "empty"},
		{"turn.send", `{"thread":"THREAD","text":"` + strings.Repeat("x", api.MaxPromptBytes+1) + `"}`, api.Limit, "4 MiB"},
		{"turn.send", `{"thread":"THREAD","text":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`, api.Limit, "200"},
		{"turn.send", `{"thread":"../absent","text":"Hi"}`, api.NotFound, "../absent"},
		{"files.write", `{"thread":"THREAD","path":"a","data":"not base64!"}`, api.Invalid, "base64"},
		{"files.write", `{"thread":"THREAD","path":"a"}`, api.Invalid, "data"},
		{"messages.list", `{"thread":"THREAD","limit":-1}`, api.Invalid, "limit"},
		{"threads.create", `{"connection":"absent","model":"m"}`, api.NotFound, "absent"},
		{"threads.create", `{"connection":"CONNECTION","model":" "}`, api.Invalid, "model"},
		{"threads.create", `{"connection":"CONNECTION","model":"m","contextTokens":100}`, api.Invalid, "contextTokens"},
		{"connections.put", `{"id":"c","kind":"telepathy","baseUrl":"http://a.test"}`, api.Invalid, "anthropic, chat, gemini, ollama, responses"},
		{"connections.put", `{"id":"c","kind":"chat","baseUrl":"ftp://a.test"}`, api.Invalid, "http"},
		{"connections.put", `{"id":"c","kind":"chat","baseUrl":"https://me:secret@a.test"}`, api.Invalid, "password"},
		{"keys.put", `{"connection":"CONNECTION","key":" "}`, api.Invalid, "key"},
	} {
		_, err := t.Call(t.Context(), test.method, json.RawMessage(fill.Replace(test.params)))
		if api.KindOf(err) != test.kind || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s %.80s gave %s: %v; want %s, naming %q", test.method, test.params, api.KindOf(err), err, test.kind, test.says)
		}
	}
	same(t, "the thread", s.get(), before)
	s.ask("Still there?")
}
