package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func pausedReply(text string) enginetest.Reply {
	return enginetest.Reply{Text: []string{text}, Pause: enginetest.NewGate()}
}

func panelTwoPanels(s *panelScene) {
	reply := pausedReply("Half of the answer")
	s.begin(reply, enginetest.Say("Both see this."))
	s.send("Asked in the first panel")
	s.WaitText("Half of the answer")

	other := *s
	other.open("")
	other.wantTexts(".streaming .markdown", "Half of the answer")
	reply.Pause.Open()
	other.wantAnswer("Half of the answer")
	other.Type("Message", "Typed in the second")
	s.wantDraft("Typed in the second")
	other.PressEnter()
	for _, panel := range []*panelScene{&other, s} {
		panel.Activate()
		panel.wantTranscript("Asked in the first panel", "Half of the answer", "Typed in the second", "Both see this.")
		panel.wantDraft("")
	}
}

func panelSteering(s *panelScene) {
	first, second := pausedReply("I will start with the trains.").And("search", "{}"), pausedReply("The night train leaves at")
	s.begin(first, second, enginetest.Say("It leaves at 21:40."))
	s.send("Plan a weekend in Vienna")
	s.WaitText("I will start")
	s.send("Make it Prague")
	s.Click("Take back")
	s.wantDraft("Make it Prague")
	s.send("Go by night train")
	s.wantTexts(".queued .bubble", "Go by night train")
	s.look("queue")
	first.Pause.Open()
	s.WaitText("The night train leaves at")
	if body := string(s.model.Requests()[1].Body); !strings.Contains(body, "Go by night train") || strings.Contains(body, "Prague") {
		s.t.Errorf("The model was sent %s", body)
	}

	s.Click("Stop")
	awaitSignal(s.t, "the request to be cancelled", second.Pause.Cancelled())
	s.WaitText("Unfinished")
	s.look("stopped")
	s.Click("Continue")
	s.wantAnswer("It leaves at 21:40.")
}

func panelFailures(s *panelScene) {
	s.begin(enginetest.Reply{Status: 429, Error: "Rate limit reached.", Header: map[string]string{"Retry-After": "120"}})
	s.send("Summarise my notes")
	s.WaitText("wait 1 of 5")
	s.look("wait")
	s.Click("Stop")
	s.Click("Take back")
	s.wantDraft("Summarise my notes")
	s.wantTranscript()
	s.look("taken-back")

	cut := pausedReply("Your notes say")
	cut.Break = true
	s.script(enginetest.Reply{Status: 401, Error: "Incorrect key."}, cut, enginetest.Say("They are empty."))
	s.PressEnter()
	s.WaitText("The turn failed")
	s.look("failed")
	s.Click("Retry")
	s.WaitText("Your notes say")
	cut.Pause.Open()
	s.WaitText("Interrupted")
	s.look("interrupted")
	s.Click("Continue")
	s.wantAnswer("They are empty.")
	s.look("note")

	s.model.SetScript(func(enginetest.Request) enginetest.Reply { return enginetest.Call("read", `{"path":"notes.txt"}`) })
	s.send("Look again")
	s.WaitText("the same failing")
	s.look("paused")

	s.openSettings()
	s.flip("Resend cut-off model requests", true)
	s.Click("Back")
	s.script(enginetest.Reply{Break: true}, enginetest.Say("Sent again by itself."))
	s.ask("Give up on the file", "Sent again by itself.")
}

func (s *panelScene) flip(name string, on bool) {
	s.t.Helper()
	s.Click(name)
	s.WaitFor(fmt.Sprintf(`document.activeElement.ariaChecked === "%t"`, on))
}

func panelEngineRestart(s *panelScene) {
	s.begin(pausedReply("Before the crash"), enginetest.Say("After the crash."))
	s.send("Keep going")
	s.WaitText("Before the crash")
	s.Type("Message", "Not sent yet")
	s.browser.KillEngine()
	s.WaitText("Interrupted")
	wantRequests(s.t, s.model, 1)
	s.Click("Retry")
	s.wantAnswer("After the crash.")
	s.wantDraft("Not sent yet")

	// While the test holds the engine's lock, no engine can start.
	thread := s.thread()
	s.Close()
	release := s.holdEngine()
	s.open("")
	s.wantDraft("Not sent yet")
	s.WaitText("Starting")
	s.look("starting")
	s.script(enginetest.Say("It arrived."))
	s.Click("Send")
	release()
	s.wantAnswer("It arrived.")
	wantLastText(s.t, s.engine, thread, "It arrived.")
}

// holdEngine ends the engine, and keeps the next from starting until release is called.
func (s *panelScene) holdEngine() (release func()) {
	s.t.Helper()
	stream := s.engine.WaitReady("")
	s.engine.Page.Run(`(async () => {
		const { name } = (await navigator.locks.query()).held.find((lock) => lock.name.startsWith("bobbin:"));
		const held = new Promise((got) => navigator.locks.request(name, () => new Promise((release) => got(globalThis.release = release))));
		await chrome.offscreen.closeDocument();
		await held;
	})()`)
	return func() {
		s.engine.Page.Run(`release(), chrome.runtime.sendMessage({ type: "engine.start" })`)
		s.engine.WaitReady(stream)
	}
}

func panelQuestions(s *panelScene) {
	site := s.servePage(`<title>Basket</title><button onclick="this.after('Ordered')">Place order</button>`)
	s.begin(enginetest.Call("page_open", map[string]string{"url": site}), enginetest.Say("Then I cannot look."))
	s.send("Order what is in my basket at " + site)
	s.WaitText("Turn on and continue")
	s.look("question-switch")
	s.Click("Not now")
	s.wantAnswer("Then I cannot look.")
	s.WaitText("Not allowed")

	s.scriptOnPage(site, stepOn("click", "Place order"), fixedMove(enginetest.Say("The order is placed.")))
	s.send("Try again")
	s.Click("Turn on and continue")
	s.WaitText("click and type")
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{Approval: api.ApprovalAsk})
	s.Click("Turn on and continue")
	s.WaitText("Allow this?")
	s.look("question-approval")
	s.Click("Allow once")
	s.wantAnswer("The order is placed.")
	s.WaitText("Clicked “Place order”")
	s.browser.Attach(site).WaitText("Ordered")
}

func panelUnknownStep(s *panelScene) {
	var orders atomic.Int64
	ordered, answer := make(chan struct{}, 2), make(chan struct{})
	site := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			orders.Add(1)
			ordered <- struct{}{}
			select {
			case <-answer:
			case <-s.t.Context().Done():
			}
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Basket</title><form method="post"><button>Place order</button></form>`)
	}))
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{PageRead: new(true), PageAct: new(true), Approval: api.ApprovalFull})
	s.begin()
	s.scriptOnPage(site, stepOn("click", "Place order"), fixedMove(enginetest.Say("I cannot tell whether it went through.")))
	s.send("Order it")
	awaitSignal(s.t, "the order", ordered)
	s.browser.KillEngine()
	s.WaitText("Outcome unknown")
	s.look("unknown-step")
	close(answer)
	s.Click("Continue")
	s.wantAnswer("I cannot tell")
	if orders.Load() != 1 {
		s.t.Errorf("The shop got %d orders.", orders.Load())
	}
}
