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

// samples hold the same reply in each format.
var samples = map[api.ConnectionKind]string{
	chat: ": keep-alive\n\n" + events(
		deltaOf(`"role":"assistant","content":null,"reasoning_content":"Hm…","reasoning":"Hm…"`),
		deltaOf(`"content":"Wörld "`),
		deltaOf(`"content":"🧵"`),
		deltaOf(`"tool_calls":[{"index":1,"id":"a","function":{"name":"read","arguments":"{\"path\""}},{"index":2,"id":"b","function":{"name":"search","arguments":"{"}}]`),
		deltaOf(`"tool_calls":[{"index":2,"function":{"name":"","arguments":"}"}},{"index":1,"id":"","function":{"arguments":":\"é\"}"}}]`),
		finishOf("tool_calls"),
		`{"choices":[],"usage":{"prompt_tokens":12,"completion_tokens":7,"total_tokens":19}}`,
		"[DONE]"),
	ollama: `{"message":{"content":"","thinking":"Hm…"},"done":false}
{"message":{"content":"Wörld 🧵"},"done":false}
{"message":{"tool_calls":[{"id":"a","function":{"name":"read","arguments":{"path":"é"}}},{"id":"b","function":{"name":"search","arguments":{}}}]},"done":false}
{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":12,"eval_count":7}
`,
}

func TestStreamSplitAtEveryByte(t *testing.T) {
	for kind, sample := range samples {
		for name, stream := range map[string]string{
			"plain":           sample,
			"CRLF and BOM":    "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
			"tight, no close": strings.TrimSpace(strings.ReplaceAll(sample, "data: ", "event: chunk\ndata:")),
		} {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				reply := decodeSplit(t, kind, stream)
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
		for at := range len(strings.TrimSpace(sample)) {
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
	for name, test := range map[string]struct {
		kind    api.ConnectionKind
		stream  string
		outcome transcript.Outcome
		failure transcript.FailureKind
		says    string
	}{
		"no finish reason":    {chat, events(hello, "[DONE]"), "unknown", "unreachable", "before the reply was complete"},
		"garbled chunk":       {chat, events(hello, `{"choices":`, finishOf("stop"), "[DONE]"), "unknown", "unreachable", "could not be read"},
		"deep chunk":          {chat, events(hello, strings.Repeat("[", 100_000)), "unknown", "unreachable", "nests deeper"},
		"error after output":  {chat, events(hello, `{"error":{"code":503,"message":"upstream died"}}`, finishOf("stop"), "[DONE]"), "error", "rejected", "upstream died"},
		"error after finish":  {chat, events(hello, finishOf("stop"), `{"error":{"message":"late"}}`, "[DONE]"), "error", "rejected", "late"},
		"error in the choice": {chat, events(hello, `{"choices":[{"error":{"message":"gone"},"finish_reason":"error"}]}`, "[DONE]"), "error", "rejected", "gone"},
		"content filter":      {chat, events(hello, finishOf("content_filter"), "[DONE]"), "error", "rejected", "content_filter"},
		"ollama error":        {ollama, ollamaHello + `{"error":"runner crashed"}` + "\n" + `{"done":true}`, "error", "rejected", "runner crashed"},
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

func TestOutputLimitClipsTheReply(t *testing.T) {
	for kind, stream := range map[api.ConnectionKind]string{chat: events(finishOf("length"), "[DONE]"), ollama: `{"done":true,"done_reason":"length"}`} {
		equal(t, string(kind), decodeText(t, kind, stream), transcript.Reply{Outcome: transcript.OutcomeOK, Clipped: true})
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
		"line":      {chat, "data: " + filler, "32 MiB"},
		"event":     {chat, "data: " + filler + "\n", "32 MiB"},
		"text":      {ollama, `{"message":{"content":"` + filler + `"},"done":false}` + "\n", "32 MiB"},
		"arguments": {chat, events(deltaOf(`"tool_calls":[{"function":{"arguments":"` + filler + `"}}]`)), "32 MiB"},
		"calls":     {ollama, `{"message":{"tool_calls":[{}]},"done":false}` + "\n", "1024 tool calls"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := decode(t, test.kind, respond(200, &endless{text: test.repeat}))
			equal(t, "outcome", reply.Outcome, transcript.OutcomeError)
			contains(t, reply.Failure.Message, test.says)
		})
	}
}

func FuzzChatStream(f *testing.F)   { fuzzStream(f, chat) }
func FuzzOllamaStream(f *testing.F) { fuzzStream(f, ollama) }

// fuzzStream demands that whatever is taken for a reply can be sent back, in either format.
func fuzzStream(f *testing.F, kind api.ConnectionKind) {
	f.Add(200, samples[kind])
	f.Add(200, signedStream)
	f.Add(429, `[{"error":{"code":429,"message":"slow down","metadata":{"raw":"{\"detail\":[1]}"}}}]`)
	f.Add(502, "<html><title>Bad gateway</title>")
	f.Fuzz(func(t *testing.T, status int, body string) {
		reply := decode(t, kind, respond(status, strings.NewReader(body)))
		if reply.Failure != nil {
			if len(reply.Failure.Message) > 1200 || strings.Contains(reply.Failure.Message, "\n") {
				t.Fatalf("the message is not one short line: %q", reply.Failure.Message)
			}
			return
		}
		for target := range samples {
			accepted(t, requestOf(target, conversation(kind, reply)...))
		}
	})
}
