package e2e

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// pairedScene is a thread's way to the real `bobbin serve` and back.
type pairedScene struct {
	*panelScene
	host   *companion
	id     string
	shop   string
	orders atomic.Int64
}

func TestAThreadGoesToTheHostAndBack(t *testing.T) {
	t.Parallel()
	host := serveCompanion(t)
	b := browser.Launch(t, withMouse)
	s := &pairedScene{panelScene: newPanelScene(t, b, b.Connect()), host: host}
	s.shop = s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			s.orders.Add(1)
		} else if r.URL.Path == "/receipt.csv" {
			w.Header().Set("Content-Type", "text/csv")
			_, _ = io.WriteString(w, "paid,12")
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Basket</title><form method="post"><button>Buy now</button></form>`)
	}))
	s.model.Key = "a-key-that-only-a-copy-takes-along"
	s.allowPages()
	s.begin(writeReply("list.txt", "thread, needles"), enginetest.Say("Listed."))
	browser.Call(s.engine, api.ModelsSet, api.OverrideParams{
		ModelRef:      api.ModelRef{Connection: s.connection.ID, Model: enginetest.ModelName},
		ModelOverride: api.ModelOverride{Price: &api.Price{Rates: api.Rates{Input: 2, Output: 8}}},
	})
	s.ask("List what to buy at "+s.shop, "Listed.")
	s.id = s.thread()

	s.connects()
	s.movesInMidTurn()
	s.holdsAScriptToTheBrowsersSwitch()
	s.usesPagesUntilTheBrowserCloses()
	s.worksOnTheHostsFiles()
	s.copesWithAHostThatIsAway()
	s.comesBackWhole()
	s.sendsOnlyItsCommands()
	s.isRevoked()
}

func (s *pairedScene) show(place string) { s.Run(`location.hash = ` + browser.Literal("#/"+place)) }

func (s *pairedScene) lookAtHostSettings(name, text string) {
	s.t.Helper()
	s.WaitText(text)
	s.Run(`document.querySelector(".host-settings").scrollIntoView({ block: "center" })`)
	lookAt(s.t, s.Page, name)
}

func (s *pairedScene) connects() {
	s.show("settings")
	s.Type("Its address", s.shop)
	s.Click("Connect")
	s.lookAtHostSettings("host-connect", "not a Bobbin host")
	s.Type("Its address", " "+s.host.url+"/")
	s.Click("Connect")
	consent := s.browser.Attach(s.host.url + "/connect")
	consent.Type("The code that bobbin pair prints", s.host.run("pair"))
	// The window closes with the click, so that is left to the page.
	consent.Run(`void setTimeout(() => document.querySelector("[value=allow]").click())`)
	s.lookAtHostSettings("host-connected", "Connected")
	s.Click("Back")
}

func (s *pairedScene) movesInMidTurn() {
	gate := enginetest.NewGate()
	held := writeReply("index.html", `<p id="sum"></p><script>sum.textContent = 6 * 7 + " spools"</script>`)
	held.Hold = gate
	s.script(held, enginetest.Say("Drawn."))
	s.send("Draw it")
	awaitSignal(s.t, "the request", gate.Reached())
	s.fromMenu("Run on my computer")
	s.WaitText("lacks this thread’s connection")
	lookAt(s.t, s.Page, "host-move-check")
	s.Click("Copy the connection")
	s.Click("Move")
	s.Click("Cancel the move")
	s.WaitFor(`!document.querySelector("dialog, .move-progress, .notice")`)
	s.fromMenu("Run on my computer")
	s.Click("Move")
	s.WaitText("The move goes on if you close this")
	s.Click("Close")
	lookAt(s.t, s.Page, "host-moving")
	gate.Open()
	s.WaitText("Runs on your computer")
	s.wantAnswer("Drawn.")
	s.wantPreviewText("42 spools")
}

func (s *pairedScene) holdsAScriptToTheBrowsersSwitch() {
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{PageRead: new(false)})
	source := `for (const _ of "12") console.log(await tools.page_open({url: ` + browser.Literal(s.shop) + `}).catch((error) => error.outcome))`
	s.script(enginetest.Call("code", pageArgs{"source": source}), enginetest.Say("Refused."))
	s.send("Peek")
	s.Click("Not now")
	s.wantAnswer("Refused.")
	s.wantParts(s.lastRequest().Last().Text, "denied\ndenied\n")
	s.allowPages()
}

func (s *pairedScene) usesPagesUntilTheBrowserCloses() {
	gate := enginetest.NewGate()
	readAgain := enginetest.Call("page_read", "{}")
	readAgain.Hold = gate
	s.scriptOnPage(s.shop,
		stepOn("click", "Buy now"),
		fixedMove(enginetest.Call("page_open", map[string]string{"url": strings.Replace(s.host.url, "127.0.0.1", "localhost", 1)})),
		fixedMove(enginetest.Call("preview", `{"path":"index.html"}`)),
		fixedMove(enginetest.Call("page_act", `{"steps":[{"do":"download","url":"/receipt.csv"}]}`)),
		fixedMove(readAgain), fixedMove(writeReply("order.txt", "ordered")), fixedMove(enginetest.Say("Ordered.")))
	s.send("Order it")
	// The shop was named before the move, so this is the first question.
	s.WaitText("Always allow purchases")
	lookAt(s.t, s.Page, "host-question")
	s.Click("Allow once")
	awaitSignal(s.t, "the request after the page calls", gate.Reached())

	s.browser.Quit()
	gate.Open()
	browser.Eventually(s.t, "the host to finish", func() error {
		if listed := s.host.run("threads"); !strings.Contains(listed, "idle") {
			return api.Errorf(api.Conflict, "it lists %s", listed)
		}
		return nil
	})
	results := s.lastRequest().Results()
	s.wantParts(results[2], "denied: ", "own host")
	s.wantParts(results[3], "42 spools")
	s.wantParts(results[5], "error: Nothing was done")
	if s.orders.Load() != 1 {
		s.t.Errorf("The shop has %d orders.", s.orders.Load())
	}

	s.browser.Start()
	s.engine = s.browser.Connect()
	s.open("#/thread/" + s.id)
	s.wantAnswer("Ordered.")
}

func (s *pairedScene) worksOnTheHostsFiles() {
	s.show("files/" + s.id)
	s.Click("order.txt")
	s.WaitFor(editorRoot + `?.querySelector(".cm-content")?.innerText.includes("ordered")`)
	if !slices.Contains(browser.Call(s.engine, api.HostsGet, api.Empty{}).Capabilities, "sandbox") {
		s.t.Log("The terminal is not tried, as this machine has no sandbox.")
		return
	}
	s.show("terminal/" + s.id)
	s.wantOnTerminal("$")
	s.typeLine("cat list.txt; echo $((6*7))")
	s.wantOnTerminal("thread, needles42")
}

func (s *pairedScene) copesWithAHostThatIsAway() {
	s.show("thread/" + s.id)
	s.wantAnswer("Ordered.")
	s.wantPreviewText("42 spools")
	s.host.kill()
	s.WaitText("Your computer is away")
	lookAt(s.t, s.Page, "host-away")
	s.Click("Fork the copy")
	s.confirm()
	s.wantTranscript("List what to buy at "+s.shop, "Listed.", "Draw it")
	s.Click("Threads")
	s.wantTexts(".list-row:has([aria-label='On your computer']) .status", "Away")
	lookAt(s.t, s.Page, "host-list")

	s.show("thread/" + s.id)
	s.WaitText("Your computer is away")
	s.host.serve(strings.TrimPrefix(s.host.url, "http://"))
	s.wantAnswer("Ordered.")
	s.wantPreviewText("42 spools")
}

func (s *pairedScene) messages() []transcript.Message {
	return browser.Call(s.engine, api.MessagesList, api.MessagesParams{Thread: s.id}).Messages
}

func (s *pairedScene) comesBackWhole() {
	there := browser.Literal(s.messages())
	s.Click("Bring back")
	s.WaitText("Its size is")
	s.confirm()
	s.WaitNoText("Runs on your computer")
	if here := browser.Literal(s.messages()); here != there {
		s.t.Errorf("The messages were\n%s\nand are\n%s", there, here)
	}
	s.script(enginetest.Say("Welcome back."))
	s.ask("Go on", "Welcome back.")
	before := []string{"List what to buy at " + s.shop, "Listed."}
	s.wantTranscript(append(before, "Draw it", "Drawn.", "Peek", "Refused.", "Order it", "Ordered.", "Go on", "Welcome back.")...)
	s.wantFile("list.txt", "thread, needles")
	s.wantFile("order.txt", "ordered")
	s.wantFile("downloads/receipt.csv", "paid,12")

	spent := browser.Call(s.engine, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: s.id}}).Total
	var tokens int64
	for _, request := range s.model.Requests() {
		tokens += int64(request.Tokens)
	}
	if cost := float64(2*spent.Input+8*spent.Output) / 1e6; spent.Requests != int64(len(s.model.Requests())) || spent.Input != tokens || math.Abs(spent.Cost-cost) > 1e-9 {
		s.t.Errorf("The model got %d requests of %d tokens, and the ledger has %+v.", len(s.model.Requests()), tokens, spent)
	}

	s.onMessage("Listed.", "Rewind to here")
	s.wantTranscript(before...)
	if left := browser.Call(s.engine, api.FilesList, api.FilesParams{Thread: s.id}).Files; len(left) != 1 || left[0].Path != "list.txt" {
		s.t.Errorf("After the rewind, the files are %+v.", left)
	}
}

func (s *pairedScene) sendsOnlyItsCommands() {
	s.fromMenu("Where commands run")
	s.Click("Run commands on my computer")
	s.WaitFor(`document.querySelector("dialog [aria-checked=true]")`)
	lookAt(s.t, s.Page, "host-commands")
	s.Click("Close")
	s.WaitText("Commands run on your computer")
}

func (s *pairedScene) isRevoked() {
	var listed struct{ Tokens []struct{ ID string } }
	s.host.must(json.Unmarshal([]byte(s.host.run("token", "list", "--json")), &listed))
	s.host.run("token", "revoke", listed.Tokens[0].ID)
	browser.Call(s.engine, api.HostsRefresh, api.Empty{})
	s.show("settings")
	s.lookAtHostSettings("host-revoked", "Revoked")
	s.Click("Disconnect")
	s.confirm()
	s.WaitText("bobbin serve")
}
