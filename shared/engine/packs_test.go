package engine_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/internal/modules/modulestest"
	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

// openPackRig is openRig with the real Modules port.
func openPackRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{TB: t, disk: crashdisk.Holding(nil), pages: &pages{}, model: enginetest.NewModel(done), modules: modulestest.Open(t)}
	r.start()
	return r
}

func (r *rig) packSource(name string, more map[string]string) api.PackSource {
	r.Helper()
	content := fmt.Appendf(nil, "---\nname: %s\ndescription: About %[1]s.\n---\nThe ways of %[1]s.", name)
	source := api.PackSource{Files: []api.AddedFile{{Path: "SKILL.md", Size: int64(len(content))}}}
	for path, text := range more {
		source.Files, content = append(source.Files, api.AddedFile{Path: path, Size: int64(len(text))}), append(content, text...)
	}
	source.Transfer = r.upload(content).Transfer
	return source
}

func (r *rig) install(name string, more map[string]string) {
	r.Helper()
	do(r, api.PacksInstall, api.InstallParams{PackSource: r.packSource(name, more)})
}

// runtimeOf is the files of a pack with the tool "poke", and with turns.
func runtimeOf(turns int, source string) map[string]string {
	return map[string]string{"r.js": source, "bobbin.json": fmt.Sprintf(
		`{"runtime":{"path":"r.js","sha256":"%x"},"turns":%d,"tools":[{"name":"poke","description":"Pokes."}]}`, sha256.Sum256([]byte(source)), turns)}
}

const counter = `function handle({ type, state }) { if (type === "tool") return { state: state + 1, result: "poked " + (state + 1) } }`

var poke = enginetest.Call("poke", "")

func (r *rig) loaded(id string) []api.LoadedPack {
	r.Helper()
	return do(r, api.PacksLoaded, api.ThreadRef{Thread: id}).Packs
}

func offers(request enginetest.Request, tool string) bool {
	return slices.ContainsFunc(request.Tools, func(spec transcript.ToolSpec) bool { return spec.Name == tool })
}

func (r *rig) wantIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Fatalf("%q is not in %.2000q", part, text)
		}
	}
}

func TestPacksAreInstalledSwitchedAndRemoved(t *testing.T) {
	r := openPackRig(t)
	source := r.packSource("Tally", runtimeOf(3, counter))
	offer := do(r, api.PacksInspect, source)
	r.wantIn(strings.Join(offer.Pack.Asks, "\n"), "/tally", "JavaScript, with no network", "tools: poke", "up to 3 more turns")
	same(r, "the packs after a look", do(r, api.PacksList, api.Empty{}).Packs, []api.Pack{})
	refuse(r, api.Conflict, "not the one that was shown", api.PacksInstall, api.InstallParams{PackSource: source, Digest: "other"})
	installed := do(r, api.PacksInstall, api.InstallParams{PackSource: source, Digest: offer.Pack.Digest})
	refuse(r, api.Conflict, "tally already has a tool poke", api.PacksInspect, r.packSource("other", runtimeOf(0, "")))
	refuse(r, api.NotFound, "no example", api.PacksInspect, api.PackSource{Example: "../.."})

	zip := do(r, api.TransfersRead, api.TransferRead{Transfer: do(r, api.PacksExport, api.PackRef{Pack: "tally"}).Transfer}).Data
	again := do(r, api.PacksInspect, api.PackSource{Transfer: r.upload(zip).Transfer})
	same(r, "the export", []string{again.Pack.Digest, again.Replaces}, []string{installed.Digest, installed.Digest})

	id := r.scripted(poke, poke, enginetest.Say("Twice."), poke, enginetest.Say("Gone."), poke, enginetest.Say("Back."))
	r.ask(id, "/tally")
	do(r, api.PacksUpdate, api.PackChange{Pack: "tally"})
	r.closed()
	r.start()
	r.ask(id, "Again")
	r.wantIn(r.lastRequest().Last().Text, "error: There is no tool", `"tally" is not enabled here`)
	same(r, "what is offered", []bool{offers(r.lastRequest(), "poke"), offers(r.lastRequest(), "pack")}, []bool{false, false})
	same(r, "the thread's packs", r.loaded(id), []api.LoadedPack{{Name: "tally", Missing: true, State: "2"}})

	do(r, api.PacksRemove, api.PackRef{Pack: "tally"})
	refuse(r, api.NotFound, "No pack", api.PacksUpdate, api.PackChange{Pack: "tally"})
	r.install("tally", runtimeOf(0, strings.ReplaceAll(counter, "poked", "now")))
	r.ask(id, "And again")
	r.wantResults("now 3")
	same(r, "the packs after an unloading", len(do(r, api.PacksUnload, api.ThreadPackRef{Thread: id, Pack: "tally"}).Packs), 0)
	r.wantSound("")
}

func TestLoadingInstructionsOnlyAppendsToTheRequests(t *testing.T) {
	r := openPackRig(t)
	r.install("letters", map[string]string{"scripts/seal.sh": "#!/bin/sh\n", "forms/a.txt": "Dear"})
	r.install("shop", map[string]string{"bobbin.json": `{"sites":["shop.test"]}`})
	r.install("poems", nil)
	id := r.scripted(enginetest.Call("pack", `{"name":"letters"}`).And("pack", `{"name":"none"}`).And("read", `{"path":".packs/letters/forms/a.txt"}`),
		enginetest.Say("One."), enginetest.Say("Two."), enginetest.Say("Three."), enginetest.Say("Four."), enginetest.Say("Five."))
	r.ask(id, "Write a letter")
	r.wantIn(r.lastRequest().System, "- letters: About letters.\n- poems: About poems.")
	r.wantIn(strings.Join(r.lastRequest().Results(), "|"), "start at .packs/letters/, which has forms/a.txt, scripts/seal.sh.", "The ways of letters.|error: There is no pack", "Dear")
	messages := do(r, api.MessagesList, api.MessagesParams{Thread: id}).Messages
	same(r, "the turn's changes", len(do(r, api.ChangesList, api.ChangesParams{Thread: id, Message: messages[len(messages)-1].ID}).Files), 0)

	onShop := api.SendParams{Thread: id, Text: "And this?", Tab: &transcript.Tab{ID: 1, URL: "https://www.shop.test/cart"}}
	do(r, api.TurnSend, onShop)
	same(r, "the packs while the tab may not be read", r.rest(id).Packs, []string{"letters"})
	do(r, api.SettingsSet, api.SettingsChange{PageRead: new(true)})
	for range 2 {
		do(r, api.TurnSend, onShop)
		r.rest(id)
	}
	same(r, "the packs", r.ask(id, " /Poems, please").Packs, []string{"letters", "shop", "poems"})
	requests := r.model.Requests()
	same(r, "how often the site's pack was told", bytes.Count(r.lastRequest().Body, []byte("The ways of shop.")), 1)
	r.wantIn(r.lastRequest().Last().Text, "The ways of poems.")
	for at, next := range requests[1:] {
		before := requests[at]
		same(r, "the start of a request", []any{next.System, next.Tools, next.Messages[:len(before.Messages)]}, []any{before.System, before.Tools, before.Messages})
	}
}

func TestASkillThatWasWrittenForAnotherAgent(t *testing.T) {
	r := openPackRig(t)
	const skill = "---\nname: fix\ndescription: Fixes.\ndisable-model-invocation: true\nallowed-tools: Bash(git *)\ncontext: fork\n---\n" +
		"Fix $ARGUMENTS with {baseDir}/a.py and ${CLAUDE_SKILL_DIR}/b.py.\nStatus: !`git status`"
	source := api.PackSource{Transfer: r.upload([]byte(skill)).Transfer, Files: []api.AddedFile{{Path: "SKILL.md", Size: int64(len(skill))}}}
	r.wantIn(strings.Join(do(r, api.PacksInspect, source).Notes, "\n"), "allowed-tools has no effect", "no effect: context.", "do not run when it loads")
	do(r, api.PacksInstall, api.InstallParams{PackSource: source})
	load := enginetest.Call("pack", `{"name":"fix"}`)
	id := r.scripted(load, enginetest.Say("No."), load, enginetest.Say("Fixed."))
	r.ask(id, "Fix it")
	r.wantResults("error: There is no pack")
	same(r, "what is offered before it is named", []bool{offers(r.lastRequest(), "pack"), strings.Contains(r.lastRequest().System, "Fixes.")}, []bool{false, false})
	r.ask(id, "/fix the login")
	r.wantIn(r.lastRequest().Last().Text, "what the user wrote after /fix", "has not been run", "with .packs/fix/a.py and .packs/fix/b.py.")
	same(r, "whether it can be read again", offers(r.lastRequest(), "pack"), true)
}

func TestATaskReportsOnlyWhenItsPackHasHadItsTurns(t *testing.T) {
	r := openPackRig(t)
	r.install("nag", runtimeOf(1, `const handle = () => ({ continue: "Check it." })`))
	id := r.scripted(enginetest.Call("task", `{"do":"start","prompts":["/nag Count."]}`), enginetest.Say("Six."), enginetest.Say("No, seven."), enginetest.Say("Done."))
	same(r, "the parent's packs, and the requests", []int{len(r.ask(id, "Go").Packs), len(r.model.Requests())}, []int{0, 4})
	r.wantIn(r.lastRequest().Last().Text, "No, seven.")
}

func TestAPacksStateFollowsRewindForkAndExport(t *testing.T) {
	r := openPackRig(t)
	r.install("tally", runtimeOf(0, counter))
	pokeOnce := func(id, message, want string) api.Thread {
		t.Helper()
		r.model.SetScript(enginetest.Sequence(poke, enginetest.Say("Poked.")))
		thread := r.ask(id, message)
		r.wantResults(want)
		return thread
	}
	id := r.scripted()
	pokeOnce(id, "Poke", "error: poke is a tool of the pack tally, which is not loaded")
	one := pokeOnce(id, "/tally", "poked 1").Head
	pokeOnce(id, "More", "poked 2")
	three := pokeOnce(id, "More", "poked 3").Head
	do(r, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: one})
	pokeOnce(id, "Other", "poked 2")

	forked := do(r, api.ThreadsFork, api.ForkParams{Thread: id, Revision: three})
	do(r, api.ThreadsPrune, api.PruneParams{Thread: id, ForgetLines: true})
	content, _, err := r.export(id, api.FormatBundle)
	r.must(err)
	imported := do(r, api.ThreadsImport, r.upload(content))
	same(r, "the packs of a fork and an import", len(forked.Packs)+len(imported.Packs), 0)
	pokeOnce(forked.ID, "/tally", "poked 4")
	pokeOnce(imported.ID, "/tally", "poked 3")
	pokeOnce(id, "More", "poked 3")
	r.wantSound("")
}

func TestAPackAsksForTurnsWithinItsBound(t *testing.T) {
	r := openPackRig(t)
	r.install("nag", runtimeOf(2, `const handle = async ({ reply, turnsLeft }) => ({ continue: reply + " Left: " + turnsLeft })`))
	id := r.scripted()
	r.model.SetScript(done)
	r.ask(id, "/nag")
	same(r, "the line", r.line(id)[2:], []string{
		"assistant: Done.", "note: The pack nag asks you to go on:\nDone. Left: 2", "assistant: Done.", "note: The pack nag asks you to go on:\nDone. Left: 1",
		"assistant: Done.", "note: The pack nag asked for another turn, but has had all that one message allows.",
	})
	same(r, "the status and the requests of a second message", []any{r.ask(id, "Again").Status, len(r.model.Requests())}, []any{api.StatusIdle, 6})
}

func TestABadRuntimeIsAnErrorThatNamesTheCause(t *testing.T) {
	r := openPackRig(t)
	for source, cause := range map[string]string{
		"function handle() {\n return (; }":                                     "SyntaxError",
		"function other() {}":                                                   "handle is not defined",
		"function handle() {\nthrow new Error('no') }":                          "Error: no (line 2)",
		"function handle() { return handle() + 1 }":                             "recurs",
		"const handle = () => new Uint8Array(2e8)":                              "memory",
		"const handle = () => fetch('/')":                                       "fetch is not defined",
		"const handle = () => 'text'":                                           "expected a JSON object",
		"const handle = () => ({ state: 1, reslut: 2 })":                        `unknown field "reslut"`,
		"const handle = () => ({ state: 'é'.repeat(32768) })":                   "the limit is 64 KiB",
		"const handle = () => ({ state: 1, continue: 'go' })":                   "only for the event turnEnd",
		"const handle = () => ({ state: 1, ask: { kind: 'text', text: '?' } })": "cannot change the state",
		"const handle = () => ({ ask: { kind: 'approval', text: '?' } })":       "use confirm, choose",
	} {
		r.install("bad", runtimeOf(0, source))
		id := r.scripted(poke, enginetest.Say("Oh."))
		r.ask(id, "/bad")
		r.wantIn(r.lastRequest().Last().Text, "error: The pack bad failed", cause)
		same(r, "the state", r.loaded(id)[0].State, "null")
	}
	r.install("bad", runtimeOf(1, "const handle = () => ({ state: 'x'.repeat(65534), error: 'Out of ideas.' })"))
	id := r.scripted(enginetest.Say("Done."))
	same(r, "the end of a turn", []any{r.ask(id, "/bad").Status, r.line(id)[3], len(r.loaded(id)[0].State)}, []any{api.StatusIdle, "note: Out of ideas.", api.MaxPackStateBytes})
}

func TestAnEndlessRuntimeHoldsUpNothingElse(t *testing.T) {
	r := openPackRig(t)
	r.install("spin", runtimeOf(0, "function handle() { for (;;); }"))
	id, other := r.scripted(), r.scripted(poke, enginetest.Say("Free."))
	do(r, api.TurnSend, api.SendParams{Thread: id, Text: "/spin"})
	r.eventually("the runtime to start", func() bool { return r.get(id).Activity.Kind == api.ActivityTool })
	same(r, "the statuses", []api.Status{r.ask(other, "Hello").Status, do(r, api.TurnStop, api.ThreadRef{Thread: id}).Status}, []api.Status{api.StatusIdle, api.StatusStopped})
}

// hastyClock runs a pack's time out early.
type hastyClock struct{ port.SystemClock }

func (c hastyClock) AfterFunc(wait time.Duration, run func()) func() {
	if wait == api.MaxPackSeconds*time.Second {
		wait /= 100
	}
	return c.SystemClock.AfterFunc(wait, run)
}

func TestAnEndlessRuntimeEndsByItself(t *testing.T) {
	r := openPackRig(t)
	r.install("spin", runtimeOf(0, "function handle() { for (;;); }"))
	r.must(r.Close())
	var err error
	r.Engine, err = engine.Open(engine.Ports{Disk: r.disk, HTTP: r.model, Modules: r.modules, Clock: hastyClock{}}, nil)
	r.must(err)
	defer func() { r.must(r.Close()) }()
	r.ask(r.scripted(poke, enginetest.Say("Oh.")), "/spin")
	r.wantIn(r.lastRequest().Last().Text, "error: The pack spin failed", "time limit of 5 s")
}

func TestAMoveNamesThePacksThatTheHostLacks(t *testing.T) {
	onThread(t, func(m *moving) {
		m.install("letters", map[string]string{"form.txt": "Dear"})
		m.ask(m.thread, "/letters")
		lacked := func() []string {
			return do(m.rig, api.ThreadsCheckMove, api.MoveParams{Thread: m.thread, To: api.PlaceHost}).LackedPacks
		}
		m.host.install("letters", nil)
		same(m.rig, "the packs that it has in another version", lacked(), []string{"letters"})
		refuse(m.rig, api.Forbidden, "bobbin pack install letters.zip", api.HostsCopyPack, api.PackRef{Pack: "letters"})
		m.wire.scope = api.ScopeFull
		do(m.rig, api.HostsRefresh, api.Empty{})
		do(m.rig, api.HostsCopyPack, api.PackRef{Pack: "letters"})
		same(m.rig, "the packs that it lacks after a copy", len(lacked()), 0)
	})
}

func TestAScriptCanAskAndUseAPack(t *testing.T) {
	r := openPackRig(t)
	r.install("tally", runtimeOf(0, `const handle = ({ state, answers: [by] }) => by ? { state: state + +by, result: state + +by } : { ask: { kind: "text", text: "By?" } }`))
	id := r.scripted(enginetest.Call("code", map[string]string{"source": `await tools.pack({ name: "tally" });
		return [await tools.poke({}), await tools.ask({ kind: "text", text: "Why?" }), await tools.poke({})].join("|")`}), enginetest.Say("Done."))
	r.answer(r.answer(r.answer(r.ask(id, "Go"), true, "answer=2"), true, "answer=So"), true, "answer=5")
	r.wantResults(`2|The user answered: "So"|7`)
	r.wantSound(id)
}

func TestTheChecklistExample(t *testing.T) {
	r := openPackRig(t)
	for _, example := range do(r, api.PacksList, api.Empty{}).Examples {
		do(r, api.PacksInstall, api.InstallParams{PackSource: api.PackSource{Example: example.Name}})
	}
	mark := func(step int) enginetest.Reply {
		return enginetest.Call("checklist_mark", map[string]int{"step": step})
	}
	id := r.scripted(enginetest.Call("pack", `{"name":"checklist"}`), enginetest.Call("checklist_plan", `{"steps":["Wash","Iron"]}`),
		mark(1), enginetest.Say("Enough."), enginetest.Say("Really."), mark(2), mark(3), enginetest.Say("All done."))
	thread := r.ask(id, "Do the laundry")
	same(r, "the question", []string{thread.Question.Pack, thread.Question.Text}, []string{"checklist", "The plan:\n1. Wash\n2. Iron"})
	thread = r.answer(thread, true, "answer=Change the steps")
	r.closed()
	r.start()
	thread = r.answer(thread, true, "answer=1. Wash\r\n- Dry\r\n\r\n3) Fold")
	r.wantIn(r.lastRequest().Last().Text, "1. [done] Wash\n2. [open] Dry\n3. [open] Fold")
	same(r, "the question and the progress", []any{thread.Question.Kind, thread.Progress},
		[]any{transcript.QuestionConfirm, &transcript.Progress{Text: "Dry", Percent: new(33), Pack: "checklist"}})
	thread = r.answer(thread, true)
	same(r, "the end", []any{thread.Status, len(r.model.Requests())}, []any{api.StatusIdle, 8})
	r.wantSound(id)
}

func TestADamagedStoreOfPacksHarmsNoThread(t *testing.T) {
	t.Parallel()
	r := openRig(t, nil)
	r.install("letters", nil)
	id := r.scripted()
	stored := r.closed()
	clear(stored["packs.db"][4096:])
	r = openRig(t, stored)
	same(r, "the status", r.ask(id, "/letters").Status, api.StatusIdle)
	r.wantIn(r.findings("")[0].Message, "install the packs again")
	r.install("letters", nil)
	r.wantSound("")
}

func (r *rig) installUnlisted(name string) {
	skill := []byte("---\nname: " + name + "\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip it.")
	do(r, api.PacksInstall, api.InstallParams{PackSource: api.PackSource{
		Transfer: r.upload(skill).Transfer, Files: []api.AddedFile{{Path: "SKILL.md", Size: int64(len(skill))}},
	}})
}

func TestATasksPromptLoadsOnlyWhatAModelMayPick(t *testing.T) {
	r := openPackRig(t)
	r.install("poems", nil)
	r.installUnlisted("deploy")
	said := enginetest.Say("Done.")
	r.ask(r.scripted(enginetest.Call("task", `{"do":"start","prompts":["/deploy","/poems"]}`), said, said, said), "Go.")
	same(r, "the tasks' packs", [][]string{r.get(r.titled("/deploy").ID).Packs, r.get(r.titled("/poems").ID).Packs}, [][]string{nil, {"poems"}})
}
