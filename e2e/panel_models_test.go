package e2e

import (
	"fmt"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func panelModels(s *panelScene) {
	s.model.Models = []string{enginetest.ModelName, "talker"}
	for number := range 120 {
		s.model.Models = append(s.model.Models, fmt.Sprintf("atlas-%03d", number))
	}
	s.model.Traits = map[string]api.Traits{
		enginetest.ModelName: {ContextTokens: 200_000, Has: []transcript.Feature{transcript.FeatureReasoning}, Price: &api.Price{Rates: api.Rates{Input: 3, Output: 15}}},
		"talker":             {ContextTokens: 8192, Lacks: []transcript.Feature{transcript.FeatureTools, transcript.FeatureVision}},
	}
	s.begin(writeReply("plan.md", "Go north."), enginetest.Say("Planned."), enginetest.Say("I can only talk."))
	s.Click("Model: scripted")
	s.wantPicked(enginetest.ModelName)
	s.Click("High")
	s.look("model-dialog")
	s.lookInTab("model-dialog")
	s.Click("Show more (72)")
	s.Click("Show more (22)")
	s.WaitFor(`document.querySelectorAll(".options strong").length === 122`)
	s.Type("Search models", "119 ATLAS")
	s.wantTexts(".options strong", "atlas-119")
	s.confirm()
	s.ask("Plan a trip", "Planned.")
	if effort := s.lastRequest().Effort; effort != "high" {
		s.t.Errorf("The effort is %q.", effort)
	}

	s.Click("Model: scripted · high")
	s.wantPicked(enginetest.ModelName)
	s.Click("Default")
	s.Click("Adjust")
	s.Type("Context size", "32k")
	s.Type("Input", "$0,50")
	s.Click("Save")
	s.wantError("both the input and the output")
	s.look("model-override")
	s.Type("Output", "2")
	s.confirm()
	s.wantTexts(".facts .hint", "32k tokens of context", "$0.50 in, $2 out per 1M tokens")
	s.confirm()
	if thread := browser.Call(s.engine, api.ThreadsGet, api.ThreadRef{Thread: s.thread()}); thread.ContextTokens != 32_000 || thread.Effort != "" {
		s.t.Errorf("The thread has %d tokens and the effort %q.", thread.ContextTokens, thread.Effort)
	}

	s.Click("Model: scripted")
	s.Type("Search models", "talk")
	s.Click("8k context · No tools")
	s.WaitText("cannot see images")
	s.look("model-lacks")
	s.confirm()
	s.WaitText("cannot use tools")
	s.ask("And then?", "I can only talk.")
	s.look("thread-lacks")

	other := enginetest.NewModel(enginetest.Sequence(enginetest.Say("North, as planned.")))
	browser.Call(s.engine, api.ConnectionsPut, api.Connection{ID: "other", Name: "Other", Kind: api.KindAnthropic, BaseURL: modelserver.Serve(s.t, other)})
	s.Click("Model: talker")
	s.Choose("Connection", "Other")
	s.wantPicked(enginetest.ModelName)
	s.confirm()
	s.WaitNoText("cannot use tools")
	s.ask("Which way?", "North, as planned.")
	if body := string(other.Requests()[0].Body); !strings.Contains(body, "Go north.") {
		s.t.Errorf("The other provider was sent %s", body)
	}
}

func panelInstructions(s *panelScene) {
	s.begin()
	s.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		return enginetest.Say(fmt.Sprintf("metric: %t, editor: %t", strings.Contains(request.System, "metric units"), strings.Contains(request.System, "strict editor")))
	})
	s.openSettings()
	s.Click("Instructions")
	s.look("instructions-empty")
	s.Click("Edit standing instructions")
	s.Type("Instructions", "I live in Lisbon. Use metric units.")
	s.confirm()
	s.Click("Add prompt")
	s.Type("Prompt", "You are a strict editor.\nCut every needless word.")
	s.Click("Save")
	s.wantError("name")
	s.Type("Name", "Editor")
	s.look("instructions-prompt")
	s.confirm()
	s.WaitText("needless word")
	s.look("instructions")
	s.Click("Back")
	s.Click("Back")

	s.Choose("Saved prompt", "Editor")
	s.look("new-thread-prompt")
	s.ask("Check my letter", "metric: true, editor: true")
	s.fromMenu("Saved prompt")
	s.Choose("Saved prompt", "None")
	s.confirm()
	s.ask("And again", "metric: true, editor: false")

	s.openSettings()
	s.Click("Instructions")
	s.Click("Delete Editor")
	s.confirm()
	s.WaitNoText("needless word")
}
