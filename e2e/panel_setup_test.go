package e2e

import (
	"net/http"
	"net/http/httptest"

	"github.com/chromedp/chromedp/kb"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func panelSetup(s *panelScene) {
	s.model.Key, s.model.Models = "sk-right", []string{"atlas-large", "atlas-mini", "a-model-with-a-very-long-name/that-goes-on-and-on:70b-instruct-q4"}
	s.model.SetScript(func(enginetest.Request) enginetest.Reply { return enginetest.Say("OK") })
	root := modelserver.Serve(s.t, s.model)
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()

	s.open("")
	s.WaitText("Connect a model")
	s.look("setup-first-run")
	s.lookInTab("first-run")
	s.Click("OpenAI-compatible")
	s.Choose("Service", "Custom")
	s.Type("Model", "atlas-mini")
	for _, wrong := range []struct{ name, url, key, says string }{
		{"down", down.URL + "/v1", "sk-right", "running"},
		{"url", root + "/elsewhere/v1", "sk-right", "404"},
		{"key", root + "/v1", "sk-wrong", "API key"},
	} {
		s.Type("Server URL", wrong.url)
		s.Type("API key", wrong.key)
		s.Click("Test and continue")
		s.WaitFor(`document.querySelector(".error-note")?.innerText.includes(` + browser.Literal(wrong.says) + `)`)
		s.look("setup-wrong-" + wrong.name)
	}
	if saved := browser.Call(s.engine, api.KeysList, api.Empty{}).Keys; len(saved) > 0 {
		s.t.Errorf("The failed tests left the keys %v.", saved)
	}

	s.Type("Server URL", " "+root+"/v1/ ")
	s.Type("API key", " sk-right ")
	s.Click("List models")
	s.Click("atlas-large")
	s.look("setup-models")
	s.Click("Test and continue")
	s.WaitText("What shall we do?")
	s.look("new-thread")
	s.lookInTab("new-thread")

	s.Click("Model: atlas-large")
	s.Click("List models")
	s.Click("atlas-mini")
	s.Type("Context size", "32k")
	s.look("model-dialog")
	s.confirm()
	s.ask("Are you there?", "OK")
	if thread := browser.Call(s.engine, api.ThreadsGet, api.ThreadRef{Thread: s.thread()}); thread.Model != "atlas-mini" || thread.ContextTokens != 32_000 {
		s.t.Errorf("The thread has the model %s with %d tokens.", thread.Model, thread.ContextTokens)
	}

	s.Click("Threads")
	s.Click("Settings")
	s.ClickCSS(`[aria-label^="Actions for"]`)
	s.Click("Test")
	s.WaitText("It works")
	s.look("settings")
	s.lookInTab("settings")
	s.ClickCSS(`[aria-label^="Actions for"]`)
	s.Click("Edit")
	s.WaitText("A key is saved")
	s.look("settings-edit-connection")
	s.Press(kb.Escape)
	s.ClickCSS(`[aria-label^="Actions for"]`)
	s.Click("Remove")
	s.confirm()
	s.WaitText("No connections yet")
	if saved := browser.Call(s.engine, api.KeysList, api.Empty{}).Keys; len(saved) > 0 {
		s.t.Errorf("Removing the connection left the keys %v.", saved)
	}
}
