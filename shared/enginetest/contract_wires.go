package enginetest

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var wireChecks = []func(*trial){
	everyKindIsACapability,
	toolTurnCarriesKeyImagesAndReasoning,
	threadSwitchesBetweenAllKinds,
	refusedFeaturesAreLearned,
	stalledServerIsGivenUp,
}

func everyKindIsACapability(t *trial) {
	capabilities := do(t, api.MetaGet, api.Empty{}).Capabilities
	for _, kind := range allKinds {
		same(t, "meta.get names "+string(kind), slices.Contains(capabilities, "kind:"+string(kind)), true)
	}
}

// thinker starts a thread with an effort, so that every kind signs its reasoning.
func (t *trial) thinker(connection api.Connection, model *Model) subject {
	t.Helper()
	s := t.threadAt(connection, model, 100_000)
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Effort: new(api.EffortLow)})
	return s
}

func reasoned(reasoning string, reply Reply) Reply {
	reply.Reasoning = reasoning
	return reply
}

func (s subject) wantNoRefusal() {
	s.t.Helper()
	for at, request := range s.model.Requests() {
		same(s.t, fmt.Sprint("the refusal of request ", at), request.Refused, "")
	}
}

func toolTurnCarriesKeyImagesAndReasoning(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		answer := Reply{Text: []string{"Grey."}, Usage: &transcript.Usage{Input: 900, Output: 70, CacheRead: 500}}
		model := NewModel(Sequence(reasoned("Look first.", callWrite("a.txt", "A").And("read", object{"path": "dot.png"})), answer))
		model.Key = "sk-" + uniqueWord()
		connection := t.connect(kind, model)
		do(t, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: model.Key})
		s := t.thinker(connection, model)
		s.write("dot.png", blankImage(t, 8, 8))
		s.attach("Look.", "dot.png")
		s.settle(api.StatusIdle)
		s.wantLine("user: Look.", "assistant: write() read()", "tool: ok", "tool: ok", "assistant: Grey.")

		last, messages := s.wantRequests(2), s.messages()
		same(t, "the images from the user and the tool", len(last.Images()), 2)
		same(t, "an effort is sent", last.Effort != "", true)
		same(t, "the reasoning shown", messages[1].Blocks[0].Text, "Look first.")
		if kind == api.KindGemini {
			t.wantText(string(last.Body), sign(ModelName))
		} else {
			same(t, "the reasoning sent back", last.Messages[1].Reasoning, "Look first.")
		}
		if usage := messages[4].Usage; kind != api.KindOllama {
			same(t, "the usage", []int64{usage.Input, usage.Output, usage.CacheRead}, []int64{900, 70, 500})
		}
		t.wantText(string(last.Body), map[api.ConnectionKind]string{api.KindAnthropic: "cache_control", api.KindResponses: s.id}[kind])
	})
}

// Each kind follows each other one once, in the middle of a turn, with a signed call to answer.
func threadSwitchesBetweenAllKinds(t *trial) {
	model := NewModel(nil)
	connections := map[api.ConnectionKind]api.Connection{}
	for _, kind := range allKinds {
		connections[kind] = t.connect(kind, model)
	}
	var route []api.ConnectionKind
	// The number of kinds is prime, so each stride leads through all of them.
	for stride := 1; stride < len(allKinds); stride++ {
		for step := range allKinds {
			route = append(route, allKinds[step*stride%len(allKinds)])
		}
	}
	route = append(route, route[0])

	s := t.thinker(connections[route[0]], model)
	s.write("dot.png", blankImage(t, 8, 8))
	halt := Reply{Status: 400, Error: "Time to switch."}
	for at, kind := range route {
		calls := Call("read", object{"path": "dot.png"}).And("no.such tool", `{"cut`)
		model.SetScript(Sequence(reasoned(fmt.Sprintf("Thought of %s.", kind), calls), halt))
		do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Connection: connections[kind].ID, Model: ModelName, ContextTokens: new(int64(100_000))})
		if at%3 == 0 {
			s.send(fmt.Sprint("Step ", at))
		} else {
			do(t, api.TurnRetry, s.resume())
		}
		t.wantText(s.settle(api.StatusFailed).Reason, halt.Error)
		last := s.wantRequests(2 * (at + 1))
		same(t, "the kind and the images", []any{last.Kind, len(last.Images())}, []any{kind, at + 1})
		same(t, "the reasoning of other models", strings.Count(string(last.Body), "Thought of"), strings.Count(string(last.Body), "Thought of "+string(kind)))
	}
	s.wantNoRefusal()
}

func refusedFeaturesAreLearned(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		model := NewModel(Sequence(callWrite("a.txt", "A"), Say("Done."), Say("Again.")))
		model.Lacks = []transcript.Feature{transcript.FeatureStreaming, transcript.FeatureVision, transcript.FeatureReasoning}
		s := t.thinker(t.connect(kind, model), model)
		s.write("dot.png", blankImage(t, 8, 8))
		s.attach("Look.", "dot.png")
		same(t, "what it lacks", s.settle(api.StatusIdle).Lacks, model.Lacks)
		s.wantLine("user: Look.", "assistant: write()", "tool: ok", "assistant: Done.")

		model.Lacks = append(model.Lacks, transcript.FeatureTools)
		same(t, "what it lacks now", s.ask("More.").Lacks, model.Lacks)
		t.wantText(toJSON(s.wantRequests(len(model.Lacks)+3).Messages), "a.txt")
	})
}

func stalledServerIsGivenUp(t *trial) {
	var stalled []subject
	var gates []*Gate
	for at, kind := range allKinds {
		gate, reply := NewGate(), callWrite("cut.txt", "must not be written")
		if reply.Text, reply.Pause = []string{"So far"}, gate; at == 0 {
			reply.Hold = gate
		}
		model := NewModel(Sequence(reply))
		connection := t.connect(kind, model)
		connection.StallSeconds = 2
		s := t.threadAt(do(t, api.ConnectionsPut, connection), model, 0)
		s.send("Go.")
		stalled, gates = append(stalled, s), append(gates, gate)
	}
	for at, s := range stalled {
		t.wantText(s.settle(api.StatusInterrupted).Reason, "stalled", "2 seconds", "Retry")
		t.await("the request to be cut off", gates[at].Cancelled())
		s.wantFiles()
		s.wantRequests(1)
	}
}

// longTurnsOnlyGrow plays a turn of 50 steps on each kind, with the kill halfway, and then changes the tools.
func longTurnsOnlyGrow(t *trial) (subject, func(*trial, subject)) {
	const steps = 50
	var threads []subject
	var gates []*Gate
	for _, kind := range allKinds {
		gate := NewGate()
		var replies []Reply
		for step := range steps {
			reply := reasoned(fmt.Sprint("Step ", step), callWrite("n.txt", fmt.Sprint(step)))
			if step == steps/2 {
				replies = append(replies, heldAt(gate, reply))
			}
			replies = append(replies, reply)
		}
		model := NewModel(Sequence(append(replies, reasoned("All done.", Say("Counted.")), reasoned("Less.", callWrite("m.txt", "")), Say("Still here."))...))
		s := t.thinker(t.connect(kind, model), model)
		s.send("Count.")
		threads, gates = append(threads, s), append(gates, gate)
	}
	for _, gate := range gates {
		t.await("the middle of the turn", gate.Reached())
	}
	return threads[0], func(t *trial, _ subject) {
		t.forEachKind(func(t *trial, kind api.ConnectionKind) {
			s := threads[slices.Index(allKinds, kind)]
			s.t = t
			s.settle(api.StatusInterrupted)
			do(t, api.TurnRetry, s.resume())
			s.settle(api.StatusIdle)
			s.wantFiles("n.txt", fmt.Sprint(steps-1))
			before := s.wantRequests(steps + 2)
			same(t, "the messages of the last request", len(before.Messages), 1+2*steps)
			wantAppendOnly(t, s.model.Requests())

			// A small window brings the compact tools.
			do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, ContextTokens: new(int64(16_384))})
			s.ask("Go on.")
			after := s.wantRequests(steps + 4)
			same(t, "the tools changed, and no message went", []any{slices.Equal(after.Tools, before.Tools), len(after.Messages)}, []any{false, len(before.Messages) + 4})
			s.wantNoRefusal()
		})
	}
}
