package e2e

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// keepAliveProxy streams as servers in Node usually do: with Connection: keep-alive, whatever was asked.
const keepAliveProxy = `const http = require("node:http");
const server = http.createServer((asked, answer) => asked.pipe(http.request(process.argv[1] + asked.url, {method: asked.method, headers: asked.headers}, (got) => {
	got.pipe(answer.writeHead(got.statusCode, {"Content-Type": got.headers["content-type"], Connection: "keep-alive"}));
}))).listen(0, "127.0.0.1", () => console.log(server.address().port));`

func nodeServerGetsEachRequestOnce(t *testing.T, e *browser.Engine) {
	model := enginetest.NewModel(enginetest.Sequence(writeReply("a", "a"), writeReply("b", "b"), enginetest.Say("Done.")))
	proxy := exec.CommandContext(t.Context(), "node", "-e", keepAliveProxy, modelserver.Serve(t, model))
	output, err := proxy.StdoutPipe()
	check(t, err)
	check(t, proxy.Start())
	t.Cleanup(func() { _ = proxy.Wait() })
	port, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	connection := browser.Call(e, api.ConnectionsPut, api.Connection{ID: "node", Kind: api.KindChat, BaseURL: "http://127.0.0.1:" + strings.TrimSpace(port) + "/v1"})
	e.WaitStatus(startScripted(e, connection), api.StatusIdle)
	wantRequests(t, model, 3)
}
