package wires_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/transcript"
)

const (
	anthropic = api.KindAnthropic
	gemini    = api.KindGemini
	responses = api.KindResponses
	chat      = api.KindChat
	ollama    = api.KindOllama
	origin    = "http://models.test:9"
)

var now = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func wireOf(t testing.TB, kind api.ConnectionKind) provider.Wire {
	t.Helper()
	wire, err := wires.For(kind)
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func forEachKind(t *testing.T, check func(*testing.T, api.ConnectionKind)) {
	t.Helper()
	for _, kind := range wires.Kinds() {
		t.Run(string(kind), func(t *testing.T) { check(t, kind) })
	}
}

var readTool = transcript.ToolSpec{Name: "read", Description: "Reads.", Schema: `{"type": "object"}`}

func requestOf(kind api.ConnectionKind, messages ...transcript.Message) provider.Request {
	wire, _ := wires.For(kind)
	baseURL, _ := wire.BaseURL(origin)
	return provider.Request{
		Connection: api.Connection{ID: "main", Kind: kind, BaseURL: baseURL}, Model: "tiny", Window: 1 << 25,
		Setup: transcript.Setup{Tools: []transcript.ToolSpec{readTool}}, Messages: messages,
	}
}

func respond(status int, body io.Reader, header ...string) port.HTTPResponse {
	response := port.HTTPResponse{Status: status, Header: map[string]string{}, Body: io.NopCloser(body)}
	for at := 0; at < len(header); at += 2 {
		response.Header[header[at]] = header[at+1]
	}
	return response
}

func decode(t testing.TB, kind api.ConnectionKind, response port.HTTPResponse) transcript.Reply {
	t.Helper()
	return decodeFor(t, requestOf(kind), response)
}

// decodeFor also checks that what was streamed is what the reply holds.
func decodeFor(t testing.TB, request provider.Request, response port.HTTPResponse) transcript.Reply {
	t.Helper()
	var text, reasoning strings.Builder
	reply := wireOf(t, request.Connection.Kind).Decode(request, response, now, func(piece provider.Piece) {
		text.WriteString(piece.Text)
		reasoning.WriteString(piece.Reasoning)
	})
	if (reply.Outcome == transcript.OutcomeOK) != (reply.Failure == nil) {
		t.Fatalf("the outcome is %s, and the failure %+v", reply.Outcome, reply.Failure)
	}
	// A Responses server has the last word on what it streamed.
	_, fuzzed := t.(fuzzing)
	if (!fuzzed || request.Connection.Kind != responses) && reply.Blocks != nil && (text.String() != textOf(reply, transcript.BlockText) || reasoning.String() != textOf(reply, transcript.BlockReasoning)) {
		t.Fatalf("streamed %q and %q, but the reply is %s", reasoning.String(), text.String(), show(reply))
	}
	if reply.Failure != nil && len(callsOf(reply)) > 0 {
		t.Fatalf("an incomplete reply has calls: %s", show(reply))
	}
	return reply
}

func decodeText(t testing.TB, kind api.ConnectionKind, stream string) transcript.Reply {
	t.Helper()
	return decode(t, kind, respond(200, strings.NewReader(stream)))
}

// fuzzing marks a test whose input is arbitrary.
type fuzzing struct{ *testing.T }

// decodeSplit decodes a response, and demands the same reply wherever the network cuts its body in two.
func decodeSplit(t *testing.T, request provider.Request, response port.HTTPResponse) transcript.Reply {
	t.Helper()
	data, err := io.ReadAll(response.Body)
	end := iotest.ErrReader(cmp.Or(err, io.EOF))
	from := func(body ...io.Reader) transcript.Reply {
		response.Body = io.NopCloser(io.MultiReader(append(body, end)...))
		return decodeFor(t, request, response)
	}
	whole := from(iotest.OneByteReader(bytes.NewReader(data)))
	for at := 0; at < len(data); at += stride() {
		if split := from(bytes.NewReader(data[:at]), bytes.NewReader(data[at:])); !reflect.DeepEqual(split, whole) {
			t.Fatalf("split at byte %d: %s\nbyte by byte: %s", at, show(split), show(whole))
		}
	}
	return whole
}

// stride is the step from one place where a stream is cut to the next.
func stride() int {
	if testing.Short() {
		return 97
	}
	return 1
}

// send puts a request to the scripted model, which checks it as the real servers do.
func send(t testing.TB, model *enginetest.Model, request provider.Request) port.HTTPResponse {
	t.Helper()
	response, err := model.Do(t.Context(), encode(t, request))
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// exchange returns the reply to a request that must be accepted, and the request as the server saw it.
func exchange(t testing.TB, request provider.Request, scripted enginetest.Reply) (transcript.Reply, enginetest.Request) {
	t.Helper()
	scripted.Calls = slices.Clone(scripted.Calls)
	for at, call := range scripted.Calls {
		scripted.Calls[at].ID = cmp.Or(call.ID, fmt.Sprint("call_", len(request.Messages), "_", at))
	}
	model := enginetest.NewModel(enginetest.Sequence(scripted))
	reply := decodeFor(t, request, send(t, model, request))
	if reply.Failure != nil {
		t.Fatalf("%s\n%.6000s", reply.Failure.Message, model.Requests()[0].Body)
	}
	return reply, model.Requests()[0]
}

func accepted(t testing.TB, request provider.Request) enginetest.Request {
	t.Helper()
	_, seen := exchange(t, request, enginetest.Say("Fine."))
	return seen
}

func encode(t testing.TB, request provider.Request) port.HTTPRequest {
	t.Helper()
	encoded, err := wireOf(t, request.Connection.Kind).Encode(request)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// withReply is the request's messages, the reply as its model wrote it, and a result for each call.
func withReply(request provider.Request, reply transcript.Reply) []transcript.Message {
	source := &transcript.Source{Connection: request.Connection.ID, Kind: string(request.Connection.Kind), Model: request.Model}
	messages := append(slices.Clone(request.Messages), transcript.Message{ID: int64(len(request.Messages) + 1), Role: transcript.RoleAssistant, Blocks: reply.Blocks, Source: source})
	for _, call := range callsOf(reply) {
		result := &transcript.Result{Call: call.ID, Name: call.Name, Outcome: transcript.OutcomeOK}
		messages = append(messages, transcript.Message{ID: int64(len(messages) + 1), Role: transcript.RoleTool, Blocks: []transcript.Block{{Type: transcript.BlockResult, Text: "done", Result: result}}})
	}
	return messages
}

// conversation is a user's message, the reply as a model of that kind wrote it, its results, and another message.
func conversation(kind api.ConnectionKind, reply transcript.Reply) []transcript.Message {
	messages := withReply(requestOf(kind, said(1, "Go.")), reply)
	return append(messages, said(int64(len(messages)+1), "And then?"))
}

var png, jpeg = transcript.Image{MediaType: "image/png", Data: []byte("\x89PNG…")}, transcript.Image{MediaType: "image/jpeg", Data: []byte("\xff\xd8\xff…")}

func withImages(message transcript.Message, images ...transcript.Image) transcript.Message {
	message.Blocks = slices.Concat(message.Blocks, transcript.ImageBlocks(images))
	return message
}

func said(id int64, text string) transcript.Message {
	return transcript.Message{ID: id, Role: transcript.RoleUser, Blocks: transcript.TextBlocks(text)}
}

func textOf(reply transcript.Reply, kind transcript.BlockType) string {
	var text strings.Builder
	for _, block := range reply.Blocks {
		if block.Type == kind {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}

func callsOf(reply transcript.Reply) []transcript.Call {
	return transcript.Message{Blocks: reply.Blocks}.Calls()
}

// events is a stream with one event for each payload.
func events(payloads ...string) string {
	return "data: " + strings.Join(payloads, "\n\ndata: ") + "\n\n"
}

func deltaOf(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func finishOf(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

// chatStream is a complete stream with one chunk for each delta.
func chatStream(deltas ...string) string {
	var payloads []string
	for _, fields := range deltas {
		payloads = append(payloads, deltaOf(fields))
	}
	return events(append(payloads, finishOf("stop"), "[DONE]")...)
}

func show(value any) string {
	data, _ := json.Marshal(value)
	return string(data[:min(len(data), 3000)])
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %s, want %s", what, show(got), show(want))
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.2000s", part, text)
		}
	}
}

func omits(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in: %.2000s", part, text)
		}
	}
}
