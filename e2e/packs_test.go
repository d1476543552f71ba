package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// ledgerPack builds a pack whose runtime is a Go program, and gives its folder.
func ledgerPack(host *companion) string {
	folder := host.t.TempDir()
	checkout, err := build.Find(host.t.Context())
	host.must(err)
	host.must(checkout.WASI(host.t.Context(), "./e2e/testdata/ledger", filepath.Join(folder, "ledger.wasm")))
	wasm, err := os.ReadFile(filepath.Join(folder, "ledger.wasm"))
	host.must(err)
	manifest := fmt.Sprintf(`{"runtime":{"path":"ledger.wasm","sha256":"%x"},"turns":1,"tools":[{"name":"enter","description":"Enters a cost."}]}`, sha256.Sum256(wasm))
	host.must(os.WriteFile(filepath.Join(folder, "bobbin.json"), []byte(manifest), 0o600))
	host.must(os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte("---\nname: ledger\ndescription: Keeps costs.\n---\nEnter each."), 0o600))
	return folder
}

// ledgerScene is one pack in real Chromium and in the real `bobbin serve`.
type ledgerScene struct{ *panelScene }

// enter has the model make entries, says yes to each question, and gives all that the pack said in the turn.
func (s ledgerScene) enter(thread string, entries ...string) (said []string) {
	s.t.Helper()
	s.scriptEntries(entries...)
	from := browser.Call(s.engine, api.TurnSend, api.SendParams{Thread: thread, Text: "/ledger"}).Head
	return s.finish(thread, from)
}

func (s ledgerScene) scriptEntries(entries ...string) {
	var calls enginetest.Reply
	for _, entry := range entries {
		what, amount, _ := strings.Cut(entry, " ")
		calls = calls.And("enter", fmt.Sprintf(`{"for":%q,"amount":%s}`, what, amount))
	}
	s.script(calls, enginetest.Say("Entered."), enginetest.Say("Reported."))
}

func (s ledgerScene) finish(thread string, from int64) (said []string) {
	s.t.Helper()
	browser.Eventually(s.t, "the turn to end", func() error {
		now := browser.Call(s.engine, api.ThreadsGet, api.ThreadRef{Thread: thread})
		if asked := now.Question; asked != nil {
			said = append(said, asked.Text)
			browser.Call(s.engine, api.TurnAnswer, api.AnswerParams{Thread: thread, Question: asked.ID, Allow: true})
		}
		if now.Status != api.StatusIdle {
			return fmt.Errorf("it is %s: %s", now.Status, now.Reason)
		}
		return nil
	})
	for _, message := range browser.Call(s.engine, api.MessagesList, api.MessagesParams{Thread: thread}).Messages {
		if message.Revision > from && (message.Pack != nil || message.Blocks[0].Result != nil) {
			said = append(said, message.Blocks[0].Text)
		}
	}
	return append(said, browser.Call(s.engine, api.PacksLoaded, api.ThreadRef{Thread: thread}).Packs[0].State)
}

func (s ledgerScene) move(thread string, to api.Place) {
	browser.Call(s.engine, api.ThreadsMove, api.MoveParams{Thread: thread, To: to})
}

func (s ledgerScene) wantSame(what string, got, want []string) {
	s.t.Helper()
	if !slices.Equal(got, want) {
		s.t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func TestAGoRuntimeIsTheSameInBothHosts(t *testing.T) {
	t.Parallel()
	host := serveCompanion(t)
	folder := ledgerPack(host)
	b := browser.Launch(t, withMouse)
	s := ledgerScene{newPanelScene(t, b, b.Connect())}
	s.begin()
	s.Run(`location.hash = "#/packs"`)
	s.Upload("Add a folder", folder)
	s.WaitText("Run its own WebAssembly")
	s.confirm()
	browser.Call(s.engine, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: host.url}, Token: host.run("token", "new", "test", "--browser")})
	browser.Call(s.engine, api.HostsCopyConnection, api.ConnectionRef{Connection: s.connection.ID})

	here, there := createScripted(s.engine, s.connection), createScripted(s.engine, s.connection)
	entries := []string{"Tee☕ 0.1", "Bröt 0.2", "refund -1", "rent 900"}
	inBrowser := s.enter(here, entries...)
	s.wantParts(strings.Join(inBrowser, "\n"), "Enter 900 for rent?", "total 0.30000000000000004", "no refunds", "Report the total, 900.3.", `"entries":3`)

	s.Run(`location.hash = ` + browser.Literal("#/thread/"+here))
	s.fromMenu("Run on my computer")
	s.WaitText("lacks the pack ledger")
	lookAt(t, s.Page, "pack-move")
	host.run("pack", "install", "--yes", folder)
	if lacked := browser.Call(s.engine, api.ThreadsCheckMove, api.MoveParams{Thread: here, To: api.PlaceHost}).LackedPacks; lacked != nil {
		t.Fatalf("The host still lacks %q.", lacked)
	}
	s.move(there, api.PlaceHost)
	s.wantSame("On the host", s.enter(there, entries...), inBrowser)

	// One more entry gives the same on the state as it was made, after a rewind, and after a move either way.
	first := browser.Call(s.engine, api.ThreadsGet, api.ThreadRef{Thread: here}).Head
	next := s.enter(here, "fare 2")
	s.wantParts(strings.Join(next, "\n"), "total 902.3", `"entries":4`)
	rewind := func() { browser.Call(s.engine, api.ThreadsRewind, api.RewindParams{Thread: here, Revision: first}) }
	rewind()
	s.wantSame("After a rewind", s.enter(here, "fare 2"), next)
	s.move(here, api.PlaceHost)
	rewind()
	s.wantSame("After a move and a rewind", s.enter(here, "fare 2"), next)
	s.move(there, api.PlaceBrowser)
	s.wantSame("After a move back", s.enter(there, "fare 2"), next)

	// A question that is open goes along.
	s.scriptEntries("car 500")
	from := browser.Call(s.engine, api.TurnSend, api.SendParams{Thread: there, Text: "/ledger"}).Head
	s.engine.WaitStatus(there, api.StatusWaiting)
	s.move(there, api.PlaceHost)
	s.wantSame("Across a move", s.finish(there, from), s.enter(here, "car 500"))
}
