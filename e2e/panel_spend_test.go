package e2e

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func panelSpend(s *panelScene) {
	// At the price below, each of these costs $0.52.
	billed := func(text string) enginetest.Reply {
		return enginetest.Reply{Text: []string{text}, Usage: &transcript.Usage{Input: 50_000, Output: 1000}}
	}
	s.begin(billed("Of unknown cost."), billed("Priced."), billed("Over the thread's limit."), billed("Over the day's limit."))
	s.ask("Taxes", "Of unknown cost.")
	s.ClickCSS(".usage")
	s.WaitText("1 of unknown cost")
	s.wantTexts("dialog .amount", "51k of 128k tokens", "Unknown", "None")
	s.Click("Change limits")
	s.Type("This thread", "0")
	s.Click("Save")
	s.wantError("more than 0")
	s.Type("This thread", "$0.60")
	s.look("spend-limits")
	s.confirm()
	s.Click("Close")

	s.send("Go on")
	s.WaitText("does not know the price")
	s.Click("Set the model’s price")
	s.Type("Input", "10")
	s.Type("Output", "20")
	s.confirm()
	s.Click("Continue")
	s.wantAnswer("Priced.")

	s.send("And the receipts")
	s.WaitText("of its limit of $0.60")
	wantRequests(s.t, s.model, 2)
	s.look("spend-paused")
	s.Click("Change limits")
	s.Type("This thread", "5")
	s.Type("Each day", "1,20")
	s.confirm()
	s.wantAnswer("Over the thread's limit.")

	s.send("And the rest")
	s.WaitText("daily limit of $1.20")
	wantRequests(s.t, s.model, 3)
	s.ClickCSS(".usage")
	s.WaitText("$1.04 + unknown")
	s.look("spend-thread")
	s.Click("All spend")
	s.wantTexts(".spend-groups li:first-child :is(strong, .amount)", "Taxes", "$1.04 + unknown")
	s.look("spend")
	s.lookInTab("spend")
	s.Click("Model")
	s.WaitFor(`document.querySelector(".spend-groups strong")?.innerText.startsWith("scripted")`)
	s.Click("Day")
	s.WaitFor(`/^\w+ \d+$/.test(document.querySelector(".spend-groups strong")?.innerText)`)
	s.Click("Change limits")
	s.Type("Each day", " ")
	s.confirm()
	s.WaitText("Each day: None")
	s.Click("Back")
	s.Click("Back")
	s.Click("Continue")
	s.wantAnswer("Over the day's limit.")

	thread := s.thread()
	browser.Call(s.engine, api.ThreadsDelete, api.ThreadRef{Thread: thread})
	s.openSettings()
	s.Click("Spend")
	s.wantTexts(".spend-groups li:first-child :is(strong, .amount)", "A deleted thread", "$1.56 + unknown")
}

func panelVault(s *panelScene) {
	const first, second = "correct horse battery", "staple on the shelf"
	s.model.Key = "sk-guarded"
	s.begin(enginetest.Say("Open again."), enginetest.Say("Under the device key."))
	s.openSettings()
	s.Click("Set a passphrase")
	s.Type("New passphrase", first)
	s.Type("Repeat it", strings.ToUpper(first))
	s.Click("Save")
	s.wantError("differ")
	s.look("vault-set")
	s.Type("Repeat it", first)
	s.confirm()
	s.Click("Passphrase actions")
	s.Click("Change passphrase")
	s.Type("Current passphrase", first)
	s.Type("New passphrase", second)
	s.Type("Repeat it", second)
	s.confirm()
	s.Click("Lock")
	s.WaitText("Keys are locked")
	s.look("vault-locked")
	s.Click("Back")

	s.send("Anyone there?")
	s.WaitText("Your keys are locked")
	s.look("vault-turn")
	s.Click("Unlock and retry")
	s.Type("Passphrase", first)
	s.Click("Unlock")
	s.wantError("passphrase")
	s.look("vault-unlock")
	wantRequests(s.t, s.model, 0)
	s.Type("Passphrase", second)
	s.confirm()
	s.wantAnswer("Open again.")

	s.openSettings()
	s.Click("Passphrase actions")
	s.Click("Remove passphrase")
	s.Type("Passphrase", second)
	s.confirm()
	s.WaitText("No passphrase")
	s.Click("Back")
	s.ask("Still there?", "Under the device key.")

	browser.Call(s.engine, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: first})
	s.openSettings()
	s.Click("Lock")
	s.onConnection("Test")
	s.Click("I forgot it")
	s.WaitText("saved password, the secrets of HTTP grants and MCP servers, and your computer’s token")
	s.look("vault-reset")
	s.confirm()
	s.wantTexts("dialog")
	s.WaitText("No passphrase")
	s.WaitText("No key")
	s.wantKeys(0)
}

// slowWriter writes at the pace of a model, so that there is a speed to show.
type slowWriter struct{ http.ResponseWriter }

func (w slowWriter) Write(part []byte) (int, error) {
	time.Sleep(100 * time.Millisecond)
	return w.ResponseWriter.Write(part)
}

func (w slowWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func panelSpeed(s *panelScene) {
	reply := enginetest.Reply{Text: slices.Repeat([]string{"The river runs on. "}, 15), Pause: enginetest.NewGate()}
	defer reply.Pause.Open()
	s.begin(reply)
	s.connection.BaseURL = s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		modelserver.Handler(s.model).ServeHTTP(slowWriter{w}, r)
	}))
	browser.Call(s.engine, api.ConnectionsPut, s.connection)
	s.send("Tell me about rivers")
	s.WaitFor(`/\d+ tokens\/s/.test(document.querySelector(".streaming")?.innerText)`)
	s.WaitFor(`/\d+%/.test(document.querySelector(".usage")?.innerText)`)
	s.look("speed")
	reply.Pause.Open()
	s.wantAnswer("The river")
	s.WaitFor(`/scripted · \d+ tokens\/s/.test(document.querySelector(".final").innerText)`)
}
