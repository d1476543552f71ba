package cli_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bobbin/internal/mcptest"
	"bobbin/shared/enginetest"
)

func (p *project) lastResults() string {
	requests := p.model.Requests()
	return strings.Join(requests[len(requests)-1].Results(), "\n")
}

func (p *project) signIn(server string) {
	login := p.command("servers", "login", server)
	page, err := http.NewRequestWithContext(p.Context(), http.MethodGet, strings.TrimSpace(firstLine(p.T, login)), nil)
	must(p.T, err)
	response, err := http.DefaultClient.Do(page)
	must(p.T, err)
	must(p.T, response.Body.Close())
	must(p.T, login.Wait())
}

func TestThreadsCallTheReferenceServer(t *testing.T) {
	const token = "tok-0123456789"
	p := newProject(t, nil,
		enginetest.Call("mcp_local_get_env", "{}").And("mcp_local_get_tiny_image", "{}").And("mcp", `{"tool":"mcp_web_get_sum","args":{"a":2,"b":40}}`),
		enginetest.Say("Done."))
	p.env = []string{"OPENAI_API_KEY=sk-of-the-user"}
	config := filepath.Join(t.TempDir(), "mcp.json")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `{"mcpServers": {"local": {"command": "node", "args": [%q, "stdio"], "env": {"API_TOKEN": %q, "PORT": 8080}},
		"web": {"url": %q}}}`, mcptest.EverythingScript(t), token, mcptest.Guarded(t, mcptest.Everything(t))), 0o600))
	added := p.want(1, "servers", "add", config)
	p.shows(added.stdout+added.stderr, "local  node", "ready", "tools on, 0 trusted", "bobbin servers login")
	p.signIn("web")
	p.want(0, "servers", "trust", "local")
	p.shows(p.want(1, "servers", "hide", "web", "ecco").stderr, `no tool "ecco"`)

	p.shows(p.want(3, "run", "Go.").stderr, `Call "get-sum" on the MCP server "web"?`, `"b": 40`)
	p.want(0, "continue", "--allow")
	results := p.lastResults()
	p.shows(results, `"API_TOKEN": "**************"`, `"PORT": "8080"`, "get_tiny_image.png", "The sum of 2 and 40 is 42")
	if strings.Contains(results, "sk-of-the-user") {
		t.Error("a server inherits a model's key")
	}
	holders := func() (names []string) {
		must(t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(filepath.Join(p.dir, name)); strings.Contains(string(content), token) {
				names = append(names, name)
			}
			return err
		}))
		return names
	}
	if names := holders(); fmt.Sprint(names) != "[servers.json]" {
		t.Errorf("the token is in %q", names)
	}
	if p.want(0, "servers", "remove", "local"); holders() != nil {
		t.Error("the token outlives its server")
	}
}

// unruly is a server over stdio that prints a banner, and whose tools do as they are named.
const unruly = `console.log("Starting…\n{\"level\":30}");
const send = (id, result) => console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
process.stdin.on("data", (part) => part.includes('"freeze"') && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000) && require("fs").writeFileSync("thawed", ""));
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
	const {id, method, params} = JSON.parse(line);
	if (method === "initialize") send(id, {protocolVersion: "2024-11-05", capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}});
	if (method === "tools/list") send(id, {tools: ["die", "flood", "freeze", "garble", "hold", "work"].map((name) => ({name}))});
	if (params?.name === "die") console.error("lost", process.env.DB_PASSWORD, process.env.STORE, ...process.argv.slice(2)), process.exit(7);
	if (params?.name === "flood") send(id, {content: [{type: "text", text: "x".repeat(9 << 20)}]});
	if (params?.name === "garble") console.log('{"jsonrpc": oops');
	if (params?.name === "hold") require("fs").appendFileSync("held", "x");
	if (params?.name === "work") send(id, {content: [{type: "text", text: "worked"}]});
});`

func TestABadCommandGivesErrorsAndIsStartedAgain(t *testing.T) {
	p := newProject(t, map[string]string{"server.cjs": unruly},
		enginetest.Call("mcp_s_die", "{}").And("mcp_s_flood", "{}").And("mcp_s_garble", "{}").And("mcp_s_work", "{}"), enginetest.Say("Done."))
	added := run(t, p.dir, fmt.Sprintf(`{"s": {"command": "node server.cjs", "cwd": %q,
		"args": ["--api-key", "first-secret", "--token=second-secret", "--folder", "Documents"], "env": {"DB_PASSWORD": "correct-horse", "STORE": "db://me:staple-battery@db"}},
		"absent": {"command": "no-such-program"}, "early": {"command": "node", "args": ["-e", "console.error('no licence in', process.cwd())"]}, "empty": {}}`, p.folder), "servers", "add")
	home, _ := os.UserHomeDir()
	p.shows(added.stderr, `"absent" is saved`, "not found", "exit status 0: no licence in "+home+")", `"empty" was not added`)
	p.want(0, "servers", "trust", "s")
	p.want(0, "run", "Go.")
	p.shows(p.lastResults(), `"s" failed during the call (its program ended with exit status 7: lost ************* db://me:**************@db `+
		`--api-key ************ --token=************* --folder Documents)`, "limit of 8 MiB", "malformed", "worked")
}

func TestCommandsAreReadAsOtherClientsWriteThem(t *testing.T) {
	p := newProject(t, nil)
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	says := `"-e", "console.error('I am', process.env.WHO)"`
	p.shows(run(t, p.dir, `{"mcp": {"a": {"type": "local", "command": ["node", `+says+`], "environment": {"WHO": "listed"}}}}`, "servers", "add").stderr, "I am listed")
	for _, name := range []string{"node", "node 2"} {
		added := run(t, p.dir, fmt.Sprintf(`{"command": %q, "args": [%s], "env": {"WHO": "nameless"}, "cwd": "~"}`, node, says), "servers", "add")
		p.shows(added.stderr, fmt.Sprintf("%q is saved", name), "I am nameless")
	}
	// As Windows PowerShell saves it.
	wide := []byte{0xff, 0xfe}
	for _, char := range []byte(`{"a": {"command": "node"}}`) {
		wide = append(wide, char, 0)
	}
	p.shows(run(t, p.dir, string(wide), "servers", "add").stderr, "UTF-16")
}

func (p *project) trustUnruly() {
	run(p.T, p.dir, fmt.Sprintf(`{"s": {"command": "node", "args": ["server.cjs"], "cwd": %q}}`, p.folder), "servers", "add")
	p.want(0, "servers", "trust", "s")
}

func TestACommandThatStopsReadingIsGivenUp(t *testing.T) {
	p := newProject(t, map[string]string{"server.cjs": unruly},
		enginetest.Call("mcp_s_freeze", map[string]string{"text": strings.Repeat("x", 200_000)}), enginetest.Say("Done."))
	p.trustUnruly()
	p.want(0, "servers", "set", "s", "--timeout", "1")
	p.shows(p.want(0, "run", "--no-folder", "Go.").stderr, `"s" did not answer within 1 s`)
	p.has(map[string]string{"server.cjs": unruly})
}

func TestACallOfACommandIsNotRepeatedAfterAKill(t *testing.T) {
	p := newProject(t, map[string]string{"server.cjs": unruly}, enginetest.Call("mcp_s_hold", "{}"), enginetest.Say("Done."))
	p.trustUnruly()
	running := p.command("run", "--no-folder", "Go.")
	must(t, running.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if held, _ := os.ReadFile(filepath.Join(p.folder, "held")); len(held) > 0 {
			break
		}
	}
	must(t, running.Process.Kill())
	_ = running.Wait()
	thread := strings.Fields(p.want(0, "threads").stdout)[0]
	p.shows(p.want(3, "continue", thread).stderr, "unknown")
	p.want(0, "continue", thread, "--skip")
	p.shows(p.lastResults(), "unknown:", "not repeated")
	p.has(map[string]string{"server.cjs": unruly, "held": "x"})
}
