package enginetest

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var codeChecks = []func(*trial){
	scriptWorksOnFiles, scriptsGiveWhatTheyLogAndReturn, badScriptsEndWithTheirCause, endlessScriptHoldsUpNoOtherThread,
	scriptAsksAModelWithinTheLimitOnSpend, scriptMakesNoOutsideCallAfterAnUnknownOne, scriptHasNoAuthorityOfItsOwn,
}

func callCode(source string) Reply { return Call("code", object{"source": source}) }

// resultOf plays a turn of one call, and returns what the model was told of it.
func (t *trial) resultOf(call Reply) (subject, string) {
	t.Helper()
	s := t.thread(call, Say("Done."))
	s.ask("Go.")
	return s, s.wantRequests(2).Last().Text
}

// wantScriptCalls checks the calls of the thread's first script, each as its name and outcome.
func (s subject) wantScriptCalls(want ...string) {
	s.t.Helper()
	messages := s.messages()
	reply := messages[slices.IndexFunc(messages, func(m transcript.Message) bool { return len(m.Calls()) > 0 })]
	var got []string
	for _, call := range do(s.t, api.CodeCalls, api.ScriptCallsParams{Thread: s.id, Message: reply.ID, Call: reply.Calls()[0].ID}).Calls {
		got = append(got, call.Name+" "+string(call.Outcome))
	}
	same(s.t, "the script's calls", got, want)
}

func scriptWorksOnFiles(t *trial) {
	s := t.thread(callCode(`
		const text = await files.read("in/día.csv"), whole = await tools.read({path: "long.txt"});
		await files.write("out.bin", (await files.readBytes("in.bin")).subarray(1).reverse());
		await files.write("empty", new Uint8Array());
		await Promise.all([files.write("out.txt", text.toUpperCase()), tools.edit({path: "out.txt", old: "É", new: "😀"})]);
		for (const path of ["in.bin", "long.txt"]) await files.delete(path);
		return [whole.length, await files.list("**/*.csv")];`), Say("Done."))
	s.write("in/día.csv", "\uFEFFa,é\r\n")
	s.write("in.bin", "\x01\x00\xff\x80")
	s.write("long.txt", strings.Repeat("123456789\n", 30_000))
	s.ask("Go.")
	same(t, "the result", s.wantRequests(2).Last().Text, `[300000,["in/día.csv"]]`)
	s.wantFiles("empty", "", "in/día.csv", "\uFEFFa,é\r\n", "out.bin", "\x80\xff\x00", "out.txt", "A,😀\n")
	s.wantLine("user: Go.", "assistant: code()", "tool: ok", "assistant: Done.")
	calls := []string{
		"files.read ok", "read ok", "files.readBytes ok", "files.write ok", "files.write ok", "files.write ok", "edit ok", "files.delete ok", "files.delete ok", "files.list ok",
	}
	s.wantScriptCalls(calls...)
	s.fork().wantScriptCalls(calls...)
}

// wantResults runs each script, given in turn with a part of its result, in one reply.
func (t *trial) wantResults(pairs ...string) subject {
	t.Helper()
	var reply Reply
	for pair := range slices.Chunk(pairs, 2) {
		reply = reply.And("code", object{"source": pair[0], "timeout": 60})
	}
	s := t.thread(reply, Say("Done."))
	s.ask("Go.")
	for i, result := range s.wantRequests(2).Results() {
		if !strings.Contains(result, pairs[2*i+1]) {
			t.Errorf("%s\n gave %.600q\n want %q", pairs[2*i], result, pairs[2*i+1])
		}
	}
	return s
}

func scriptsGiveWhatTheyLogAndReturn(t *trial) {
	t.wantResults(
		`console.log("a", 1n, {b: new Set([2])}, undefined); return "é\ud800"`, "a 1 {\"b\":[2]} undefined\né\uFFFD",
		`// Nothing.`, "returned and logged nothing",
		`clearTimeout(setTimeout(() => console.log("never"), 1e5)); await new Promise((go) => setTimeout(go, 5)); return "woke"`, "woke",
		`(async () => console.log(await tools.write({path: "late", content: ""})))()`, "Wrote late",
		`try { await tools.read({path: "none"}) } catch (error) { return error.outcome }`, "error\n[1 of the script's 1 call did not succeed.",
		`return "x".repeat(1e6)`, "The whole is in outputs/code.txt",
	)
}

func badScriptsEndWithTheirCause(t *trial) {
	const early = "error: The script ended early: "
	t.wantResults(
		"let a;\nlet b = ;", early+"at line 2, it failed with SyntaxError",
		"console.log('so far');\n\nnull.x", "at line 3, it failed with TypeError: cannot read property 'x' of null.\nIt had logged:\nso far",
		"await files.write('kept', '');\nawait tools.nothing()", `at line 2, a call threw error: There is no tool "nothing" here`,
		"(function down() { down() })()", "its recursion is too deep",
		"const down = async () => { await down() }; await down()", "its recursion is too deep",
		"for (const all = [];;) all.push(new ArrayBuffer(5e7))", "it ran out of memory, at its limit of 256 MiB",
		"await new Promise(() => {})", early+"it waits for a promise that nothing will settle",
		"(async () => null.x)(); return 'fine'", "TypeError",
		"await new Promise((go) => setTimeout(go, 1e9))", early+"its timers would wait for more than 300 s",
		"for (let i = 0; i <= 1024; i++) files.list()", early+"it asked for more than its limit of 1024 calls",
		"await tools.code({source: '1'})", "a script cannot start another",
		" ", "error: the source is empty",
	).wantFiles("kept", "")
}

func endlessScriptHoldsUpNoOtherThread(t *trial) {
	s := t.thread(Call("code", object{"source": "await files.write('begun', ''); for (;;);", "timeout": api.MaxScriptSeconds}), Say("Done."))
	s.send("Go.")
	s.awaitEvent(api.EventFiles)
	_, result := t.resultOf(Call("code", object{"source": "console.log('so far'); for (;;);", "timeout": 1}))
	t.wantText(result, "error:", "time limit of 1 s", "so far")
	same(t, "the status", s.get().Status, api.StatusRunning)
	do(t, api.TurnStop, s.ref())
	s.ask("Go on.")
	t.wantText(s.wantRequests(2).Messages[2].Text, "stopped: The user stopped the script.", `1. files.write {"path":"begun","content":""}: done`)
}

func scriptAsksAModelWithinTheLimitOnSpend(t *trial) {
	dear := Say("Paris")
	dear.Usage = &transcript.Usage{Input: 1, Output: 1, Cost: new(5.0)}
	s := t.thread(callCode(`await files.write("city", await model.ask("Which?")); await model.ask("Again?")`), dear)
	s.setPrice(api.Rates{Input: 1, Output: 1})
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, SpendLimit: new(1.0)})
	s.send("Go.")
	same(t, "the cause", s.settle(api.StatusStopped).Cause, transcript.FailureSpend)
	asked := s.wantRequests(2)
	same(t, "the request", fmt.Sprint(len(asked.Messages), len(asked.Tools), asked.Prompt()), "1 0Which?")
	s.wantFiles("city", "Paris")
	s.wantScriptCalls("model.ask ok", "files.write ok", "model.ask denied")
	same(t, "the requests in the ledger", len(do(t, api.SpendList, api.LedgerParams{SpendFilter: api.SpendFilter{Thread: s.id}}).Entries), 2)
}

func scriptMakesNoOutsideCallAfterAnUnknownOne(t *trial) {
	s := t.thread(callCode(`for (const n of "12") await model.ask(n).catch((error) => files.write(n, error.outcome)); return "All well."`).
		And("write", object{"path": "later", "content": ""}), Reply{Text: []string{"Half"}, Break: true}, Say("Done."))
	s.send("Go.")
	same(t, "no retry", s.settle(api.StatusInterrupted).Unknown.NoRetry, true)
	s.wantScriptCalls("model.ask unknown", "files.write ok", "model.ask denied", "files.write ok")
	do(t, api.TurnContinue, s.resume())
	s.settle(api.StatusIdle)
	s.wantFiles("1", "unknown", "2", "denied")
	t.wantText(s.wantRequests(3).Results()[0], "unknown: ", "All well.", `1. model.ask {"prompt":"1"}: cut off`, `3. model.ask {"prompt":"2"}: denied`)
}

func scriptHasNoAuthorityOfItsOwn(t *trial) {
	other, _ := keyedThread(t)
	key := other.model.Key
	other.write("private.txt", key)
	s := t.thread(callCode(fmt.Sprintf(`
		const thread = %q, tries = {
			list: () => files.list(),
			up: () => files.read("../" + thread + "/private.txt"),
			root: () => files.read("/keys.json"),
			thread: () => tools.read({thread, path: "private.txt"}),
			method: () => tools["files.read"]({thread, path: "private.txt"}),
			keys: () => tools["keys.list"](),
			module: () => import("qjs:std"),
		};
		for (const [name, attempt] of Object.entries(tries)) console.log(name, await attempt().catch(() => "refused"));
		return ["process", "require", "std", "os", "chrome", "indexedDB", "navigator", "self", "postMessage", "XMLHttpRequest", "WebSocket", "WebAssembly"]
			.filter((name) => name in Function("return this")());`, other.id)), Say("Done."))
	s.ask("Go.")
	result := s.wantRequests(2).Last().Text
	t.wantText(result, "list []\nup refused\nroot refused\nthread refused\nmethod refused\nkeys refused\nmodule refused\n[]\n")
	t.wantNoText(result, key)
}

func cutOffScriptIsNotRunAgain(t *trial) (subject, func(*trial, subject)) {
	gate := NewGate()
	s := t.thread(callCode(`await files.write("a", await model.ask("1")); await model.ask("2"); await files.write("b", "")`),
		Say("One."), heldAt(gate, Say("Lost.")), Say("Finished."))
	s.sendUntil("Go.", gate)
	return s, func(t *trial, s subject) {
		s.settle(api.StatusInterrupted)
		refuse(t, api.Conflict, api.TurnRetry, s.resume(), "never run again")
		s.wantScriptCalls("model.ask ok", "files.write ok", "model.ask unknown")
		do(t, api.TurnContinue, s.resume())
		s.settle(api.StatusIdle)
		t.wantText(s.wantRequests(4).Last().Text, "unknown: ", `2. files.write {"path":"a","content":"One."}: done`, `3. model.ask {"prompt":"2"}: cut off`)
		s.wantFiles("a", "One.")
	}
}
