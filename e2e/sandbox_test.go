package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// devServer listens on the port 8000, with the Perl that every Debian has.
const devServer = `perl -MIO::Socket::INET -e '$|=1; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 5) or die; print "Listening\n";
	while ($c = $s->accept) { while (<$c>) { last if /^\r$/ } print $c "HTTP/1.0 200 OK\r\n\r\n", ` + "`cat page.txt`" + `; close $c }'`

func TestCommandsOnAHost(t *testing.T) {
	t.Parallel()
	host := serveCompanion(t)
	if state := host.run("sandbox"); strings.Contains(state, "no sandbox") {
		t.Skip(state)
	}
	b := browser.Launch(t, withMouse)
	s := newPanelScene(t, b, b.Connect())
	browser.Call(s.engine, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: host.url}, Token: host.run("token", "new", "test", "--runner")})

	s.begin(enginetest.Say("Ready."))
	s.ask("Serve my page.", "Ready.")
	thread := s.thread()
	browser.Call(s.engine, api.ThreadsUpdate, api.UpdateParams{Thread: thread, Commands: api.CommandsOnHost})
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: "page.txt", Data: new([]byte("Served from the sandbox"))})
	s.opensAPort(thread)
	s.outrunsTheBrowsersConnections(thread)

	s.fromMenu("Terminal")
	s.wantOnTerminal("/workspace $")
	s.typeLine("echo $((6*7)) >typed; echo $HOSTNAME$((1+1))")
	s.wantOnTerminal("bobbin2\n/workspace $")
	s.wantFile("typed", "42\n")
	s.WaitText("In your computer’s sandbox.")
	s.look("terminal-on-host")

	grantsInTheWebApp(s, host)
}

func (s *panelScene) opensAPort(thread string) {
	s.script(enginetest.Call("bash", map[string]any{"command": devServer, "background": true}), enginetest.Say("It is up."))
	s.ask("Start it.", "It is up.")
	job := browser.Call(s.engine, api.JobsList, api.ThreadRef{Thread: thread}).Jobs[0]
	s.ClickCSS(".job summary")
	s.wantTexts(".job .live-output", "Listening")
	s.ClickCSS(".job summary")
	s.Click(fmt.Sprint("Open a port of job ", job.ID))
	s.Type("Port", " http://localhost:8000/ ")
	s.look("port-form")
	s.Click("Open")
	s.WaitText("Port 8000")
	s.look("port-open")
	// The tests' browser reaches no loopback address but the usual one.
	if page, err := fetchText(s.t.Context(), browser.Eval[string](s.Page, `document.querySelector(".job-port a").href`)); page != "Served from the sandbox" {
		s.t.Errorf("the link gives %q, %v", page, err)
	}
	s.Click(fmt.Sprint("Close the port of job ", job.ID))
	s.WaitNoText("Port 8000")
}

func fetchText(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// A browser has six connections to a host, so a poll for each job would leave none for the last command.
func (s *panelScene) outrunsTheBrowsersConnections(thread string) {
	var reply enginetest.Reply
	for range 7 {
		reply = reply.And("bash", map[string]any{"command": "echo >>/tmp/up; sleep 600", "background": true})
	}
	s.script(reply.And("bash", map[string]any{"command": "until [ $(cat /tmp/up | wc -l) = 7 ]; do sleep 0.05; done 2>/dev/null; wc -l </tmp/up >count"}), enginetest.Say("All run."))
	s.ask("Start seven more.", "All run.")
	s.wantFile("count", "7\n")
	for _, job := range browser.Call(s.engine, api.JobsList, api.ThreadRef{Thread: thread}).Jobs {
		if got := browser.Call(s.engine, api.JobsStop, api.JobRef{Thread: thread, Job: job.ID}).Status; got != api.JobStopped {
			s.t.Errorf("job %d is %s", job.ID, got)
		}
	}
}

func grantsInTheWebApp(s *panelScene, host *companion) {
	tools := s.t.TempDir()
	s.Page = s.browser.Open(host.url)
	s.narrow()
	s.Type("Pairing code", host.run("pair"))
	s.Click("Sign in")
	s.WaitNoText("Sign in to Bobbin")
	s.Run(`location.hash = "/settings"`)
	s.Click("Grant a folder")
	s.Type("Folder on the host", host.dir)
	s.Click("Grant")
	s.WaitText("threads and keys are there")
	s.Type("Folder on the host", tools+"/ ")
	s.Click("Grant")
	s.Click("Change the limits")
	s.Type("Memory in MiB", "8,192")
	s.Click("Save")
	s.WaitText("8,192 MiB")
	s.Click("Network")
	s.WaitFor(`[...document.querySelectorAll("[role=switch][aria-checked=true]")].some((it) => it.labels[0].innerText === "Network")`)
	s.look("web-sandbox")
	if got := strings.Join(strings.Fields(host.run("sandbox")), " "); !strings.HasSuffix(got, "network on memory 8192 MiB processes 2048 folder "+tools) {
		s.t.Errorf("the host has %q", got)
	}
	s.Click("Revoke " + tools)
	s.WaitNoText(tools)
}
