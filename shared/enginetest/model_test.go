package enginetest_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

const (
	chatPath, ollamaPath = "/v1/chat/completions", "/api/chat"

	user   = `{"role":"user","content":"Hi"}`
	call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"read","arguments":"{}"}}]}`
	result = `{"role":"tool","tool_call_id":"a","content":"text"}`
)

func post(path, fields string, messages ...string) engine.HTTPRequest {
	body := `{"model":"m","stream":true,"truncate":false,` + fields + `"messages":[` + strings.Join(messages, ",") + `]}`
	return engine.HTTPRequest{Method: "POST", URL: path, Header: map[string]string{"Authorization": "Bearer key"}, Body: []byte(body)}
}

func TestModelRefusesWhatRealServersRefuse(t *testing.T) {
	withHeader := func(request engine.HTTPRequest, name, value string) engine.HTTPRequest {
		request.Header[name] = value
		return request
	}
	long := `{"role":"user","content":"` + strings.Repeat("word", 100) + `"}`
	for name, test := range map[string]struct {
		request engine.HTTPRequest
		status  int
		says    string
	}{
		"a sound request":     {post(chatPath, "", user, call, result), 200, ""},
		"a call, no result":   {post(chatPath, "", user, call, user), 400, "no result"},
		"a result, no call":   {post(chatPath, "", user, result), 400, "must answer"},
		"a result, twice":     {post(chatPath, "", user, call, result, result), 400, "must answer"},
		"a bad role":          {post(chatPath, "", `{"role":"summary","content":"x"}`, user), 400, "invalid role"},
		"cut arguments":       {post(chatPath, "", user, strings.Replace(call, "{}", "{", 1), result), 400, "parse"},
		"string arguments":    {post(ollamaPath, "", user, call, result), 400, "JSON object"},
		"a root of anyOf":     {post(chatPath, `"tools":[{"type":"function","function":{"name":"f","parameters":{"type":"object","anyOf":[]}}}],`, user), 400, "plain object"},
		"over the window":     {post(chatPath, "", long), 400, "maximum context length is 100"},
		"no room to reply":    {post(chatPath, `"max_tokens":99,`, user), 400, "maximum context length"},
		"over num_ctx":        {post(ollamaPath, `"options":{"num_ctx":2},`, user), 400, "exceeds the context length"},
		"an extension":        {withHeader(post(ollamaPath, "", user), "Origin", "chrome-extension://abc"), 403, "Origin"},
		"somebody else's key": {withHeader(post(chatPath, "", user), "Authorization", "Bearer other"), 401, "other"},
	} {
		model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Hello")))
		model.Key, model.Window = "key", 100
		response, err := model.Do(t.Context(), test.request)
		if refused := model.Requests()[0].Refused; err != nil || response.Status != test.status || !strings.Contains(refused, test.says) {
			t.Errorf("%s gave %d, %q, %v; want %d, %q", name, response.Status, refused, err, test.status, test.says)
		}
	}
}

func TestGateHoldsAStreamInsideSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := enginetest.NewGate()
		model := enginetest.NewModel(func(enginetest.Request) enginetest.Reply {
			return enginetest.Reply{Text: []string{"Hello"}, Pause: gate}
		})
		read := func(ctx context.Context) (string, error) {
			response, err := model.Do(ctx, post(chatPath, "", user))
			if err != nil {
				return "", err
			}
			body, err := io.ReadAll(response.Body)
			return string(body), err
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-gate.Reached()
			cancel()
		}()
		if body, err := read(ctx); !errors.Is(err, context.Canceled) || !strings.Contains(body, "Hello") || strings.Contains(body, "[DONE]") {
			t.Errorf("a cancelled stream gave %q, %v", body, err)
		}
		<-gate.Cancelled()
		gate.Open()
		if body, err := read(t.Context()); err != nil || !strings.Contains(body, "[DONE]") {
			t.Errorf("an open gate gave %q, %v", body, err)
		}
	})
}
