package wires_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// recordings holds other projects' captures of real servers. It lies beside the checkout, not in it.
const recordings = "../../../../../shared/recorded"

type recording struct {
	File     string
	Wire     string
	Status   int
	Next     string `json:"accepted_next_request"`
	Expected struct {
		Text, Reasoning, Stop string
		Signatures            []string
		Calls                 []recordedCall `json:"tool_calls"`
		Usage                 struct {
			Prompt      int64 `json:"prompt_tokens"`
			Total       int64 `json:"total_tokens"`
			OllamaInput int64 `json:"prompt_eval_count"`
			OllamaEval  int64 `json:"eval_count"`
			Details     struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"prompt_tokens_details"`
		}
		Error struct {
			Message string
			Tokens  int64 `json:"n_prompt_tokens"`
			Window  int64 `json:"n_ctx"`
		}
	}
}

type recordedCall struct {
	ID, Name  string
	Arguments map[string]any
}

func TestRecordedResponses(t *testing.T) {
	if _, err := os.Stat(recordings); errors.Is(err, fs.ErrNotExist) {
		t.Skip("There are no recordings at " + recordings)
	}
	var index []recording
	unmarshal(t, recorded(t, "index.json"), &index)
	checked := 0
	for _, entry := range index {
		kind := api.ConnectionKind(entry.Wire)
		if entry.File == "openai-quota.json" {
			kind = chat
		}
		if samples[kind] == "" {
			continue
		}
		checked++
		t.Run(entry.File, func(t *testing.T) {
			reply := decode(t, kind, respond(entry.Status, iotest.OneByteReader(bytes.NewReader(recorded(t, entry.File)))))
			if entry.Status != 200 {
				entry.checkFailure(t, reply.Failure)
				return
			}
			entry.checkReply(t, reply)
			entry.checkReplay(t, accepted(t, requestOf(kind, conversation(kind, reply)...)).Body)
		})
	}
	if checked == 0 {
		t.Fatal("The index lists no chat or Ollama recording.")
	}
}

func (r recording) checkFailure(t *testing.T, got *transcript.Failure) {
	want := transcript.Failure{Kind: transcript.FailureRejected, Message: got.Message, Tokens: r.Expected.Error.Tokens, Window: r.Expected.Error.Window}
	if want.Window > 0 {
		want.Kind = transcript.FailureOverflow
	}
	equal(t, "failure", *got, want)
	contains(t, got.Message, r.Expected.Error.Message)
}

func (r recording) checkReply(t *testing.T, reply transcript.Reply) {
	want := r.Expected
	equal(t, "outcome", reply.Outcome, transcript.OutcomeOK)
	equal(t, "text", textOf(reply, transcript.BlockText), want.Text)
	equal(t, "reasoning", textOf(reply, transcript.BlockReasoning), want.Reasoning)
	equal(t, "clipped", reply.Clipped, want.Stop == "length")
	calls := []recordedCall{}
	for _, call := range callsOf(reply) {
		var arguments map[string]any
		if json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
			arguments = map[string]any{"__invalid_json": call.Arguments}
		}
		calls = append(calls, recordedCall{call.ID, call.Name, arguments})
	}
	equal(t, "calls", calls, want.Calls)
	var usage transcript.Usage
	if reply.Usage != nil {
		usage = transcript.Usage{Input: reply.Usage.Input, Output: reply.Usage.Output, CacheRead: reply.Usage.CacheRead}
	}
	equal(t, "usage", usage, transcript.Usage{
		Input:     want.Usage.Prompt + want.Usage.OllamaInput,
		Output:    want.Usage.Total - want.Usage.Prompt + want.Usage.OllamaEval,
		CacheRead: want.Usage.Details.Cached,
	})
}

// checkReplay compares the reply as it is sent back with the one that the real server accepted.
func (r recording) checkReplay(t *testing.T, body []byte) {
	contains(t, string(body), r.Expected.Signatures...)
	if r.Next == "" {
		return
	}
	replyIn := func(body []byte) map[string]any {
		var request struct{ Messages []map[string]any }
		unmarshal(t, body, &request)
		for _, message := range request.Messages {
			if message["role"] == "assistant" {
				// The recording's client repeats the details' text here.
				delete(message, "reasoning")
				return message
			}
		}
		t.Fatalf("no reply in %s", body)
		return nil
	}
	equal(t, "the replayed reply", replyIn(body), replyIn(recorded(t, r.Next)))
}

func recorded(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(recordings, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unmarshal(t *testing.T, data []byte, target any) {
	t.Helper()
	if err := json.Unmarshal(data, target); err != nil {
		t.Fatal(err)
	}
}
