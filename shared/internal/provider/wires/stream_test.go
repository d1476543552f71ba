package wires_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func TestStreamSplitAtEveryByte(t *testing.T) {
	for kind, sample := range samples {
		for name, stream := range map[string]string{
			"plain":           sample,
			"CRLF and BOM":    "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
			"tight, no close": strings.TrimSpace(strings.ReplaceAll(sample, "data: ", "event: chunk\ndata:")),
		} {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				reply := decodeSplit(t, requestOf(kind), respond(200, strings.NewReader(stream)))
				equal(t, "outcome", reply.Outcome, transcript.OutcomeOK)
				equal(t, "reasoning", textOf(reply, transcript.BlockReasoning), "Hm…")
				equal(t, "text", textOf(reply, transcript.BlockText), "Wörld 🧵")
				equal(t, "calls", callsOf(reply), []transcript.Call{{ID: "a", Name: "read", Arguments: `{"path":"é"}`}, {ID: "b", Name: "search", Arguments: "{}"}})
				equal(t, "usage", reply.Usage, &transcript.Usage{Input: 12, Output: 7})
			})
		}
	}
}

func TestStreamCutAtAnyByteIsUnknown(t *testing.T) {
	for kind, sample := range samples {
		for at := 0; at < len(strings.TrimSpace(sample)); at += stride() {
			for _, end := range []error{io.EOF, io.ErrUnexpectedEOF} {
				reply := decode(t, kind, respond(200, io.MultiReader(strings.NewReader(sample[:at]), iotest.ErrReader(end))))
				if reply.Outcome != transcript.OutcomeUnknown || !strings.Contains(reply.Failure.Message, "broke off") {
					t.Fatalf("%s cut at byte %d by %v: %s", kind, at, end, show(reply))
				}
			}
		}
	}
}

func TestStreamThatGoesWrongIsNeverComplete(t *testing.T) {
	hello, ollamaHello := deltaOf(`"content":"Hello"`), `{"message":{"content":"Hello"},"done":false}`+"\n"
	claudeHello := events(`{"type":"content_block_start","content_block":{"type":"text","text":"Hello"}}`)
	claudeEnd := func(delta string) string {
		return claudeHello + events(`{"type":"message_delta","delta":{`+delta+`}}`, `{"type":"message_stop"}`)
	}
	gptHello := events(`{"type":"response.output_text.delta","delta":"Hello"}`)
	geminiEnd := func(fields string) string {
		return events(`{"candidates":[{"content":{"parts":[{"text":"Hello"},{"functionCall":{"name":"read"}}]}` + fields + `}]}`)
	}
	for name, test := range map[string]struct {
		kind    api.ConnectionKind
		stream  string
		outcome transcript.Outcome
		failure transcript.FailureKind
		says    string
	}{
		"no finish reason":      {chat, events(hello, "[DONE]"), "unknown", "unreachable", "before the reply was complete"},
		"garbled chunk":         {chat, events(hello, `{"choices":`, finishOf("stop"), "[DONE]"), "unknown", "unreachable", "could not be read"},
		"deep chunk":            {chat, events(hello, strings.Repeat("[", 100_000)), "unknown", "unreachable", "nests deeper"},
		"error after output":    {chat, events(hello, `{"error":{"code":503,"message":"upstream died"}}`, finishOf("stop"), "[DONE]"), "error", "rejected", "upstream died"},
		"error after finish":    {chat, events(hello, finishOf("stop"), `{"error":{"message":"late"}}`, "[DONE]"), "error", "rejected", "late"},
		"error in the choice":   {chat, events(hello, `{"choices":[{"error":{"message":"gone"},"finish_reason":"error"}]}`, "[DONE]"), "error", "rejected", "gone"},
		"content filter":        {chat, events(hello, finishOf("content_filter"), "[DONE]"), "error", "rejected", "content_filter"},
		"no stop reason":        {anthropic, claudeEnd(""), "unknown", "unreachable", "before the reply was complete"},
		"refusal":               {anthropic, claudeEnd(`"stop_reason":"refusal","stop_details":{"explanation":"Not that."}`), "error", "rejected", "declined to answer. It said: “refusal: Not that.”"},
		"unknown stop reason":   {anthropic, claudeEnd(`"stop_reason":"schema_enforcement_failed"`), "error", "rejected", "schema_enforcement_failed"},
		"overload after output": {anthropic, claudeHello + events(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "error", "rejected", "Overloaded"},
		"failed response":       {responses, gptHello + events(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops"}}}`), "error", "rejected", "Oops"},
		"failed with no words":  {responses, gptHello + events(`{"type":"response.failed"}`), "error", "rejected", "failed"},
		"filtered response":     {responses, gptHello + events(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`), "error", "rejected", "declined"},
		"call never finished": {responses, gptHello + events(`{"type":"response.output_item.added","item":{"type":"function_call"}}`,
			`{"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"Hello"}]}]}}`), "unknown", "unreachable", "before the reply was complete"},
		"no finishReason":  {gemini, geminiEnd(""), "unknown", "unreachable", "before the reply was complete"},
		"malformed call":   {gemini, geminiEnd(`,"finishReason":"MALFORMED_FUNCTION_CALL"`), "error", "rejected", "MALFORMED_FUNCTION_CALL"},
		"unsafe reply":     {gemini, geminiEnd(`,"finishReason":"SAFETY"`), "error", "rejected", "declined"},
		"error after STOP": {gemini, geminiEnd(`,"finishReason":"STOP"`) + events(`{"error":{"code":500,"message":"late"}}`), "error", "rejected", "late"},
		"ollama error":     {ollama, ollamaHello + `{"error":"runner crashed"}` + "\n" + `{"done":true}`, "error", "rejected", "runner crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := decodeText(t, test.kind, test.stream)
			equal(t, "outcome", reply.Outcome, test.outcome)
			equal(t, "text so far", textOf(reply, transcript.BlockText), "Hello")
			equal(t, "kind", reply.Failure.Kind, test.failure)
			contains(t, reply.Failure.Message, origin, test.says)
		})
	}
}

func TestCallFragments(t *testing.T) {
	fragment := func(id, name, arguments string) string {
		return fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"function":{"name":%q,"arguments":%q}}]`, id, name, arguments)
	}
	for name, test := range map[string]struct{ deltas, want []string }{
		"one index, new ids":       {[]string{fragment("a", "read", `{"n":1}`), fragment("b", "read", ""), fragment("", "", `{"n":2}`)}, []string{`{"n":1}`, `{"n":2}`}},
		"one index, no ids":        {[]string{fragment("", "read", `{"n":1}`), fragment("", "read", `{"n":1}`)}, []string{`{"n":1}`, `{"n":1}`}},
		"one id, two calls":        {[]string{fragment("a", "read", `{"n":1}`), fragment("a", "read", `{"n":2}`)}, []string{`{"n":1}`, `{"n":2}`}},
		"one call sent twice":      {[]string{fragment("a", "read", `{"n":1}`), fragment("a", "read", `{"n":1}`)}, []string{`{"n":1}`}},
		"name in every fragment":   {[]string{fragment("a", "read", `{"n"`), fragment("a", "read", `:1}`)}, []string{`{"n":1}`}},
		"new id in every fragment": {[]string{fragment("a", "read", `{"n"`), fragment("b", "", `:1}`)}, []string{`{"n":1}`}},
		"arguments as an object":   {[]string{`"tool_calls":[{"function":{"name":"read","arguments":{"n":1}}}]`}, []string{`{"n":1}`}},
		"malformed arguments":      {[]string{fragment("a", "read", `{n: 1`)}, []string{`{n: 1`}},
	} {
		t.Run(name, func(t *testing.T) {
			var arguments []string
			ids := map[string]bool{"": true}
			for _, call := range callsOf(decodeText(t, chat, chatStream(test.deltas...))) {
				if ids[call.ID] || call.Name != "read" {
					t.Errorf("bad id or name: %+v", call)
				}
				ids[call.ID] = true
				arguments = append(arguments, call.Arguments)
			}
			equal(t, "arguments", arguments, test.want)
		})
	}
}

func TestOtherLimitsClipTheReply(t *testing.T) {
	for _, reason := range []string{"model_context_window_exceeded", "pause_turn"} {
		stream := events(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"}}`, `{"type":"message_stop"}`)
		equal(t, reason, decodeText(t, anthropic, stream), transcript.Reply{Outcome: transcript.OutcomeOK, Clipped: true})
	}
}

func TestResponsesWithoutIndexesOrFinalItems(t *testing.T) {
	stream := events(
		`{"type":"response.output_item.added","item":{"type":"function_call","call_id":"a","name":"read"}}`,
		`{"type":"response.function_call_arguments.delta","delta":"{}"}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"read","arguments":"{}"}}`,
		`{"type":"response.completed","response":{}}`)
	equal(t, "calls", callsOf(decodeText(t, responses, stream)), []transcript.Call{{ID: "a", Name: "read", Arguments: "{}"}})
}

func TestChargeIsKeptOnlyWhenItIsWhole(t *testing.T) {
	for fields, want := range map[string]*float64{
		`"cost":0.5,"is_byok":false`: new(0.5),
		`"cost":0,"is_byok":false`:   new(0.0),
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":2}`: new(2.25),
		`"cost_in_usd_ticks":2500000000`:                                          new(0.25),
		`"cost":0.25,"is_byok":true`:                                              nil,
		`"cost":null,"is_byok":false`:                                             nil,
		`"cost":-1,"is_byok":false`:                                               nil,
		`"cost":{"total_cost":1}`:                                                 nil,
		`"cost":7`:                                                                nil,
	} {
		reply := decodeText(t, chat, events(finishOf("stop"), `{"usage":{"prompt_tokens":9,"prompt_cache_hit_tokens":4,`+fields+`}}`, "[DONE]"))
		equal(t, fields, reply.Usage, &transcript.Usage{Input: 9, CacheRead: 4, Cost: want})
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(buffer []byte) (int, error) {
	count := copy(buffer, e.text[e.at:])
	e.at = (e.at + count) % len(e.text)
	return count, nil
}

func TestEndlessReplyIsRefused(t *testing.T) {
	filler := strings.Repeat("x", 1<<20)
	for name, test := range map[string]struct {
		kind         api.ConnectionKind
		repeat, says string
	}{
		"line":        {chat, "data: " + filler, "32 MiB"},
		"event":       {chat, "data: " + filler + "\n", "32 MiB"},
		"text":        {ollama, `{"message":{"content":"` + filler + `"},"done":false}` + "\n", "32 MiB"},
		"arguments":   {chat, events(deltaOf(`"tool_calls":[{"function":{"arguments":"` + filler + `"}}]`)), "32 MiB"},
		"signature":   {anthropic, events(`{"type":"content_block_start","content_block":{"type":"thinking","signature":"` + filler + `"}}`), "32 MiB"},
		"items":       {responses, events(`{"type":"response.output_item.done","item":{"id":"` + filler + `"}}`), "32 MiB"},
		"parts":       {gemini, events(`{"candidates":[{"content":{"parts":[{"functionCall":{}}]}}]}`), "1024 tool calls"},
		"whole reply": {gemini, `{"a":"` + filler, "32 MiB"},
		"calls":       {ollama, `{"message":{"tool_calls":[{}]},"done":false}` + "\n", "1024 tool calls"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := decode(t, test.kind, respond(200, &endless{text: test.repeat}))
			equal(t, "outcome", reply.Outcome, transcript.OutcomeError)
			contains(t, reply.Failure.Message, test.says)
		})
	}
}
