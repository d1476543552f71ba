package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func panelHistory(s *panelScene) {
	s.begin(writeReply("menu.md", "soup"), enginetest.Say("Soup it is."), writeReply("menu.md", "stew"), enginetest.Say("Stew it is."),
		writeReply("menu.md", "salad"), enginetest.Say("Salad it is."))
	s.ask("Plan a dinner", "Soup it is.")
	s.ask("Something heavier", "Stew it is.")
	original := s.thread()

	s.onMessage("Soup it is.", "Rewind to here")
	s.wantTranscript("Plan a dinner", "Soup it is.")
	s.WaitText("Nothing outside this thread was undone")
	s.wantFile("menu.md", "soup")
	s.look("rewound")
	s.Click("Undo")
	s.wantTranscript("Plan a dinner", "Soup it is.", "Something heavier", "Stew it is.")
	s.wantFile("menu.md", "stew")
	s.WaitNoText("Rewound")

	s.onMessage("Something heavier", "Edit and resend")
	s.Type("Edited message", "Something lighter")
	s.look("edit")
	s.PressEnter()
	s.wantTranscript("Plan a dinner", "Soup it is.", "Something lighter", "Salad it is.")
	s.wantAnswer("Salad it is.")
	s.wantFile("menu.md", "salad")
	s.wantDraft("")

	s.fromMenu("Earlier lines")
	s.WaitFor(`document.querySelector("dialog li")?.innerText.includes("Stew it is.")`)
	s.look("lines")
	s.ClickCSS("dialog li button")
	s.wantTranscript("Plan a dinner", "Soup it is.", "Something heavier", "Stew it is.")

	s.onMessage("Soup it is.", "Fork from here")
	s.WaitText("Forked")
	s.wantTranscript("Plan a dinner", "Soup it is.")
	s.wantFile("menu.md", "soup")
	s.look("forked")
	if s.thread() == original {
		s.t.Error("The panel stayed in the original thread.")
	}
	wantLastText(s.t, s.engine, original, "Stew it is.")
}

func panelSummary(s *panelScene) {
	s.begin()
	var summarised atomic.Bool
	summary := enginetest.Reply{Text: []string{"The minutes were read **several** times."}, Hold: enginetest.NewGate()}
	s.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		if len(request.Tools) == 0 {
			summarised.Store(true)
			return summary
		}
		if summarised.Load() {
			return enginetest.Say("Nothing was decided.")
		}
		return enginetest.Call("read", `{"path":"minutes.txt"}`)
	})
	thread := s.seed("The minutes", 8192)
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: "minutes.txt", Data: new([]byte(strings.Repeat("The committee met, and agreed to meet again.\n", 100)))})
	s.open("#/thread/" + thread)
	s.send("What was decided?")
	s.WaitText("Summarising")
	summary.Hold.Open()
	s.wantAnswer("Nothing was decided.")
	s.wantTexts(".divider .markdown")
	s.Click("Earlier messages were summarised")
	s.wantTexts(".divider .markdown", "The minutes were read several times.")
	s.look("summary")
}

// seed makes an empty thread behind the panel's back.
func (s *panelScene) seed(title string, window int64) string {
	s.t.Helper()
	return browser.Call(s.engine, api.ThreadsCreate, api.CreateParams{Connection: s.connection.ID, Model: enginetest.ModelName, Title: title, ContextTokens: window}).ID
}

// The panel stays quick because what it holds and draws does not grow with the thread.
func panelLongThread(s *panelScene) {
	const rounds, calls, mostDrawn = 8, 99, 300
	s.begin()
	var round atomic.Int64
	s.model.SetScript(func(enginetest.Request) enginetest.Reply {
		number := round.Add(1)
		if number > rounds {
			return enginetest.Say("All counted.")
		}
		reply := enginetest.Say(fmt.Sprintf("Shelf%02d is next.", number))
		for range calls {
			reply = reply.And("search", "{}")
		}
		return reply
	})
	thread := s.seed("Stocktaking", 10_000_000)
	s.Close()
	browser.Call(s.engine, api.TurnSend, api.SendParams{Thread: thread, Text: "Count the marmalade"})
	for number := range int64(rounds) {
		browser.Eventually(s.t, "the next round", func() error {
			if round.Load() <= number {
				return fmt.Errorf("it is in round %d", round.Load())
			}
			return nil
		})
	}
	s.open("#/thread/" + thread)
	s.wantAnswer("All counted.")
	wantFew := func() {
		s.t.Helper()
		if drawn := browser.Eval[int](s.Page, `document.querySelectorAll(".step").length`); drawn == 0 || drawn > mostDrawn {
			s.t.Errorf("%d steps are drawn.", drawn)
		}
	}
	wantFew()

	s.Click("Threads")
	s.Type("Search all threads", "shelf02")
	s.ClickCSS(".list-row a:has(mark)")
	s.WaitFor(`document.querySelector(".found")?.innerText.includes("Shelf02")`)
	s.WaitNoText("No result")
	wantFew()
	s.WaitNoText("Shelf05")
	s.Click("Show newer messages")
	s.Click("Show newer messages")
	s.WaitText("Shelf05")
	wantFew()
	s.WaitNoText("Shelf02")
	s.Click("Show older messages")
	s.WaitText("Shelf02")
	s.Click("Jump to the end")
	s.wantAnswer("All counted.")
	wantFew()
}
