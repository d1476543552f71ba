package wires_test

import (
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/provider"
	"bobbin/shared/transcript"
)

// The tests in this file put the same cases to every format, with each response split at every byte.

func forEachDelivery(t *testing.T, check func(*testing.T, provider.Request)) {
	t.Helper()
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		t.Parallel()
		request := requestOf(kind, said(1, "Go."))
		request.Effort = api.EffortLow
		t.Run("streamed", func(t *testing.T) { check(t, request) })
		request.Traits.Lacks = []transcript.Feature{transcript.FeatureStreaming}
		t.Run("whole", func(t *testing.T) { check(t, request) })
	})
}

func play(t *testing.T, request provider.Request, reply enginetest.Reply) transcript.Reply {
	t.Helper()
	return decodeSplit(t, request, send(t, enginetest.NewModel(enginetest.Sequence(reply)), request))
}

func TestEveryFormatGivesTheSameReply(t *testing.T) {
	forEachDelivery(t, func(t *testing.T, request provider.Request) {
		kind := request.Connection.Kind
		usage := transcript.Usage{Input: 900, Output: 70, CacheRead: 500, CacheWrite: 300, Reasoning: 20}
		calls := []transcript.Call{{ID: "a", Name: "read", Arguments: `{"path":"é\n"}`}, {ID: "b", Name: "read", Arguments: "{}"}}
		reply := play(t, request, enginetest.Reply{Reasoning: "Hm…", Text: []string{"Wörld ", "🧵"}, Calls: calls, Usage: new(usage)})
		equal(t, "the ending", []any{reply.Outcome, reply.Clipped}, []any{transcript.OutcomeOK, false})
		equal(t, "reasoning", textOf(reply, transcript.BlockReasoning), "Hm…")
		equal(t, "text", textOf(reply, transcript.BlockText), "Wörld 🧵")
		equal(t, "calls", callsOf(reply), calls)
		switch kind {
		case gemini:
			usage.CacheWrite = 0
		case ollama:
			usage = transcript.Usage{Input: 900, Output: 70}
		default:
		}
		equal(t, "usage", reply.Usage, &usage)

		request.Messages = withReply(request, reply)
		seen := accepted(t, request)
		equal(t, "it is streamed", seen.Streamed, request.Streams())
		want := enginetest.Message{Role: transcript.RoleAssistant, Text: "Wörld 🧵", Calls: calls, Reasoning: "Hm…"}
		if kind == gemini {
			want.Reasoning = "" // Only its signature goes back, which the server has checked.
		}
		equal(t, "the reply sent back", seen.Messages[1], want)
		equal(t, "results", seen.Results(), []string{"done", "done"})
	})
}

func TestEveryFormatReportsALimitAndNoUsage(t *testing.T) {
	forEachDelivery(t, func(t *testing.T, request provider.Request) {
		request.Effort = ""
		reply := play(t, request, enginetest.Reply{Text: []string{"Half"}, Clipped: true, NoUsage: true})
		equal(t, "the reply", []any{reply.Outcome, reply.Clipped, textOf(reply, transcript.BlockText), reply.Usage == nil}, []any{transcript.OutcomeOK, true, "Half", true})
	})
}

func TestEveryFormatRunsNothingOfAnUnfinishedReply(t *testing.T) {
	forEachDelivery(t, func(t *testing.T, request provider.Request) {
		request.Effort = ""
		unfinished := enginetest.Call("read", "{}")
		unfinished.Break = true
		broken := play(t, request, unfinished)
		equal(t, "a broken reply", []any{broken.Outcome, broken.Usage == nil}, []any{transcript.OutcomeUnknown, true})
		contains(t, broken.Failure.Message, "broke off", "Retry")

		unfinished.Break, unfinished.Error = false, "The GPU fell over."
		failed := play(t, request, unfinished)
		equal(t, "an error after HTTP 200", []any{failed.Outcome, failed.Failure.Kind}, []any{transcript.OutcomeError, transcript.FailureRejected})
		contains(t, failed.Failure.Message, "The GPU fell over.", "ry again")
	})
}

func TestEveryFormatGivesEachFailureItsOwnMessage(t *testing.T) {
	status := func(status int) enginetest.Reply { return enginetest.Reply{Status: status, Error: "No."} }
	cases := []struct {
		reply      enginetest.Reply
		kind       transcript.FailureKind
		what, next string
	}{
		{status(401), "key", "did not accept the API key (HTTP 401)", "Save a valid key"},
		{status(402), "rejected", "out of credit or quota (HTTP 402)", "Add credit"},
		{status(403), "key", "does not allow this request with this API key (HTTP 403)", "may use this model"},
		{status(404), "rejected", "has no model API at", "Check the connection's URL"},
		{status(413), "overflow", "too large", "Send less"},
		{status(429), "refused", "limiting the rate of requests (HTTP 429)", "Wait a little"},
		{status(500), "refused", "busy or failing (HTTP 500)", "Try again later"},
		{status(529), "refused", "is overloaded (HTTP 529)", "in a few minutes"},
		{enginetest.Reply{Body: "<html><title>No.</title>"}, "rejected", "a web page, so", "Check the connection's URL"},
		{enginetest.Reply{Status: 502, Body: "<html><title>No.</title>"}, "refused", "is unavailable", "Try again later"},
		{enginetest.Reply{Body: `{"detail":"No."}`}, "rejected", "not a model's reply", "its kind"},
		{enginetest.Reply{Text: []string{"So"}, Error: "No."}, "rejected", "in the middle of its reply", "Try again"},
	}
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		t.Parallel()
		for at, test := range cases {
			failure := play(t, requestOf(kind, said(1, "Go.")), test.reply).Failure
			equal(t, test.what, []any{failure.Kind, failure.Lacks}, []any{test.kind, transcript.Feature("")})
			contains(t, failure.Message, origin, test.what, "“No.”", test.next)
			for _, other := range slices.Delete(slices.Clone(cases), at, at+1) {
				omits(t, failure.Message, other.what)
			}
		}
	})
}

func TestEveryFormatKnowsItsServersRefusals(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		refusal := func(prepare func(*enginetest.Model)) *transcript.Failure {
			request, model := requestOf(kind, said(1, strings.Repeat("word", 200))), enginetest.NewModel(enginetest.Sequence())
			prepare(model)
			return decodeSplit(t, request, send(t, model, request)).Failure
		}
		equal(t, "an overflow", refusal(func(m *enginetest.Model) { m.Window = 100 }).Kind, transcript.FailureOverflow)
		equal(t, "a wrong key", refusal(func(m *enginetest.Model) { m.Key = "other" }).Kind, transcript.FailureKey)
		contains(t, refusal(func(m *enginetest.Model) { m.Models = []string{"large"} }).Message, `does not have the model "tiny"`)
	})
}

func TestEveryFormatDoesWithoutWhatAModelLacks(t *testing.T) {
	features := []transcript.Feature{transcript.FeatureStreaming, transcript.FeatureTools, transcript.FeatureVision, transcript.FeatureReasoning}
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		for _, feature := range features {
			request := requestOf(kind, conversation(chat, decodeText(t, chat, samples[chat]))...)
			request.Messages[0], request.Messages[2] = withImages(request.Messages[0], png), withImages(request.Messages[2], jpeg)
			request.Effort = api.EffortHigh
			model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Fine.")))
			model.Lacks = []transcript.Feature{feature}
			refused := decodeSplit(t, request, send(t, model, request)).Failure
			equal(t, refused.Message, []any{refused.Kind, refused.Lacks}, []any{transcript.FailureRejected, feature})

			request.Traits.Lacks = model.Lacks
			equal(t, "the failure without "+string(feature), decodeFor(t, request, send(t, model, request)).Failure, nil)
			says := map[transcript.Feature][]string{
				transcript.FeatureTools:  {"I called read with", "The tool search gave this result"},
				transcript.FeatureVision: {"cannot see images"},
			}
			contains(t, string(model.Requests()[1].Body), says[feature]...)
		}
	})
}

func TestEveryFormatSendsImagesOfTheUserAndOfTools(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		for _, model := range []string{"tiny", "gemini-2.5-flash", "mistral-small"} {
			messages := conversation(ollama, decodeText(t, ollama, samples[ollama]))
			messages[0], messages[2], messages[3] = withImages(said(1, ""), png), withImages(messages[2], jpeg, png), withImages(messages[3], jpeg)
			messages[3].Blocks[0].Result.Outcome = transcript.OutcomeError
			request := requestOf(kind, messages...)
			request.Model = model
			seen := accepted(t, request)
			equal(t, "images", seen.Images(), []transcript.Image{png, jpeg, png, jpeg})
			inResults := kind == anthropic || kind == responses || kind == gemini && model != "gemini-2.5-flash"
			equal(t, "the first result holds its own", len(seen.Messages[2].Images) == 2, inResults)
		}
	})
}
