package e2e

import (
	"bytes"
	"context"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// agentScene is the official SDK's client on `bobbin mcp`, and the user at the panel.
type agentScene struct {
	*panelScene
	host    *companion
	site    *pageSite
	session *mcp.ClientSession
	// form is the outline of the page that the agent has open.
	form pageResult
}

func TestAnotherAgentUsesTheBrowser(t *testing.T) {
	t.Parallel()
	host := serveCompanion(t)
	b := browser.Launch(t, withMouse)
	s := &agentScene{panelScene: newPanelScene(t, b, b.Connect()), host: host, site: newPageSite(t)}
	s.begin()
	browser.Call(s.engine, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: host.url}, Token: host.run("token", "new", "test", "--browser")})
	s.startAgent()

	s.isLetIn()
	s.fillsInAForm()
	s.seesThePage()
	s.takesBackAQuestion()
	s.handsOverATask()
	s.losesTheBrowserInAClick()
	s.leavesInMidCall()
}

func (s *agentScene) startAgent() {
	client := mcp.NewClient(&mcp.Implementation{Name: "coder", Title: "Coding <b>agent"}, nil)
	session, err := client.Connect(s.t.Context(), &mcp.CommandTransport{Command: s.host.command("mcp")}, nil)
	s.host.must(err)
	s.t.Cleanup(func() { _ = session.Close() })
	s.session = session
}

// start makes a call, and returns the wait for its result.
func (s *agentScene) start(ctx context.Context, tool string, arguments pageArgs) func() pageResult {
	var result *mcp.CallToolResult
	var err error
	ended, session := make(chan struct{}), s.session
	go func() {
		defer close(ended)
		result, err = session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	}()
	return func() pageResult {
		s.t.Helper()
		awaitSignal(s.t, "the result of "+tool, ended)
		s.host.must(err)
		text := result.Content[0].(*mcp.TextContent).Text
		s.t.Logf("%s: %.600s", tool, text)
		if result.IsError != outcomePrefix.MatchString(text) {
			s.t.Errorf("Its isError is %t.", result.IsError)
		}
		return pageResult{s.t, text}
	}
}

// call has the user press each button in turn.
func (s *agentScene) call(tool string, arguments pageArgs, buttons ...string) pageResult {
	s.t.Helper()
	result := s.start(s.t.Context(), tool, arguments)
	for _, button := range buttons {
		s.Click(button)
	}
	return result()
}

func (s *agentScene) wantReports(want ...string) {
	s.t.Helper()
	(&pageAgent{t: s.t, site: s.site}).wantReports(want...)
}

func (s *agentScene) isLetIn() {
	s.call("page_tabs", pageArgs{"do": "list"}).fails("Nothing was done", "Let other agents in")
	s.Run(`location.hash = "#/settings"`)
	s.Click("Let other agents in")
	s.WaitText("bobbin mcp")
	s.Run(`document.querySelector(".host-command").scrollIntoView({ block: "center" })`)
	lookAt(s.t, s.Page, "agent-switch")
	s.Run(`location.hash = "#/threads"`)
}

func (s *agentScene) fillsInAForm() {
	url := s.site.page("/form", `<form onsubmit="event.preventDefault(); report([...new FormData(this).values()].join())">
		<label>Name <input name="name"></label> <label>Size <select name="size"><option>Small<option>Large</select></label>
		<label><input type="checkbox" name="gift"> Gift</label> <label>Note <input type="file" onchange="this.files[0].text().then(report)"></label>
		<button>Send</button></form>
		<button onclick="for (const path of ['/report', '/stall']) { const r = new XMLHttpRequest(); r.open('POST', path, false); r.send('paid') }">Pay</button>`)
	opened := s.start(s.t.Context(), "page_open", pageArgs{"url": url})
	s.Click("Pages for Coding <b>agent")
	s.Click("Turn on and continue")
	s.Click("Allow once")
	s.form = opened().ok()

	s.call("write", pageArgs{"path": "note.txt", "content": "Ring twice"}).ok()
	sent := s.start(s.t.Context(), "page_act", pageSteps(
		typeInto(s.form.ref("Name"), "Zoë"), choose(s.form.ref("Size"), "Large"), step("check", s.form.ref("Gift"), "checked", true), clickOn(s.form.ref("Send"))))
	s.Click("Turn on and continue")
	s.WaitText("Name: Zoë")
	lookAt(s.t, s.Page, "agent-question")
	s.wantReports()
	s.Click("Allow once")
	sent().ok("All 4 steps were done")
	s.wantReports("Zoë,Large,on")

	s.call("page_act", pageSteps(clickOn(s.form.ref("Send"))), "Don’t allow").is("denied:")
	s.call("page_act", pageSteps(step("upload", s.form.ref("Note"), "paths", []string{"note.txt"})), "Allow once").ok()
	s.wantReports("Zoë,Large,on", "Ring twice")
	s.call("page_open", pageArgs{"url": s.host.url}).is("denied:", "own host")
	s.call("page_open", pageArgs{"url": s.browser.URL("panel.html")}).fails("not a web address")
}

func (s *agentScene) seesThePage() {
	result, err := s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: "page_screenshot"})
	s.host.must(err)
	shot, isImage := result.Content[len(result.Content)-1].(*mcp.ImageContent)
	if !isImage {
		s.t.Fatalf("The screenshot is %s.", browser.Literal(result))
	}
	picture, format, err := image.Decode(bytes.NewReader(shot.Data))
	if s.host.must(err); shot.MIMEType != "image/"+format || picture.Bounds().Dx() < 300 {
		s.t.Errorf("The screenshot is a %s of %v, sent as %s.", format, picture.Bounds(), shot.MIMEType)
	}
	s.WaitFor(`document.querySelector("img[alt=Screenshot]")?.naturalWidth > 0`)
	lookAt(s.t, s.Page, "agent-calls")
}

func (s *agentScene) askToSend(ctx context.Context) {
	s.start(ctx, "page_act", pageSteps(clickOn(s.form.ref("Send"))))
	s.WaitText("Allow once")
}

func (s *agentScene) takesBackAQuestion() {
	ctx, cancel := context.WithCancel(s.t.Context())
	s.askToSend(ctx)
	cancel()
	s.wantStoppedByAgent()
	s.call("page_act", pageSteps(clickOn(s.form.ref("Send"))), "Stop this call").is("stopped:", "The user")
}

func (s *agentScene) wantStoppedByAgent() {
	s.t.Helper()
	s.WaitNoText("Allow once")
	messages := browser.Call(s.engine, api.MessagesList, api.MessagesParams{Thread: s.thread()}).Messages
	s.wantParts(messages[len(messages)-1].Blocks[0].Text, "The other agent stopped")
}

func (s *agentScene) handsOverATask() {
	calls := s.thread()
	s.script(writeReply("sizes.csv", "Small,Large"), enginetest.Say("There are two sizes."))
	task := strings.Fields(s.call("task_start", pageArgs{"prompt": "List the sizes"}).ok().text)[1]
	s.call("task_wait", pageArgs{"task": task}).ok("There are two sizes.", "sizes.csv")
	s.call("task_read", pageArgs{"task": task, "path": "sizes.csv"}).ok("Small,Large")
	s.Run(`location.hash = "#/thread/` + task + `"`)
	s.wantAnswer("There are two sizes.")
	s.WaitText("From Coding <b>agent")
	s.WaitText("can read the replies")
	lookAt(s.t, s.Page, "agent-task")
	s.Run(`location.hash = "#/thread/` + calls + `"`)
}

func (s *agentScene) losesTheBrowserInAClick() {
	calls := s.thread()
	reached, release := s.site.hold("/stall")
	defer release()
	paid := s.start(s.t.Context(), "page_act", pageSteps(clickOn(s.form.ref("Pay"))))
	s.Click("Allow once")
	awaitSignal(s.t, "the click", reached)
	s.browser.Kill()
	s.browser.Start()
	s.engine = s.browser.Connect()
	paid().is("unknown:", "not repeated")
	s.open("#/thread/" + calls)
	s.call("page_tabs", pageArgs{"do": "list"}).ok()
	s.wantReports("Zoë,Large,on", "Ring twice", "paid")
}

func (s *agentScene) leavesInMidCall() {
	// The SDK's own Close would wait for the call.
	command := s.host.command("mcp")
	connection, err := (&mcp.CommandTransport{Command: command}).Connect(s.t.Context())
	s.host.must(err)
	s.session, err = mcp.NewClient(&mcp.Implementation{Name: "Leaver"}, nil).Connect(s.t.Context(), connected{connection}, nil)
	s.host.must(err)
	s.Run(`location.hash = "#/threads"`)
	s.start(s.t.Context(), "page_open", pageArgs{"url": s.site.url + "/form"})
	s.Click("Pages for Leaver")
	s.WaitText("Allow once")
	_ = connection.Close()
	s.wantStoppedByAgent()

	s.Click("Turn off agents")
	s.WaitText("made these calls")
	lookAt(s.t, s.Page, "agent-off")
	s.Click("Go on in a fork")
	s.wantDraft("")
	if threads := browser.Call(s.engine, api.ThreadsList, api.Empty{}).Threads; slices.ContainsFunc(threads, func(thread api.ThreadSummary) bool {
		return thread.Status == api.StatusWaiting || thread.Status == api.StatusInterrupted
	}) {
		s.t.Errorf("Something is left for the user to answer: %+v", threads)
	}
}

type connected struct{ mcp.Connection }

func (c connected) Connect(context.Context) (mcp.Connection, error) { return c.Connection, nil }
