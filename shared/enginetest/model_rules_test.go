package enginetest_test

import (
	"strings"
	"testing"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

// fault turns a sound request into one that the real API refuses.
type fault struct{ old, with, says string }

var formats = map[string]struct {
	path, sound string
	faults      []fault
}{
	"anthropic": {"/v1/messages", `{"model":"m","max_tokens":2000,"messages":[{"role":"user","content":[{"type":"text","text":"Hi"}]},` +
		`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read","input":{}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]}`, []fault{
		{`"max_tokens":2000,`, "", "max_tokens"},
		{`"model":"m"`, `"model":"m","max_completion_tokens":1`, "unknown field"},
		{`"Hi"`, `" "`, "white space"},
		{`"a"`, `"functions.read:0"`, "malformed"},
		{`"input":{}`, `"input":"{}"`, "JSON object"},
		{`"tool_use_id":"a"`, `"tool_use_id":"b"`, "must answer"},
		{`{"type":"tool_result"`, `{"type":"text","text":"First"},{"type":"tool_result"`, "no result"},
		{`{"type":"tool_use"`, `{"type":"thinking","thinking":"Hm","signature":"other"},{"type":"tool_use"`, "invalid `signature`"},
		{`"model":"m"`, `"model":"m","thinking":{"type":"enabled","budget_tokens":2000}`, "less than max_tokens"},
		{`"model":"m"`, `"model":"m","thinking":{"type":"enabled","budget_tokens":1024}`, "must start with a thinking block"},
		{`"tool_use_id":"a"`, `"tool_use_id":"a","is_error":true,"content":[{"type":"image"}]`, "type text if is_error"},
		{`{"type":"text","text":"Hi"}`, `{"type":"image","source":{"media_type":"image/png","data":"/9j/"}}`, "media type"},
		{`{"type":"text","text":"Hi"}`, strings.Repeat(`{"type":"text","text":"Hi","cache_control":{}},`, 5) + `{"type":"text","text":"Hi"}`, "maximum of 4"},
	}},
	"responses": {"/v1/responses", `{"model":"m","store":false,"tools":[{"type":"function","name":"read","parameters":{"type":"object"},"strict":false}],"input":[{"role":"user","content":"Hi"},` +
		`{"type":"function_call","id":"fc_1","call_id":"a","name":"read","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"text"}]}`, []fault{
		{`"store":false,`, "", "store:false"},
		{`,"strict":false`, "", "strict:false"},
		{`"model":"m"`, `"model":"m","max_output_tokens":15`, "below 16"},
		{`"call_id":"a","output"`, `"call_id":"fc_1","output"`, "must answer"},
		{`"fc_1"`, `"toolu_1"`, "invalid item"},
		{`"fc_1"`, `"fc_1_r"`, "without its required 'reasoning' item"},
		{`{"type":"function_call",`, `{"type":"reasoning","id":"rs_1","summary":[]},{"type":"function_call",`, "not stored"},
		{`{"type":"object"}`, `{"type":"object","oneOf":[]}`, "plain object"},
	}},
	"gemini": {"/v1beta/models/gemini-3-flash:generateContent", `{"contents":[{"role":"user","parts":[{"text":"Hi"}]},` +
		`{"role":"model","parts":[{"functionCall":{"id":"a","name":"read","args":{}},"thoughtSignature":"skip_thought_signature_validator"},{"functionCall":{"id":"b","name":"read","args":{}}}]},` +
		`{"role":"user","parts":[{"functionResponse":{"id":"a","name":"read","response":{}}},{"functionResponse":{"id":"b","name":"read","response":{}}}]}]}`, []fault{
		{`,"thoughtSignature":"skip_thought_signature_validator"`, "", "missing a thought_signature"},
		{"skip_thought_signature_validator", "other", "corrupted"},
		{`}}},{"functionResponse"`, `}}}]},{"role":"user","parts":[{"functionResponse"`, "no result"},
		{`"name":"read","response"`, `"response"`, "needs a name"},
		{`"role":"model"`, `"role":"assistant"`, "invalid role"},
		{`{"role":"user","parts":[{"text":"Hi"}]},`, "", "after a user turn"},
		{`{"contents"`, `{"tools":[{"functionDeclarations":[{"name":"f","parameters":{}}]}],"contents"`, "unknown field"},
		{`{"contents"`, `{"generationConfig":{"thinkingConfig":{"thinkingLevel":"LOW","thinkingBudget":9}},"contents"`, "with a budget"},
	}},
	"chat": {chatPath, `{"model":"m","messages":[` + user + "," + call + "," + result + `]}`, []fault{
		{`"a"`, `"` + strings.Repeat("a", 41) + `"`, "wrong length"},
		{`"m"`, `"mistral-small"`, "wrong length"},
		{`"m"`, `"gpt-5","max_tokens":9`, "max_completion_tokens"},
		{`"m"`, `"m","stream_options":{}`, "only allowed when 'stream'"},
		{`"m"`, `"m","tools":[]`, "empty array"},
		{`"content":"text"`, `"content":[{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,/9j/"}}]`, "role 'user' may hold an image"},
	}},
	"ollama": {ollamaPath, `{"model":"m","truncate":false,"messages":[` + user + "," + strings.Replace(call, `"{}"`, "{}", 1) + "," + result + `]}`, []fault{
		{`"truncate":false,`, "", "silently"},
		{"," + result, "", "no result"},
		{`"Hi"`, `"Hi","images":["AAAA"]`, "media type"},
	}},
}

func TestEachFormatRefusesWhatItsAPIRefuses(t *testing.T) {
	for name, format := range formats {
		refusal := func(body string) string {
			model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Hello")))
			request := engine.HTTPRequest{Method: "POST", URL: format.path, Header: map[string]string{"anthropic-version": "2023-06-01"}, Body: []byte(body)}
			response, err := model.Do(t.Context(), request)
			refused := model.Requests()[0].Refused
			if err != nil || (response.Status == 400) != (refused != "") {
				t.Errorf("%s gave %d, %q, %v", name, response.Status, refused, err)
			}
			return refused
		}
		if refused := refusal(format.sound); refused != "" {
			t.Errorf("%s refused a sound request: %s", name, refused)
		}
		for _, fault := range format.faults {
			if refused := refusal(strings.ReplaceAll(format.sound, fault.old, fault.with)); !strings.Contains(refused, fault.says) {
				t.Errorf("%s with %s for %s gave %q, want %q", name, fault.with, fault.old, refused, fault.says)
			}
		}
	}
}
