package wires_test

import (
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/transcript"
)

const (
	chat   = api.KindChat
	ollama = api.KindOllama
	origin = "http://models.test:9"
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

func requestOf(kind api.ConnectionKind, messages ...transcript.Message) provider.Request {
	connection := api.Connection{ID: "main", Kind: kind, BaseURL: origin}
	if kind == chat {
		connection.BaseURL += "/v1"
	}
	return provider.Request{Connection: connection, Model: "tiny", Window: 8192, Messages: messages}
}

func respond(status int, body io.Reader, header ...string) port.HTTPResponse {
	response := port.HTTPResponse{Status: status, Header: map[string]string{}, Body: io.NopCloser(body)}
	for at := 0; at < len(header); at += 2 {
		response.Header[header[at]] = header[at+1]
	}
	return response
}

// decode also checks that what was streamed is what the reply holds.
func decode(t testing.TB, kind api.ConnectionKind, response port.HTTPResponse) transcript.Reply {
	t.Helper()
	var text, reasoning strings.Builder
	reply := wireOf(t, kind).Decode(requestOf(kind), response, now, func(piece provider.Piece) {
		text.WriteString(piece.Text)
		reasoning.WriteString(piece.Reasoning)
	})
	if (reply.Outcome == transcript.OutcomeOK) != (reply.Failure == nil) {
		t.Fatalf("the outcome is %s, and the failure %+v", reply.Outcome, reply.Failure)
	}
	if reply.Blocks != nil && (text.String() != textOf(reply, transcript.BlockText) || reasoning.String() != textOf(reply, transcript.BlockReasoning)) {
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

// decodeSplit decodes a stream, and demands the same reply wherever the network cuts it in two.
func decodeSplit(t *testing.T, kind api.ConnectionKind, stream string) transcript.Reply {
	t.Helper()
	whole := decodeText(t, kind, stream)
	for at := range len(stream) {
		split := decode(t, kind, respond(200, io.MultiReader(strings.NewReader(stream[:at]), strings.NewReader(stream[at:]))))
		if !reflect.DeepEqual(split, whole) {
			t.Fatalf("split at byte %d: %s\nwhole: %s", at, show(split), show(whole))
		}
	}
	return whole
}

func encode(t testing.TB, request provider.Request) port.HTTPRequest {
	t.Helper()
	encoded, err := wireOf(t, request.Connection.Kind).Encode(request)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// conversation is a user's message, the reply as a model of that kind wrote it, and what must follow.
func conversation(kind api.ConnectionKind, reply transcript.Reply) []transcript.Message {
	source := &transcript.Source{Connection: "main", Kind: string(kind), Model: "tiny"}
	messages := []transcript.Message{said(1, "Go."), {ID: 2, Role: transcript.RoleAssistant, Blocks: reply.Blocks, Source: source}}
	for _, call := range callsOf(reply) {
		result := &transcript.Result{Call: call.ID, Name: call.Name, Outcome: transcript.OutcomeOK}
		messages = append(messages, transcript.Message{ID: int64(len(messages) + 1), Role: transcript.RoleTool, Blocks: []transcript.Block{{Type: transcript.BlockResult, Text: "done", Result: result}}})
	}
	return append(messages, said(int64(len(messages)+1), "And then?"))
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

// events is a chat stream with one event for each payload.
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
