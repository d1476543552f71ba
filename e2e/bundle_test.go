package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// place is a host that a thread can be carried to and from.
type place interface {
	api.Caller
	// crash kills the engine and starts it again.
	crash()
	save(thread string) []byte
	load(bundle []byte) (thread string, err error)
}

func TestBundlesTravel(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	inBrowser, onComputer := &browserPlace{t: t, browser: b, Engine: b.Connect()}, startCompanion(t)
	model := enginetest.NewModel(nil)
	connection := api.Connection{ID: "main", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"}
	for _, p := range []place{inBrowser, onComputer} {
		callAt(t, p, api.ConnectionsPut, connection)
	}
	carry(t, model, inBrowser, onComputer)
	carry(t, model, onComputer, inBrowser)
}

func carry(t *testing.T, model *enginetest.Model, from, to place) {
	source, left := interruptedByAKill(t, model, from)
	bundle, requests := from.save(source.ID), model.Requests()

	altered := bytes.Clone(bundle)
	altered[len(altered)/2] ^= 1
	before := callAt(t, to, api.StorageUsage, api.Empty{}).Threads
	for says, bad := range map[string][]byte{"cut short": bundle[:len(bundle)-1], "altered": altered} {
		if _, err := to.load(bad); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("A bundle that is %s gave %v.", says, err)
		}
	}
	if after := callAt(t, to, api.StorageUsage, api.Empty{}).Threads; len(after) != len(before) {
		t.Errorf("The refused bundles left %v, where there was %v.", after, before)
	}

	// Neither this setting nor a restart may set an imported thread going.
	callAt(t, to, api.SettingsSet, api.SettingsChange{ResendUnknown: new(true)})
	id, err := to.load(bundle)
	if err != nil {
		t.Fatal(err)
	}
	to.crash()
	for _, revision := range []int64{source.Head, left, source.Head} {
		if got, want := portrait(t, to, id, revision), portrait(t, from, source.ID, revision); got != want {
			t.Fatalf("At revision %d the import is\n%.4000s\nand its source\n%.4000s", revision, got, want)
		}
	}
	wantRequests(t, model, len(requests))

	callAt(t, to, api.SettingsSet, api.SettingsChange{ResendUnknown: new(false)})
	model.SetScript(enginetest.Sequence(enginetest.Call("read", map[string]string{"path": "plan.md"}), enginetest.Say("Arrived.")))
	callAt(t, to, api.TurnRetry, api.ResumeParams{Thread: id, Attempt: source.Unknown.Attempt})
	awaitAt(t, to, id, api.StatusIdle)
	wantRequests(t, model, len(requests)+2)
	cutOff, later := requests[len(requests)-1], model.Requests()[len(requests):]
	if got, want := browser.Literal(later[0].Messages[:len(cutOff.Messages)]), browser.Literal(cutOff.Messages); got != want {
		t.Errorf("The retry was sent\n%s\nwant\n%s", got, want)
	}
	if prompt, read := later[0].Prompt(), later[1].Last().Text; !strings.Contains(prompt, "A window seat.") || !strings.Contains(read, "Kyōto") {
		t.Errorf("The model was sent %q, and then read %q.", prompt, read)
	}
	if findings := callAt(t, to, api.StorageCheck, api.CheckParams{}).Findings; len(findings) > 0 {
		t.Errorf("storage.check found %v.", findings)
	}
}

// interruptedByAKill makes a thread with files, a left line, a queued message and a request whose outcome is unknown.
func interruptedByAKill(t *testing.T, model *enginetest.Model, at place) (thread api.Thread, left int64) {
	t.Helper()
	gate := enginetest.NewGate()
	writing := func(content string) enginetest.Reply {
		return enginetest.Call("write", map[string]string{"path": "plan.md", "content": content})
	}
	model.SetScript(enginetest.Sequence(writing("Kyōto"), enginetest.Say("Planned."), writing("Nara"), enginetest.Say("Changed."), enginetest.Reply{Hold: gate}))
	id := callAt(t, at, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: enginetest.ModelName, Title: "Café 東京", ContextTokens: 100_000}).ID
	send := func(text string) { callAt(t, at, api.TurnSend, api.SendParams{Thread: id, Text: text}) }
	// It does not compress, so the bundle takes two ranges.
	photo := make([]byte, 1200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(photo)
	callAt(t, at, api.FilesWrite, api.WriteParams{Thread: id, Path: "photos/1.bin", Data: &photo})
	send("Plan the trip.")
	planned := awaitAt(t, at, id, api.StatusIdle).Head
	send("Change the plan.")
	left = awaitAt(t, at, id, api.StatusIdle).Head
	callAt(t, at, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: planned})
	send("Book it.")
	awaitSignal(t, "the request", gate.Reached())
	send("A window seat.")
	at.crash()
	return awaitAt(t, at, id, api.StatusInterrupted), left
}

// portrait is all that a thread shows at a revision, but for the ids and the time that an import gives it anew.
func portrait(t *testing.T, at place, id string, revision int64) string {
	t.Helper()
	thread := callAt(t, at, api.ThreadsGet, api.ThreadRef{Thread: id})
	if thread.Head != revision {
		thread = callAt(t, at, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: revision})
	}
	thread.ID, thread.Updated, thread.Queue[0].ID = "", 0, 0
	return browser.Literal([]any{
		thread, callAt(t, at, api.FilesList, api.FilesParams{Thread: id}), callAt(t, at, api.MessagesList, api.MessagesParams{Thread: id}),
		len(callAt(t, at, api.ThreadsLines, api.ThreadRef{Thread: id}).Lines),
	})
}

func callAt[P, R any](t *testing.T, at place, method api.Method[P, R], params P) R {
	t.Helper()
	result, err := method.Call(t.Context(), at, params)
	if err != nil {
		t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

func awaitAt(t *testing.T, at place, id string, status api.Status) (thread api.Thread) {
	t.Helper()
	browser.Eventually(t, "the thread to be "+string(status), func() error {
		if thread = callAt(t, at, api.ThreadsGet, api.ThreadRef{Thread: id}); thread.Status != status {
			return fmt.Errorf("it is %s", browser.Literal(thread))
		}
		return nil
	})
	return thread
}
