package e2e

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/mcptest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestMCPClientConformance(t *testing.T) {
	t.Parallel()
	mcptest.ClientConformance(t, browser.Launch(t).Connect())
}

// panelMCPServers pastes a configuration with the reference server in it, chooses its tools, and has a thread call them.
func panelMCPServers(s *panelScene) {
	everything := mcptest.Everything(s.t)
	s.t.Cleanup(func() {
		for _, server := range browser.Call(s.engine, api.MCPList, api.Empty{}).Servers {
			browser.Call(s.engine, api.MCPRemove, api.MCPRef{Server: server.Name})
		}
	})
	sum := func(a int) enginetest.Reply {
		return enginetest.Call("mcp_everything_get_sum", pageArgs{"a": a, "b": 2})
	}
	s.begin(enginetest.Call("mcp_everything_echo", pageArgs{"message": "<b>hi</b>"}), sum(1), sum(40), enginetest.Say("It is 42."), sum(5), enginetest.Say("Locked."))
	s.Run(`location.hash = "#/servers"`)
	s.Click("Add servers")
	s.look("mcp-add")
	s.Type("JSON or URL", `{"files": {"command": "npx"}}`)
	s.Click("Add")
	s.wantError("a browser cannot start")
	s.Type("JSON or URL", fmt.Sprintf(`{"mcpServers": {"everything": {"url": %q}, "<i>tickets</i>": {"url": %q}, "files": {"command": "npx"}}}`, everything, mcptest.Guarded(s.t, everything)))
	s.confirm()
	s.WaitText("Connected")
	s.WaitText("needs a sign-in")
	s.look("mcp-servers")
	s.Click("Sign in")
	s.WaitFor(`document.querySelectorAll(".mcp-tools").length === 2`)
	s.Click("Actions for <i>tickets</i>")
	s.Click("Remove")
	s.confirm()
	s.WaitFor(`document.querySelectorAll(".mcp-server").length === 1`)
	s.ClickCSS(".mcp-tools summary")
	s.Choose("echo", "Trust")
	s.WaitText("1 trusted")
	s.Choose("get-env", "Off")
	s.WaitFor(`document.querySelector('select[aria-label="get-env"]').value === "off"`)
	s.look("mcp-tools")

	s.Run(`location.hash = "#/new"`)
	s.send("Add them up")
	s.WaitText(`Call "get-sum" on the MCP server "everything"?`)
	s.look("mcp-approval")
	s.Click("Always allow this tool")
	s.wantAnswer("It is 42.")
	request := s.lastRequest()
	if body := string(request.Body); !strings.Contains(request.Last().Text, "The sum of 40 and 2 is 42") || !strings.Contains(body, "Echo: ") || strings.Contains(body, "get_env") {
		s.t.Errorf("The model was sent %s", body)
	}

	browser.Call(s.engine, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: "correct horse battery"})
	browser.Call(s.engine, api.VaultLock, api.Empty{})
	s.ask("Again", "Locked.")
	if told := s.lastRequest().Last().Text; !strings.Contains(told, "until the vault is unlocked") {
		s.t.Errorf("With the vault locked, the model was told %q", told)
	}
	s.Run(`location.hash = "#/servers"`)
	s.Click("Try again")
	s.Type("Passphrase", "correct horse battery")
	s.confirm()
	s.WaitText("Connected")
}

func (a *webApp) sharesAnMCPServer() {
	place := browser.Eval[string](a.page, "location.hash")
	a.page.Run(`location.hash = "#/servers"`)
	a.page.Click("Add servers")
	a.page.Type("JSON or URL", fmt.Sprintf(`"tickets": {"url": %q}`, mcptest.Guarded(a.t, "")))
	a.page.Click("Add")
	a.page.WaitText("bobbin servers login")
	a.page.Click("Paired browsers may use it")
	a.page.WaitFor(`document.querySelectorAll(".mcp-server [aria-checked=true]").length === 2`)
	lookAt(a.t, a.page, "web-mcp-servers")
	a.page.Run(`location.hash = ` + browser.Literal(place))
}
