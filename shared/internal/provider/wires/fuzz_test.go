package wires_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func FuzzAnthropicReply(f *testing.F) { fuzzReply(f, anthropic) }
func FuzzChatReply(f *testing.F)      { fuzzReply(f, chat, openRouterStream, mistralStream) }
func FuzzGeminiReply(f *testing.F)    { fuzzReply(f, gemini) }
func FuzzOllamaReply(f *testing.F)    { fuzzReply(f, ollama) }
func FuzzResponsesReply(f *testing.F) { fuzzReply(f, responses) }

// fuzzReply demands that whatever is taken for a reply can be sent back, in every format.
func fuzzReply(f *testing.F, kind api.ConnectionKind, seeds ...string) {
	for _, lacks := range [][]transcript.Feature{nil, {transcript.FeatureStreaming}} {
		request := requestOf(kind, said(1, "Go."))
		request.Traits.Lacks, request.Effort = lacks, api.EffortLow
		model := enginetest.NewModel(enginetest.Sequence(enginetest.Reply{Reasoning: "Hm", Text: []string{"So"}}.And("read", `{"a":1}`)))
		body, _ := io.ReadAll(send(f, model, request).Body)
		seeds = append(seeds, string(body))
	}
	for _, seed := range append(seeds, samples[kind]) {
		f.Add(200, seed)
	}
	f.Add(429, `[{"error":{"code":429,"message":"slow down","details":[{"retryDelay":"1s"}],"metadata":{"raw":"{\"detail\":[1]}"}}}]`)
	f.Add(502, "<html><title>Bad gateway</title>")
	f.Fuzz(func(t *testing.T, status int, body string) {
		reply := decode(fuzzing{t}, kind, respond(status, strings.NewReader(body)))
		if reply.Failure != nil {
			if len(reply.Failure.Message) > 1200 || strings.Contains(reply.Failure.Message, "\n") {
				t.Fatalf("the message is not one short line: %q", reply.Failure.Message)
			}
			return
		}
		messages := conversation(kind, reply)
		// No server would accept a signature that it did not make.
		if own := encode(t, requestOf(kind, messages...)).Body; !json.Valid(own) {
			t.Fatalf("the next request is not JSON: %s", own)
		}
		for target := range samples {
			request := requestOf(target, messages...)
			request.Model = "other"
			accepted(t, request)
		}
	})
}
