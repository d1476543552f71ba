package wires_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// recordings holds other projects' captures of real servers. It lies beside the checkout, not in it.
const recordings = "../../../../../shared/recorded"

type recording struct {
	File     string
	Wire     api.ConnectionKind
	Status   int
	Next     string `json:"accepted_next_request"`
	Expected struct {
		Text, Reasoning, Stop string
		Signatures            []string
		Calls                 []recordedCall `json:"tool_calls"`
		Usage                 map[string]any
		Error                 struct {
			Message string
			Tokens  int64 `json:"n_prompt_tokens"`
			Window  int64 `json:"n_ctx"`
			Details []struct{ RetryDelay string }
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
	if unmarshal(t, recorded(t, "index.json"), &index); len(index) == 0 {
		t.Fatal("The index lists nothing.")
	}
	for _, entry := range index {
		t.Run(entry.File, func(t *testing.T) {
			reply := decode(t, entry.Wire, respond(entry.Status, iotest.OneByteReader(bytes.NewReader(recorded(t, entry.File)))))
			if entry.Status != 200 {
				entry.checkFailure(t, reply.Failure)
				return
			}
			entry.checkReply(t, reply)
			messages := conversation(entry.Wire, reply)
			entry.checkReplay(t, encode(t, requestOf(entry.Wire, messages[:len(messages)-1]...)).Body)
			for kind := range samples {
				other := requestOf(kind, messages...)
				other.Model = "other"
				omits(t, string(accepted(t, other).Body), entry.Expected.Signatures...)
			}
		})
	}
}

func (r recording) checkFailure(t *testing.T, got *transcript.Failure) {
	said := r.Expected.Error
	want := transcript.Failure{Kind: transcript.FailureRejected, Message: got.Message, Tokens: said.Tokens, Window: said.Window}
	if want.Window > 0 {
		want.Kind = transcript.FailureOverflow
	}
	for _, detail := range said.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			want.Kind, want.RetryAfter = transcript.FailureRefused, delay.Milliseconds()
		}
	}
	equal(t, "failure", *got, want)
	contains(t, got.Message, said.Message)
}

func (r recording) checkReply(t *testing.T, reply transcript.Reply) {
	want := r.Expected
	equal(t, "outcome", reply.Outcome, transcript.OutcomeOK)
	equal(t, "text", textOf(reply, transcript.BlockText), want.Text)
	equal(t, "reasoning", textOf(reply, transcript.BlockReasoning), want.Reasoning)
	equal(t, "clipped", reply.Clipped, want.Stop == "length")
	calls := []recordedCall{}
	for at, call := range callsOf(reply) {
		var arguments map[string]any
		if json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
			arguments = map[string]any{"__invalid_json": call.Arguments}
		}
		if calls = append(calls, recordedCall{call.ID, call.Name, arguments}); at < len(want.Calls) {
			want.Calls[at].ID = cmp.Or(want.Calls[at].ID, call.ID)
		}
	}
	equal(t, "calls", calls, want.Calls)
	equal(t, "usage", reply.Usage, r.usage())
}

// usage reads the counts in each format's own terms. A field of another format counts as zero.
func (r recording) usage() *transcript.Usage {
	if r.Expected.Usage == nil {
		return nil
	}
	counts := map[string]float64{}
	eachObject(r.Expected.Usage, func(fields map[string]any) {
		for name, value := range fields {
			counts[name], _ = value.(float64)
		}
	})
	sum := func(names ...string) (total int64) {
		for _, name := range names {
			total += int64(counts[name])
		}
		return total
	}
	usage := &transcript.Usage{
		Input:      sum("prompt_tokens", "prompt_eval_count", "promptTokenCount", "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
		Output:     sum("output_tokens", "eval_count"),
		CacheRead:  sum("cached_tokens", "cache_read_input_tokens"),
		CacheWrite: sum("cache_write_tokens", "cache_creation_input_tokens"),
		Reasoning:  sum("reasoning_tokens", "thoughtsTokenCount"),
	}
	if total := sum("total_tokens", "totalTokenCount"); total > 0 {
		usage.Output = total - usage.Input
	}
	if cost := counts["cost"] + counts["cost_in_usd_ticks"]/1e10; cost > 0 {
		usage.Cost = &cost
	}
	return usage
}

// checkReplay compares the reply and its results, as they are sent back, with those that the real server accepted.
func (r recording) checkReplay(t *testing.T, body []byte) {
	contains(t, string(body), r.Expected.Signatures...)
	if r.Next == "" {
		return
	}
	ours, theirs := replayIn(t, body), replayIn(t, recorded(t, r.Next))
	switch {
	case r.Wire == responses && len(r.Expected.Signatures) > 0:
		// That client threw the reasoning away, and so the item ids that go with it.
		ours = regexp.MustCompile(`"id":"fc_\w+",`).ReplaceAllString(ours[strings.Index(ours, "\n")+1:], "")
	case strings.Contains(theirs, `"id":"1"`):
		// The server gave the call no id, so each client made up its own.
		ours = regexp.MustCompile(`"id":"\w{9}"`).ReplaceAllString(ours, `"id":"1"`)
	}
	if ours != theirs {
		t.Errorf("sent back:\n%s\naccepted:\n%s", ours, theirs)
	}
}

// replayIn writes out what follows the user's message, an item a line, without what is a client's own choice.
func replayIn(t *testing.T, body []byte) string {
	var request struct{ Messages, Input, Contents []map[string]any }
	unmarshal(t, body, &request)
	items := slices.Concat(request.Messages, request.Input, request.Contents)
	var lines []string
	for _, item := range items[slices.IndexFunc(items, func(item map[string]any) bool { return item["role"] == "user" })+1:] {
		eachObject(item, func(fields map[string]any) {
			if fields["type"] == "tool_result" || fields["role"] == "tool" {
				delete(fields, "content")
			}
			// The first two hold a tool's output. The last repeats the text of reasoning_details.
			for _, name := range []string{"output", "response", "cache_control", "reasoning"} {
				delete(fields, name)
			}
		})
		line, _ := json.Marshal(item)
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n")
}

func eachObject(node any, visit func(map[string]any)) {
	children, _ := node.([]any)
	if fields, isObject := node.(map[string]any); isObject {
		visit(fields)
		children = slices.Collect(maps.Values(fields))
	}
	for _, child := range children {
		eachObject(child, visit)
	}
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
