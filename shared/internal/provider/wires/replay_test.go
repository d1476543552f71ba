package wires_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/transcript"
)

func TestReasoningGoesBackAsItCameAndOnlyToItsSource(t *testing.T) {
	for _, test := range []struct {
		kind         api.ConnectionKind
		stream, want string
	}{
		{chat, samples[chat], `"reasoning_content":"Hm…"`},
		{chat, mistralStream, `"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm…"}]},{"type":"text","text":"Wörld 🧵"}]`},
		{chat, openRouterStream, `"reasoning_details":[{"type":"reasoning.text","index":0,"format":"f","text":"Let me think.","signature":"SIGNED"},{"type":"reasoning.encrypted","index":2,"data":"SEALED"}],` +
			`"tool_calls":[{"id":"functions.read:0","type":"function","function":{"name":"read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"BARE"}}}]`},
		{ollama, samples[ollama], `"thinking":"Hm…"`},
		{anthropic, samples[anthropic], `[{"type":"thinking","thinking":"Hm…","signature":"SIGNED"},{"type":"redacted_thinking","data":"SEALED"},{"type":"text","text":"Wörld 🧵"},` +
			`{"type":"tool_use","id":"a","name":"read","input":{"path":"é"}},{"type":"thinking","thinking":"","signature":"BARE"},{"type":"tool_use","id":"b","name":"search","input":{}}]`},
		{responses, samples[responses], `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"Hm…"}],"encrypted_content":"SEALED"},` +
			`{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"Wörld 🧵","annotations":[]}]},` +
			`{"type":"function_call","id":"fc_1","call_id":"a",`},
		{gemini, samples[gemini], `[{"text":"Wörld 🧵"},{"functionCall":{"id":"a","name":"read","args":{"path":"é"}},"thoughtSignature":"SIGNED"},` +
			`{"functionCall":{"id":"b","name":"search","args":{}}},{"text":"","thoughtSignature":"BARE"}]`},
	} {
		request := requestOf(test.kind, conversation(test.kind, decodeText(t, test.kind, test.stream))...)
		contains(t, string(encode(t, request).Body), test.want)

		others := []provider.Request{request, request}
		others[0].Model, others[1].Connection.ID = "large", "spare"
		for _, kind := range wires.Kinds() {
			if kind != test.kind {
				others = append(others, requestOf(kind, request.Messages...))
			}
		}
		for _, other := range others {
			seen := accepted(t, other)
			omits(t, string(seen.Body), "SIGNED", "SEALED", "BARE", "Let me", "Hm…", "rs_1", "fc_1", "msg_1")
			for _, call := range seen.Messages[1].Calls {
				if !regexp.MustCompile("^[A-Za-z0-9]{9}$").MatchString(call.ID) {
					t.Errorf("another model was sent the call id %q", call.ID)
				}
			}
		}
	}
}

func TestResponsesReasoningThatCannotGoBackTakesItsItemIDsAlong(t *testing.T) {
	request := requestOf(responses, said(1, "Go."))
	reply, _ := exchange(t, request, enginetest.Reply{Reasoning: "Hm…"}.And("read", "{}"))
	request.Messages = withReply(request, reply)
	omits(t, string(accepted(t, request).Body), "rs_", "fc_")
}

func TestRequestsOnlyGrow(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind api.ConnectionKind) {
		request, cache := requestOf(kind, said(1, "Go.")), map[int64][]byte{}
		request.Effort = api.EffortLow
		var before []byte
		for step := range 6 {
			reply, seen := exchange(t, request, enginetest.Reply{Reasoning: "Hm…", Text: []string{"So."}}.And("read", "{}").And("read", "{}"))
			cached := request
			cached.Cache = cache
			equal(t, "the body from the cache", string(encode(t, cached).Body), string(seen.Body))
			if !bytes.HasPrefix(seen.Body, before) {
				t.Fatalf("%s\ndoes not start with\n%s", seen.Body, before)
			}
			before, request.Messages = seen.Body[:bytes.LastIndex(seen.Body, []byte("}]"))+1], withReply(request, reply)
			if last := len(request.Messages) - 1; step%2 == 0 {
				request.Messages[last] = withImages(request.Messages[last], png)
			} else {
				request.Messages = append(request.Messages, said(int64(last+2), "Also this."))
			}
		}
	})
}

// Each step goes to a model picked at random, which must accept whatever the others have left in the thread.
func TestAnyHistorySuitsAnyModel(t *testing.T) {
	var targets []provider.Request
	for _, kind := range wires.Kinds() {
		for _, model := range []string{"tiny", map[api.ConnectionKind]string{gemini: "gemini-2.5-flash", anthropic: "claude-opus-5"}[kind], "mistral-large"} {
			if target := requestOf(kind); model != "" {
				target.Model = model
				targets = append(targets, target)
			}
		}
	}
	targets = append(targets, requestOf(chat), requestOf(anthropic))
	targets[len(targets)-2].Model, targets[len(targets)-2].Traits.Lacks = "plain", []transcript.Feature{transcript.FeatureTools, transcript.FeatureVision}
	targets[len(targets)-1].Model, targets[len(targets)-1].Traits.Lacks = "plain", []transcript.Feature{transcript.FeatureTools}

	for seed := range uint64(max(40/stride(), 3)) {
		random := rand.New(rand.NewPCG(seed, 0))
		messages, request := []transcript.Message{said(1, "Go.")}, targets[0]
		for step := range 25 {
			if random.IntN(2) == 0 {
				request = targets[random.IntN(len(targets))]
			}
			request.Messages, request.Thread, request.Effort = messages, "T", pick[api.Effort](random, "", api.EffortLow, api.EffortHigh)
			reply, _ := exchange(t, request, randomReply(random, request, step))
			messages = withReply(request, reply)
			last := &messages[len(messages)-1]
			if last.Role == transcript.RoleTool {
				last.Blocks[0].Text, last.Blocks[0].Result.Outcome = pick(random, "", " ", "text"), pick(random, transcript.OutcomeOK, transcript.OutcomeStopped)
				*last = withImages(*last, pick(random, nil, []transcript.Image{png})...)
			}
			for last.Role != transcript.RoleTool && len(messages) == int(last.ID) || random.IntN(4) == 0 {
				messages = append(messages, withImages(said(int64(len(messages)+1), pick(random, "", "More.")), pick(random, nil, []transcript.Image{jpeg})...))
			}
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomReply(random *rand.Rand, request provider.Request, step int) enginetest.Reply {
	reply := enginetest.Reply{Reasoning: pick(random, "", "Hm…"), Text: pick(random, nil, []string{"\n"}, []string{"So."})}
	if request.Traits.Cannot(transcript.FeatureTools) {
		return reply
	}
	for at := range random.IntN(3) {
		call := transcript.Call{ID: fmt.Sprintf("id%04d%03d", step, at), Name: pick(random, "read", "no such.tool"), Arguments: pick(random, "{}", `{"path":"a"}`, `{"pa`)}
		if request.Connection.Kind == chat && request.Model == "tiny" {
			call.ID = fmt.Sprint("functions.read:", at)
		}
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}

// This is the check on which the tests of a growing history rely.
func TestScriptedAnthropicBindsThinkingToItsPrefix(t *testing.T) {
	request := requestOf(anthropic, said(1, "Go."))
	reply, _ := exchange(t, request, enginetest.Reply{Reasoning: "Hm…"}.And("read", "{}"))
	request.Messages = withReply(request, reply)
	accepted(t, request)
	request.Setup.Tools = []transcript.ToolSpec{readTool, {Name: "more", Schema: `{"type":"object"}`}}
	refused := decodeFor(t, request, send(t, enginetest.NewModel(enginetest.Sequence()), request))
	contains(t, refused.Failure.Message, "does not accept the reasoning")
}
