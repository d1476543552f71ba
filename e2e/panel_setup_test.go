package e2e

import (
	"net/http"
	"net/http/httptest"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func sayOK(enginetest.Request) enginetest.Reply { return enginetest.Say("OK") }

func (s *panelScene) wantKeys(want int) {
	s.t.Helper()
	if keys := browser.Call(s.engine, api.KeysList, api.Empty{}).Keys; len(keys) != want {
		s.t.Errorf("The saved keys are %v, want %d.", keys, want)
	}
}

// serve starts a server for the scene, and returns its URL.
func (s *panelScene) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

// serveNothing is a server that hangs up on every request.
func (s *panelScene) serveNothing() string {
	return s.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
}

func (s *panelScene) onConnection(item string) {
	s.t.Helper()
	s.ClickCSS(`main [aria-label^="Actions for"]`)
	s.Click(item)
}

func panelSetup(s *panelScene) {
	s.model.Key, s.model.Models = "sk-right", []string{"atlas-large", "atlas-mini", "a-model-with-a-very-long-name/that-goes-on-and-on:70b-instruct-q4"}
	s.model.SetScript(sayOK)
	root := modelserver.Serve(s.t, s.model)

	s.open("")
	s.WaitText("Connect a model")
	s.look("setup-first-run")
	s.lookInTab("first-run")
	s.Click("Custom URL")
	for _, wrong := range []struct{ url, key, says string }{
		{"", "", "The URL is empty"},
		{s.serveNothing(), "sk-right", "running"},
		{root + "/elsewhere/v1", "sk-right", "404"},
		{root, "sk-wrong", "API key"},
	} {
		if wrong.url != "" {
			s.Type("Server URL", wrong.url)
			s.Type("API key", wrong.key)
		}
		s.Click("Connect")
		s.wantError(wrong.says)
	}
	s.look("setup-wrong-key")
	s.wantKeys(0)

	s.Type("Server URL", " "+root+"/v1/chat/completions/ ")
	s.Type("API key", " sk-right ")
	s.Click("Connect")
	s.WaitText("atlas-mini")
	s.Type("Search models", "atlas-huge")
	s.Click("Use this name as typed")
	s.Click("Test and use")
	s.wantError("does not have the model")

	// The connection is saved, so a panel that opens now goes on from here.
	s.Close()
	s.open("")
	s.Click("atlas-large")
	s.wantPicked("atlas-large")
	s.look("setup-models")
	s.Click("Test and use")
	s.WaitText("What shall we do?")
	s.look("new-thread")
	s.lookInTab("new-thread")
	s.ask("Are you there?", "OK")

	s.openSettings()
	s.onConnection("Test")
	s.WaitText("It works")
	s.look("settings")
	s.lookInTab("settings")
	s.onConnection("Edit")
	s.WaitText("A key is saved")
	s.Type("Name", "Atlas")
	s.Type("API key", "sk-wrong")
	s.Click("Test and save")
	s.wantError("API key")
	s.look("settings-edit-connection")
	s.Click("Close")
	s.onConnection("Edit")
	s.Type("Name", "Atlas")
	s.Type("Server URL", root+"/elsewhere/v1")
	s.Click("Test and save")
	s.wantError("404")
	s.Type("Server URL", root)
	s.confirm()
	s.WaitFor(`document.querySelector('[aria-label="Actions for Atlas"]')`)
	s.onConnection("Remove")
	s.confirm()
	s.WaitText("No connections yet")
	s.wantKeys(0)
}

// Every preset is offered, and one of each hosted format is followed to a reply.
func panelPresets(s *panelScene) {
	s.model.Key = "sk-preset"
	s.model.SetScript(sayOK)
	root := modelserver.Serve(s.t, s.model)
	s.open("#/settings")
	for _, preset := range api.Presets()[:3] {
		s.Click("Add connection")
		for _, offered := range api.Presets() {
			s.WaitText(offered.Name)
		}
		s.Click(preset.Name)
		s.wantTexts(".step-head h2", preset.Name)
		s.Click("Use another address")
		s.WaitFor(`document.querySelector("details input")?.value === ` + browser.Literal(preset.BaseURL))
		s.Type("Server URL", root)
		s.Click("Connect")
		s.wantError("Paste your " + preset.Name + " API key")
		s.Type("API key", s.model.Key)
		if preset.Kind == api.KindAnthropic {
			s.look("setup-preset")
		}
		s.Click("Connect")
		s.wantPicked(enginetest.ModelName)
		s.confirm()
		if got := s.lastRequest(); got.Kind != preset.Kind || got.Refused != "" {
			s.t.Errorf("%s was tested as %s: %s", preset.Name, got.Kind, got.Refused)
		}
	}
	s.wantKeys(3)
}
