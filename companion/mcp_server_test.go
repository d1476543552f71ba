package companion_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/internal/mcptest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// agent is the official client, on one run of "bobbin mcp".
type agent struct {
	*mcp.ClientSession
	t       *testing.T
	process *exec.Cmd
}

func startAgent(t *testing.T, dir string) agent {
	process := exec.Command(program, "--dir", dir, "mcp") //nolint:noctx // Closing the session ends it.
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: process}, nil))
	t.Cleanup(func() { _ = session.Close() })
	return agent{session, t, process}
}

func (a agent) want(tool string, arguments map[string]any, pattern string) []string {
	a.t.Helper()
	text := must(a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})).Content[0].(*mcp.TextContent).Text
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found == nil {
		a.t.Fatalf("%s gives %q, want %s", tool, text, pattern)
	}
	return found
}

func (a agent) startTask() string {
	a.t.Helper()
	return a.want("task_start", map[string]any{"prompt": "Go."}, `^Task (\S+) has started`)[1]
}

func TestAnAgentIsToldWhatIsMissing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := startAgent(t, dir)
	a.want("page_read", nil, "^error: Nothing was done.*bobbin serve")
	h := serveOn(t, dir)
	a.want("page_read", nil, "^error: Nothing was done.*press Connect")
	a.want("write", map[string]any{"path": "a", "content": strings.Repeat("x", api.MaxPromptBytes)}, "^error: Nothing was done.*longer than 4 MiB")
	a.want("task_wait", map[string]any{"task": "t", "seconds": -1}, "^error: .*seconds")
	a.want("task_start", map[string]any{}, "prompt")
	if _, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "bash"}); err == nil || !strings.Contains(err.Error(), "unknown tool") {
		t.Errorf("bash gives %v", err)
	}
	for _, scope := range []string{"--browser", "--runner"} {
		h.client(scope).want(http.StatusForbidden, http.MethodPost, "/v1/agents.ask", `{"do":"call"}`)
	}
	if err := a.Close(); err != nil {
		t.Errorf("at the end of its input, it exits with %v", err)
	}
}

func letAgentsIn(p *pair) {
	ask(p, api.SettingsSet, api.SettingsChange{OtherAgents: new(true), DefaultModel: &pairModel})
}

func TestATaskOutlivesTheAgentAndTheHost(t *testing.T) {
	t.Parallel()
	p, gate := newPair(t), enginetest.NewGate()
	reply := enginetest.Call("write", map[string]string{"path": "prices.csv", "content": "boat,12"})
	reply.Hold = gate
	p.model.SetScript(enginetest.Sequence(reply, enginetest.Say("Saved.")))
	letAgentsIn(p)
	first := startAgent(t, p.host.dir)
	task := first.startTask()
	must(0, first.process.Process.Signal(syscall.SIGTERM))
	_ = first.Wait()
	p.host.kill()
	gate.Open()
	p.startHost()

	second := startAgent(t, p.host.dir)
	second.want("task_wait", map[string]any{"task": task}, `(?s)has finished.*prices\.csv.*Saved\.`)
	second.want("task_read", map[string]any{"task": task, "path": "prices.csv"}, "boat,12")
	p.same("the model's requests", len(p.model.Requests()), 2)
}

func TestMCPServerConformance(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.model.SetScript(enginetest.Sequence(enginetest.Reply{Hold: enginetest.NewGate()}))
	letAgentsIn(p)
	a := startAgent(t, p.host.dir)
	task := a.startTask()
	var picture bytes.Buffer
	must(0, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	ask(p, api.FilesWrite, api.WriteParams{Thread: task, Path: "a.png", Data: new(picture.Bytes())})

	bridge := httptest.NewServer(&stdioBridge{t: t, dir: p.host.dir, standIns: map[string]mcp.CallToolParams{
		"test_simple_text":        {Name: "write", Arguments: map[string]any{"path": "a.txt", "content": "Text"}},
		"test_image_content":      {Name: "task_read", Arguments: map[string]any{"task": task, "path": "a.png"}},
		"test_error_handling":     {Name: "read", Arguments: map[string]any{"path": "absent.txt"}},
		"test_tool_with_progress": {Name: "task_wait", Arguments: map[string]any{"task": task, "seconds": 7}},
	}})
	defer bridge.Close()
	mcptest.Conformance(t, "server", "--url", bridge.URL).Require(t,
		"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-error", "tools-call-with-progress")
	a.want("task_stop", map[string]any{"task": task}, "was stopped")
}

// stdioBridge gives each session of the suite, which speaks only HTTP, a "bobbin mcp" of its own.
// It changes nothing that the program writes.
type stdioBridge struct {
	t   *testing.T
	dir string
	// standIns are called in place of the tools that the suite expects of a test server.
	standIns map[string]mcp.CallToolParams
	sessions sync.Map
}

type stdioSession struct {
	sync.Mutex
	in  io.Writer
	out *bufio.Scanner
}

func (b *stdioBridge) session(id string) *stdioSession {
	if known, found := b.sessions.Load(id); found {
		return known.(*stdioSession)
	}
	process := exec.CommandContext(b.t.Context(), program, "--dir", b.dir, "mcp")
	started := &stdioSession{in: must(process.StdinPipe()), out: bufio.NewScanner(must(process.StdoutPipe()))}
	must(0, process.Start())
	b.t.Cleanup(func() { _ = process.Wait() })
	b.sessions.Store(id, started)
	return started
}

func (b *stdioBridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var message map[string]any
	if json.NewDecoder(r.Body).Decode(&message) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if params, _ := message["params"].(map[string]any); message["method"] == "tools/call" {
		if standIn, has := b.standIns[fmt.Sprint(params["name"])]; has {
			params["name"], params["arguments"] = standIn.Name, standIn.Arguments
		}
	}
	id := r.Header.Get("Mcp-Session-Id")
	if id == "" {
		id = rand.Text()
	}
	session := b.session(id)
	session.Lock()
	defer session.Unlock()
	must(0, json.NewEncoder(session.in).Encode(message))
	if message["id"] == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Mcp-Session-Id", id)
	w.Header().Set("Content-Type", "text/event-stream")
	for answer := new(struct{ ID any }); answer.ID == nil && session.out.Scan(); {
		must(0, json.Unmarshal(session.out.Bytes(), answer))
		fmt.Fprintf(w, "data: %s\n\n", session.out.Bytes())
		w.(http.Flusher).Flush()
	}
}
