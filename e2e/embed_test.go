package e2e

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/internal/modelserver"
	"bobbin/internal/stdiotest"
	"bobbin/shared/enginetest"
)

// embedApp is an empty folder outside the checkout, into which npm has installed the packed tarball.
type embedApp struct {
	checkout build.Checkout
	dir      string
}

func TestEmbed(t *testing.T) {
	t.Parallel()
	checkout, err := build.Find(t.Context())
	check(t, err)
	built := t.TempDir()
	check(t, checkout.Embed(t.Context(), built))
	tarball, err := checkout.PackEmbed(t.Context(), built, t.TempDir())
	check(t, err)
	app := embedApp{checkout, t.TempDir()}
	check(t, build.Quietly(app.command(t, "npm", "install", tarball, "--prefix", app.dir, "--offline", "--no-audit", "--cache", t.TempDir())))
	check(t, os.CopyFS(app.dir, os.DirFS("testdata/embed")))

	t.Run("NodeExampleOrdersOnceThoughKilled", app.nodeExample)
	t.Run("BrowserExampleOrdersOnceThoughKilled", app.browserExample)
	t.Run("Types", app.types)
	t.Run("Scenes", app.scenes)
	t.Run("Contract", app.contract)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a embedApp) command(t *testing.T, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = a.dir, append(os.Environ(), "API_KEY="+sealedKey)
	return command
}

// node optimises only the hottest code. The usual amount takes 7 seconds of a core at each start.
func (a embedApp) node(t *testing.T, args ...string) *exec.Cmd {
	return a.command(t, "node", append([]string{"--wasm-tiering-budget=1000000000"}, args...)...)
}

// repeatingModel makes one call in each turn, and then says its result.
func repeatingModel(call func(prompt string) enginetest.Reply) *enginetest.Model {
	model := enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if last := request.Last(); last.Role == "tool" {
			results := request.Results()
			return enginetest.Say(results[len(results)-1])
		}
		return call(request.Prompt())
	})
	model.Key = sealedKey
	return model
}

func orderingModel() *enginetest.Model {
	return repeatingModel(func(string) enginetest.Reply { return enginetest.Call("order", `{"item":"tea"}`) })
}

func (a embedApp) nodeExample(t *testing.T) {
	model := orderingModel()
	args := []string{"node_modules/bobbin/examples/node.mjs", modelserver.Serve(t, model) + "/v1", enginetest.ModelName}
	finish := func(want string, requests int) {
		t.Helper()
		output, err := a.node(t, args...).CombinedOutput()
		orders, _ := os.ReadFile(filepath.Join(a.dir, "orders.txt"))
		if err != nil || !strings.HasSuffix(string(output), want) || strings.Count(string(orders), "tea") != 1 || len(model.Requests()) != requests {
			t.Fatalf("After %d requests, the orders are %q, and it ended with %v:\n%s", len(model.Requests()), orders, err, output)
		}
		check(t, os.RemoveAll(filepath.Join(a.dir, "shop")))
		check(t, os.Remove(filepath.Join(a.dir, "orders.txt")))
	}
	finish("Ordering tea…\nThe thread is idle.\nReply: Ordered.\n", 2)

	killed := a.node(t, args...)
	killed.Stderr = t.Output()
	output, err := killed.StdoutPipe()
	check(t, err)
	check(t, killed.Start())
	for line, lines := "", bufio.NewReader(output); err == nil && !strings.HasPrefix(line, "Ordering"); {
		line, err = lines.ReadString('\n')
	}
	_, _ = killed.Process.Kill(), killed.Wait()
	check(t, err)
	finish("Reply: Ordered earlier.\n", 4)
}

func (a embedApp) browserExample(t *testing.T) {
	model := orderingModel()
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(a.dir)))
	routes.Handle("/v1/", modelserver.Handler(model))
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	b := browser.Launch(t)
	order := func() *browser.Page {
		page := b.Open(site.URL + "/node_modules/bobbin/examples/browser/")
		page.Type("Base URL", site.URL+"/v1")
		page.Type("Model", enginetest.ModelName)
		page.Type("Key", sealedKey)
		return page
	}
	page := order()
	// The worker stands still in mid-call, so that a slow machine cannot miss the moment.
	page.Run(`{
		const post = Worker.prototype.postMessage;
		Worker.prototype.postMessage = function (message) {
			this.addEventListener("message", ({ data }) => data.startsWith("Ordering") && this.terminate());
			post.call(this, message);
		};
	}`)
	page.Click("Order tea")
	page.WaitText("Ordering tea…")
	b.Kill()
	b.Start()
	page = order()
	page.Click("Order tea")
	page.WaitText("Reply:")
	orders := browser.Eval[int](page, `caches.open("orders").then((orders) => orders.keys()).then((keys) => keys.length)`)
	if got := browser.Eval[string](page, `document.querySelector("pre").textContent`); !strings.HasSuffix(got, "Reply: Ordered earlier.\n") || orders != 1 || len(model.Requests()) != 2 {
		t.Errorf("After %d requests there are %d orders, and the page says %q.", len(model.Requests()), orders, got)
	}
	refusal := browser.Eval[string](page, `import("../../browser.js").then(({ open }) => open({ store: "shop" })).catch((error) => error.message)`)
	if !strings.Contains(refusal, "dedicated worker") {
		t.Errorf("A page that opens OPFS itself is told %q.", refusal)
	}
}

func (a embedApp) types(t *testing.T) {
	for _, setting := range [][]string{
		{"--module", "nodenext", "--lib", "es2023", "--types", "node", "--typeRoots", a.checkout.Path("node_modules/@types")},
		{"--module", "preserve", "--lib", "es2023,webworker"},
	} {
		tsc := []string{a.checkout.Path("node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--target", "es2023", "typed.mts"}
		check(t, build.Quietly(a.node(t, append(tsc, setting...)...)))
	}
}

func (a embedApp) scenes(t *testing.T) {
	model := repeatingModel(func(prompt string) enginetest.Reply {
		line, _, _ := strings.Cut(prompt, "\n")
		tool, args, _ := strings.Cut(line, " ")
		return enginetest.Call(tool, args)
	})
	host := serveCompanion(t)
	scenes := a.node(t, "scenes.mjs")
	scenes.Env = append(scenes.Env, "MODEL_URL="+modelserver.Serve(t, model)+"/v1", "HOST_URL="+host.url, "HOST_PROGRAM="+host.program, "HOST_DIR="+host.dir)
	check(t, build.Quietly(scenes))
}

func (a embedApp) contract(t *testing.T) {
	check(t, a.checkout.Module("e2e/testdata/embed/stdio.ts", a.dir, "stdio", "bobbin"))
	check(t, os.Rename(filepath.Join(a.dir, "stdio.js"), filepath.Join(a.dir, "stdio.mjs")))
	store, kill := t.TempDir(), func() {}
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			session := stdiotest.Start(t, a.node(t, "stdio.mjs", store))
			kill = session.Kill
			return session
		},
	})
}
