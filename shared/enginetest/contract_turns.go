package enginetest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var turnChecks = []func(*trial){
	turnUsesEveryFileTool,
	longListOfCallsRunsInOrder,
	mistakenCallsAreResults,
	clippedCallDoesNotRun,
	repeatedFailingCallIsToldThenPaused,
	threadsRunAtOnce,
	modelCanChangeBetweenTurns,
}

func turnUsesEveryFileTool(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		s := t.threadOn(kind, NewModel(Sequence(
			callWrite("notes/é.txt", "one\ntwo <&>\n"),
			Call("edit", object{"path": "notes/é.txt", "old": "one", "new": "üno"}),
			Call("read", object{"path": "notes/é.txt"}).And("search", object{"pattern": "two"}),
			Reply{Reasoning: "All there.", Text: []string{"Do", "ne 🧵"}},
		)), 0)
		same(t, "the status that turn.send returns", s.send("Take notes.").Status, api.StatusRunning)
		same(t, "the title", s.settle(api.StatusIdle).Title, "Take notes.")
		s.wantLine("user: Take notes.", "assistant: write()", "tool: ok", "assistant: edit()", "tool: ok",
			"assistant: read() search()", "tool: ok", "tool: ok", "assistant: Done 🧵")
		s.wantFiles("notes/é.txt", "üno\ntwo <&>\n")

		last := s.wantRequests(4)
		t.wantText(last.Results()[2], "üno\ntwo <&>")
		t.wantText(last.Results()[3], "notes/é.txt", "two")
		answer := s.messages()[8]
		same(t, "the reasoning", answer.Blocks[0].Text, "All there.")
		same(t, "the input tokens", answer.Usage.Input, int64(last.Tokens))
		same(t, "the source's kind", answer.Source.Kind, string(kind))
		wantAppendOnly(t, s.model.Requests())
	})
}

func wantAppendOnly(t *trial, requests []Request) {
	t.Helper()
	unmarked := func(request Request) []byte {
		return bytes.ReplaceAll(request.Body, []byte(`,"cache_control":{"type":"ephemeral"}`), nil)
	}
	for at, request := range requests[1:] {
		before := unmarked(requests[at])
		// The history is the last list of objects in every format.
		if !bytes.HasPrefix(unmarked(request), before[:bytes.LastIndex(before, []byte("}]"))+1]) {
			t.Fatalf("this request:\n%s\ndoes not start with the one before:\n%s", request.Body, before)
		}
	}
}

func longListOfCallsRunsInOrder(t *trial) {
	const edits = 2*api.MaxIntents + 3
	chain := callWrite("n.txt", "<0>")
	for n := range edits {
		chain = chain.And("edit", object{"path": "n.txt", "old": fmt.Sprintf("<%d>", n), "new": fmt.Sprintf("<%d>", n+1)})
	}
	s := t.thread(chain, Say("Counted."))
	s.ask("Count.")
	s.wantFiles("n.txt", fmt.Sprintf("<%d>", edits))
	same(t, "the number of results", len(s.wantRequests(2).Results()), edits+1)
}

func mistakenCallsAreResults(t *trial) {
	mistakes := []struct{ tool, arguments, says string }{
		{"write", `{"path": "a.txt", "content": "cut`, "JSON"},
		{"write", `{"path": "a.txt"}`, "content"},
		{"write", `{"path": 7, "content": ""}`, "path"},
		{"write", `{"path": "../a.txt", "content": ""}`, "workspace"},
		{"read", `{"path": "/etc/passwd"}`, "workspace"},
		{"read", `{"path": "absent.txt"}`, "absent.txt"},
		{"no such tool", `{}`, "no such tool"},
	}
	var reply Reply
	for _, mistake := range mistakes {
		reply = reply.And(mistake.tool, mistake.arguments)
	}
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		s := t.threadOn(kind, NewModel(Sequence(reply, Say("Sorry."))), 0)
		s.ask("Try.")
		results := s.wantRequests(2).Results()
		same(t, "the number of results", len(results), len(mistakes))
		for at, result := range results {
			if !strings.HasPrefix(result, "error: ") || !strings.Contains(result, mistakes[at].says) {
				t.Errorf("%+v gave %q", mistakes[at], result)
			}
		}
		s.wantFiles()
	})
}

func clippedCallDoesNotRun(t *trial) {
	clipped := callWrite("a.txt", "the first half")
	clipped.Clipped = true
	s := t.thread(clipped, Say("Too long."))
	s.ask("Write.")
	t.wantText(s.wantRequests(2).Last().Text, "error: ", "output limit")
	s.wantFiles()
}

func repeatedFailingCallIsToldThenPaused(t *trial) {
	s := t.threadOn(api.KindChat, NewModel(func(Request) Reply { return Call("read", object{"path": "absent.txt"}) }), 0)
	s.send("Read it.")
	t.wantText(s.settle(api.StatusStopped).Reason, "same failing")
	results := s.wantRequests(5).Results()
	same(t, "the second result", results[1], results[0])
	t.wantText(results[2], results[0], "3 times")

	s.model.SetScript(echo)
	s.ask("Leave it.")
	s.wantRequests(6)
}

// No reply passes its gate until every thread has a request open. Browsers
// allow six connections to one server, so the threads have two.
func threadsRunAtOnce(t *trial) {
	gate := NewGate()
	model := NewModel(func(request Request) Reply {
		if len(request.Results()) > 0 {
			return echo(request)
		}
		return heldAt(gate, callWrite("mine.txt", strings.Fields(request.Prompt())[0]))
	})
	var threads []subject
	for _, connection := range []api.Connection{t.connect(api.KindChat, model), t.connect(api.KindOllama, model)} {
		for range 5 {
			s := t.threadAt(connection, model, 0)
			s.send(s.id)
			threads = append(threads, s)
		}
	}
	t.eventually("every thread to ask", func() bool { return len(model.Requests()) == len(threads) })
	gate.Open()
	for _, s := range threads {
		s.settle(api.StatusIdle)
		s.wantLine("user: "+s.id, "assistant: write()", "tool: ok", "assistant: "+s.id)
		s.wantFiles("mine.txt", s.id)
	}
}

func modelCanChangeBetweenTurns(t *trial) {
	first := callWrite("a.txt", "a")
	first.Reasoning, first.Calls[0].ID = "A private thought.", "functions.write:0"
	s := t.thread(first, Say("Written."))
	s.ask("Write.")
	t.wantText(string(s.wantRequests(2).Body), first.Reasoning)

	s.model = NewModel(echo)
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Connection: t.connect(api.KindOllama, s.model).ID, Model: "other"})
	s.ask("Again.")
	request := s.wantRequests(1)
	same(t, "the model", request.Model, "other")
	same(t, "the history has the call's result", slices.ContainsFunc(request.Messages, func(m Message) bool { return m.Role == transcript.RoleTool }), true)
	t.wantNoText(string(request.Body), first.Reasoning)
	t.wantNoText(string(request.Body), "functions.write:0")
}
