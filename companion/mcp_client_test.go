package companion_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"bobbin/internal/mcptest"
	"bobbin/internal/modelserver"
	"bobbin/internal/stdiotest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestMCPClientConformance(t *testing.T) {
	t.Parallel()
	mcptest.ClientConformance(t, stdiotest.Start(t, exec.CommandContext(t.Context(), program, "--dir", t.TempDir(), "api")))
}

func TestABrowsersThreadHasOnlyTheServersThatTheHostShares(t *testing.T) {
	t.Parallel()
	h := serveOn(t, t.TempDir())
	full, browser := h.client(), h.client("--browser")
	model := enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if len(request.Results()) > 0 {
			return enginetest.Say("Done.")
		}
		return enginetest.Call("mcp_all_echo", `{"message":"hi"}`)
	})
	call(full, api.ConnectionsPut, api.Connection{ID: "model", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model)})
	call(full, api.MCPAdd, api.MCPConfig{Config: fmt.Sprintf(`"all": {"command": "node", "args": [%q]}`, mcptest.EverythingScript(t))})
	turn := func(until api.Status) api.Thread {
		heard := browser.listen("")
		ref := api.ThreadRef{Thread: call(browser, api.ThreadsCreate, api.CreateParams{Connection: "model", Model: enginetest.ModelName}).ID}
		call(browser, api.TurnSend, api.SendParams{Thread: ref.Thread, Text: "Echo."})
		heard.await(func(event api.Event) bool {
			return event.Message != nil && event.Message.Text() == "Done." || event.Status == api.StatusWaiting
		})
		thread := call(browser, api.ThreadsGet, ref)
		if thread.Status != until {
			t.Fatalf("the thread is %s, want %s", thread.Status, until)
		}
		return thread
	}
	turn(api.StatusIdle)
	if requests := model.Requests(); strings.Contains(string(requests[0].Body), "mcp_all") || !strings.Contains(requests[1].Last().Text, "no MCP tool") {
		t.Errorf("a browser's thread has the host's server: %s", requests[1].Body)
	}
	call(full, api.MCPUpdate, api.MCPChange{Server: "all", Paired: new(true)})
	thread := turn(api.StatusWaiting)
	answer := fmt.Sprintf(`{"thread":%q,"question":%q,"allow":true`, thread.ID, thread.Question.ID)
	browser.want(http.StatusBadRequest, http.MethodPost, "/v1/turn.answer", answer+`,"always":true}`)
	browser.want(http.StatusOK, http.MethodPost, "/v1/turn.answer", answer+"}")

	// Any other command that opens the folder lets that browser's threads go on too.
	call(full, api.MCPUpdate, api.MCPChange{Server: "all", Paired: new(false), Use: api.MCPUseTrust})
	ref := api.ThreadRef{Thread: call(browser, api.ThreadsCreate, api.CreateParams{Connection: "model", Model: enginetest.ModelName}).ID}
	h.kill()
	alone := stdiotest.Start(t, exec.CommandContext(t.Context(), program, "--dir", h.dir, "api"))
	must(api.TurnSend.Call(t.Context(), alone, api.SendParams{Thread: ref.Thread, Text: "Echo alone."}))
	soon(t, "the turn's end", func() bool { return must(api.ThreadsGet.Call(t.Context(), alone, ref)).Status == api.StatusIdle })
	for _, request := range model.Requests() {
		if body := string(request.Body); strings.Contains(body, "Echo alone.") && len(request.Results()) > 0 {
			wantParts(t, request.Last().Text, "no MCP tool")
			return
		}
	}
	t.Error("the model got no result")
}
