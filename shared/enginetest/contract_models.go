package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var modelChecks = []func(*trial){
	modelsAreSearchedAndPaged,
	windowComesFromServerOrUser,
	modelWithoutToolsStillChats,
	refusedStreamingIsRemembered,
	smallModelGetsCompactTools,
	callWrittenAsTextIsNotRun,
	effortIsSentAndChecked,
	instructionsAndPromptsJoinTheSystemPrompt,
	localServersAreFound,
	pullReportsItsProgress,
	pullCanFailOrBeCancelled,
}

func modelIDs(list api.ModelList) (ids []string) {
	for _, model := range list.Models {
		ids = append(ids, model.ID)
	}
	return ids
}

func toolNames(request Request) (names []string) {
	for _, tool := range request.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func modelsAreSearchedAndPaged(t *trial) {
	model := NewModel(echo)
	model.Models = []string{"acme/Big-Coder", "acme/small", "zeta/coder:free", "zeta/poet:free"}
	tools := []transcript.Feature{transcript.FeatureTools}
	model.Traits = map[string]api.Traits{"zeta/coder:free": {Has: tools, Price: &api.Price{}}, "zeta/poet:free": {Lacks: tools, Price: &api.Price{}}}
	connection := t.connect(api.KindChat, model)
	list := func(params api.ModelsParams) api.ModelList {
		params.Connection = connection.ID
		return do(t, api.ModelsList, params)
	}
	same(t, "a search", modelIDs(list(api.ModelsParams{Query: " CODER acme "})), []string{"acme/Big-Coder"})
	page := list(api.ModelsParams{Offset: 1, Limit: 2, Cached: true})
	same(t, "a page", []any{modelIDs(page), page.Total}, []any{[]string{"acme/small", "zeta/coder:free"}, 4})
	same(t, "a page past the end", len(list(api.ModelsParams{Offset: 9, Cached: true}).Models), 0)
	same(t, "the first free one", modelIDs(list(api.ModelsParams{FreeFirst: true, Limit: 2})), []string{"zeta/coder:free", "acme/Big-Coder"})
	refuse(t, api.Invalid, api.ModelsList, api.ModelsParams{Connection: connection.ID, Offset: -1}, "offset")

	connection.BaseURL = t.host.Serve(t.T, NewModel(echo))
	do(t, api.ConnectionsPut, connection)
	same(t, "the list of another server", modelIDs(list(api.ModelsParams{Cached: true})), []string{ModelName})
}

func windowComesFromServerOrUser(t *trial) {
	model := NewModel(echo)
	model.Traits = map[string]api.Traits{ModelName: {ContextTokens: 40_000}}
	connection := t.connect(api.KindChat, model)
	ref := api.ModelRef{Connection: connection.ID, Model: ModelName}
	s := t.threadAt(connection, model, 0)
	same(t, "the size is assumed", do(t, api.ModelsGet, api.ModelParams{ModelRef: ref, Cached: true}).Assumed, true)

	detail := do(t, api.ModelsGet, api.ModelParams{ModelRef: ref})
	same(t, "the server's size", []any{detail.ContextTokens, detail.Assumed, s.get().ContextTokens}, []any{int64(40_000), false, int64(40_000)})
	do(t, api.ModelsSet, api.OverrideParams{ModelRef: ref, ModelOverride: api.ModelOverride{ContextTokens: 30_000}})
	same(t, "the user's size", s.get().ContextTokens, 30_000)
	same(t, "the thread's size", do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, ContextTokens: new(int64(9000))}).ContextTokens, 9000)
	same(t, "another model's size", do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Model: "other"}).ContextTokens, 128_000)
	same(t, "with no override", do(t, api.ModelsSet, api.OverrideParams{ModelRef: ref}).ContextTokens, 40_000)

	refuse(t, api.Invalid, api.ModelsSet, api.OverrideParams{ModelRef: ref, ModelOverride: api.ModelOverride{ContextTokens: 12}}, "12 tokens")
	refuse(t, api.Invalid, api.ModelsSet, api.OverrideParams{ModelRef: ref, ModelOverride: api.ModelOverride{Price: &api.Price{Rates: api.Rates{Output: -1}}}}, "price")
}

func modelWithoutToolsStillChats(t *trial) {
	model := NewModel(echo)
	model.Lacks = []transcript.Feature{transcript.FeatureTools}
	s := t.threadOn(api.KindOllama, model, 0)
	same(t, "what it lacks", s.ask("Hello there").Lacks, model.Lacks)
	s.ask("Again please")
	s.wantLine("user: Hello there", "assistant: Hello", "user: Again please", "assistant: Again")
	t.wantText(s.wantRequests(3).System, "no tools")

	tested := do(t, api.ConnectionsTest, api.ModelRef{Connection: s.get().Connection, Model: "other"})
	same(t, "what a test finds lacking", tested.Lacks, model.Lacks)
}

func refusedStreamingIsRemembered(t *trial) {
	model := NewModel(Sequence(callWrite("a.txt", "A"), Say("Done.")))
	model.Lacks = []transcript.Feature{transcript.FeatureStreaming}
	s := t.threadOn(api.KindChat, model, 0)
	s.ask("Write it.")
	s.wantFiles("a.txt", "A")
	same(t, "the last request streamed", s.wantRequests(3).Streamed, false)
}

func smallModelGetsCompactTools(t *trial) {
	small, large := t.threadOn(api.KindChat, NewModel(echo), 16_384), t.threadOn(api.KindChat, NewModel(echo), 16_385)
	small.ask("Hi")
	large.ask("Hi")
	offered := toolNames(small.wantRequests(1))
	t.wantText(strings.Join(offered, " "), "read", "write", "search")
	same(t, "the compact set is smaller", len(toJSON(small.wantRequests(1).Tools)) < len(toJSON(large.wantRequests(1).Tools))*3/4, true)

	for _, s := range []subject{small, large} {
		s.write("long.txt", strings.Repeat("A line of the file.\n", 5000))
		s.model.SetScript(Sequence(Call("read", object{"path": "long.txt"}), Say("Read.")))
		s.ask("Read it.")
	}
	same(t, "its results are smaller", len(small.wantRequests(3).Last().Text) < len(large.wantRequests(3).Last().Text)*2/3, true)
}

func callWrittenAsTextIsNotRun(t *trial) {
	asText := `<tool_call>{"name": "write", "arguments": {"path": "a.txt", "content": "wrong"}}</tool_call>`
	s := t.thread(Say(asText), callWrite("b.txt", "right"), Say("Done."))
	s.ask("Write it.")
	s.wantLine("user: Write it.", "assistant: "+asText, "note:", "assistant: write()", "tool: ok", "assistant: Done.")
	s.wantFiles("b.txt", "right")
}

func effortIsSentAndChecked(t *trial) {
	s := t.threadOn(api.KindChat, NewModel(echo), 0)
	same(t, "the effort", do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Effort: new(api.EffortHigh)}).Effort, api.EffortHigh)
	s.ask("Think")
	same(t, "the effort sent", s.wantRequests(1).Effort, "high")
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Effort: new(api.Effort(""))})
	s.ask("Relax")
	same(t, "the effort sent", s.wantRequests(2).Effort, "")
	refuse(t, api.Invalid, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Effort: new(api.Effort("huge"))}, `"huge"`, "low, medium or high")
}

func instructionsAndPromptsJoinTheSystemPrompt(t *trial) {
	t.change(api.SettingsChange{Instructions: new("\uFEFFCall me Zoë.\r\nBe brief.\r\n")}, api.SettingsChange{Instructions: new("")})
	prompt := do(t, api.PromptsPut, api.Prompt{Name: " Pirate\n", Text: "Talk like a pirate. "})
	same(t, "it is listed", slices.Contains(do(t, api.PromptsList, api.Empty{}).Prompts, api.Prompt{ID: prompt.ID, Name: "Pirate", Text: "Talk like a pirate."}), true)
	s := t.threadOn(api.KindChat, NewModel(echo), 0)
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Prompt: &prompt.ID})
	s.ask("One")
	t.wantText(s.wantRequests(1).System, "You are Bobbin", "\nCall me Zoë.\nBe brief.\n", "Talk like a pirate.")

	do(t, api.PromptsDelete, api.PromptRef{Prompt: prompt.ID})
	s.ask("Two")
	t.wantNoText(s.wantRequests(2).System, "pirate")
	refuse(t, api.NotFound, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Prompt: &prompt.ID}, prompt.ID)
	refuse(t, api.Invalid, api.PromptsPut, api.Prompt{Name: "Blank", Text: " \n"}, "empty")
	refuse(t, api.Limit, api.SettingsSet, api.SettingsChange{Instructions: new(strings.Repeat("x", api.MaxInstructionBytes+1))}, "32 KiB")
}

func localServersAreFound(t *trial) {
	var down string
	t.run("while it is up", func(t *trial) { down = t.host.Serve(t.T, NewModel(echo)) })
	up := t.host.Serve(t.T, NewModel(echo))
	found := do(t, api.ServersFind, api.FindParams{Addresses: []string{down, up + "/", up + "/v1"}})
	same(t, "the servers", found.Servers, []api.LocalServer{{Name: "Ollama", Kind: api.KindOllama, BaseURL: up, Models: 1}})
	refuse(t, api.Invalid, api.ServersFind, api.FindParams{Addresses: []string{"https://models.invalid"}}, "not on this machine")
}

func (t *trial) awaitPull(ref api.ModelRef, matches func(api.Pull) bool) (pull api.Pull) {
	t.Helper()
	t.eventually("the download", func() bool {
		pulls := do(t, api.PullsList, api.Empty{}).Pulls
		at := slices.IndexFunc(pulls, func(pull api.Pull) bool { return pull.ModelRef == ref && matches(pull) })
		if at >= 0 {
			pull = pulls[at]
		}
		return at >= 0
	})
	return pull
}

func pullReportsItsProgress(t *trial) {
	model, gate := NewModel(echo), NewGate()
	model.Models, model.Pull = []string{}, func(string) Reply { return Reply{Pause: gate} }
	ref := api.ModelRef{Connection: t.connect(api.KindOllama, model).ID, Model: "tiny:1b"}
	do(t, api.PullsStart, ref)
	halfway := t.awaitPull(ref, func(pull api.Pull) bool { return pull.Completed == 1500 })
	same(t, "starting it again", do(t, api.PullsStart, ref), halfway)
	gate.Open()
	done := api.Pull{ModelRef: ref, Status: "success", Completed: 4000, Total: 4000, Done: true}
	t.eventually("the last event", func() bool {
		return slices.ContainsFunc(t.session.Events(), func(event api.Event) bool { return event.Pull != nil && *event.Pull == done })
	})
	same(t, "the models", modelIDs(do(t, api.ModelsList, api.ModelsParams{Connection: ref.Connection, Cached: true})), []string{"tiny:1b"})
	refuse(t, api.Invalid, api.PullsStart, api.ModelRef{Connection: t.connect(api.KindChat, model).ID, Model: "tiny:1b"}, "ollama")
}

func pullCanFailOrBeCancelled(t *trial) {
	model, gate := NewModel(echo), NewGate()
	model.Pull = func(name string) Reply {
		return map[string]Reply{"missing": {Error: "file does not exist"}, "cut": {Break: true}, "slow": {Pause: gate}}[name]
	}
	connection := t.connect(api.KindOllama, model)
	for name, says := range map[string]string{"missing": "file does not exist", "cut": connection.BaseURL} {
		ref := api.ModelRef{Connection: connection.ID, Model: name}
		do(t, api.PullsStart, ref)
		t.wantText(toJSON(t.awaitPull(ref, func(pull api.Pull) bool { return pull.Done }).Error), says)
	}
	slow := api.ModelRef{Connection: connection.ID, Model: "slow"}
	do(t, api.PullsStart, slow)
	t.await("the download to start", gate.Reached())
	do(t, api.PullsCancel, slow)
	t.await("the download to be cut off", gate.Cancelled())
	refuse(t, api.NotFound, api.PullsCancel, slow, `"slow"`)
}
