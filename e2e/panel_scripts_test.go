package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// panelSavedScript grants a URL, has a script call it, and then saves, runs and schedules that script.
func panelSavedScript(s *panelScene) {
	const secret = "Bearer tok-0123456789"
	var served atomic.Int64
	prefix := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == secret {
			_, _ = fmt.Fprint(w, 40+served.Add(1))
		}
	})) + "/v1"
	s.begin(
		enginetest.Call("code", pageArgs{"source": fmt.Sprintf("const response = await fetch(%q);\nreturn 'It costs ' + await response.text();", prefix+"/price")}),
		enginetest.Say("That is 41."),
	)
	s.Run(`location.hash = "#/grants"`)
	s.Click("Add grant")
	s.Type("URL", prefix+"/?page=1")
	s.Type("Secret header (optional)", "Authorization")
	s.Type("Secret", secret+" ")
	s.Click("Allow")
	s.wantError("covers every query")
	s.Type("URL", " "+prefix+"/")
	s.look("grant-form")
	s.confirm()
	s.WaitText("Sends a secret in Authorization")
	s.look("grants")

	s.Run(`location.hash = "#/new"`)
	s.ask("Get the price", "That is 41.")
	s.ClickCSS(".step summary")
	s.WaitText("1 call")
	s.look("script-save")
	s.Click("Save script")
	s.Type("Name", "Price of <b>tea</b>")
	s.confirm()
	s.Click("Run now")
	s.WaitText("You ran Price of <b>tea</b>")
	s.WaitText("It costs 42")
	s.look("script-run")

	s.Click("Price of <b>tea</b>")
	s.Click("Schedule")
	s.Type("Time", "teatime")
	s.Click("Save")
	s.wantError("not a time of day")
	s.Type("Time", time.Now().Add(6*time.Hour).Format("3:04 pm"))
	s.look("schedule-form")
	s.confirm()
	s.WaitText("Every day at")
	script := browser.Call(s.engine, api.ScriptsList, api.Empty{}).Scripts[0]
	s.WaitFor(fmt.Sprintf(`chrome.alarms.get("schedule").then((alarm) => alarm?.scheduledTime === %d)`, script.Next))

	browser.Call(s.engine, api.GrantsDelete, api.GrantRef{Prefix: prefix})
	browser.Call(s.engine, api.ScriptsRun, api.ScriptRef{Script: script.ID})
	s.WaitText("No grant allows")
	s.look("saved-script")
	s.Click("Back")
	s.WaitText("Failed")
	s.look("saved-scripts")
	s.ClickCSS("a.script-link")
	s.Click("Script actions")
	s.Click("Delete")
	s.confirm()
	s.WaitText("None yet.")
	s.WaitFor(`chrome.alarms.get("schedule").then((alarm) => !alarm)`)
	if requests := len(s.model.Requests()); requests != 2 || served.Load() != 2 {
		s.t.Errorf("The model had %d requests and the site %d, want 2 each.", requests, served.Load())
	}
}
