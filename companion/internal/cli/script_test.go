package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"bobbin/shared/enginetest"
)

func TestRunShowsAScriptsCalls(t *testing.T) {
	const source = `await files.read("none\x1b[2J").catch(() => {});
		await files.write("sum.txt", "" + (await files.read("n.txt")).split(" ").reduce((a, b) => +a + +b));
		await model.ask("Right?").catch(() => {});
		return "Added."`
	p := newProject(t, map[string]string{"n.txt": "40 2"},
		enginetest.Call("code", map[string]string{"source": source}), enginetest.Reply{Break: true}, enginetest.Say("Done."))
	cutOff := p.want(3, "run", "Add them.")
	for _, part := range []string{"• code await files.read", "◦ files.read none", "◦ files.read n.txt\n", "◦ files.write sum.txt\n", "◦ model.ask Right?: unknown", "--skip"} {
		if !strings.Contains(cutOff.stderr, part) || strings.Contains(cutOff.stderr, "--retry") || strings.Contains(cutOff.stderr, "\x1b[2J") {
			t.Fatalf("want %q, no escape and no offer to retry, in:\n%s", part, cutOff.stderr)
		}
	}
	p.want(0, "continue", "--skip", "--apply")
	p.has(map[string]string{"n.txt": "40 2", "sum.txt": "42"})
}

func TestASavedScriptRunsUnderAGrant(t *testing.T) {
	var served atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, served.Add(1), " ", r.Header.Get("X-Key"))
	}))
	t.Cleanup(site.Close)
	source := fmt.Sprintf(`await files.write("price.txt", await (await fetch(%q)).text()); return "Fetched."`, site.URL+"/v1/price")
	p := newProject(t, nil, enginetest.Call("code", map[string]string{"source": source}), enginetest.Say("Done."))
	added := finish(t, p.command("grant", "add", site.URL+"/v1/", "--header", "X-Key"), "0123456789\r\n")
	p.shows(added.stdout, site.URL+"/v1 ", "secret in X-Key")
	p.want(0, "run", "--apply", "Get the price.")
	p.want(0, "script", "save", "Price")
	p.shows(p.want(0, "script", "run", "price", "--apply").stdout, "Fetched.")
	p.has(map[string]string{"price.txt": "2 **********"})

	scheduled := p.want(0, "script", "schedule", "Price", "--at", "5pm", "--days", "Thu,mon")
	p.shows(scheduled.stdout+scheduled.stderr, "mon,thu at 17:00", "only while `bobbin serve`")
	p.want(0, "grant", "remove", site.URL+"/v1")
	p.shows(p.want(4, "script", "run", "Price").stderr, "No grant allows")
	p.shows(p.want(0, "script", "runs", "Price").stdout, "failed", "done")
	if requests := len(p.model.Requests()); requests != 2 || served.Load() != 2 {
		t.Errorf("the model had %d requests and the site %d, want 2 each", requests, served.Load())
	}
}

func TestASavedScriptsRunShowsItsTasks(t *testing.T) {
	const source = `await tools.task({do: "start", prompts: ["Count"]}); return "Counted."`
	p := newProject(t, nil)
	p.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
		"Go":    {enginetest.Call("code", map[string]string{"source": source}), enginetest.Say("Done.")},
		"Count": {enginetest.Say("Three."), enginetest.Call("ask", map[string]any{"text": "Again?", "kind": "confirm"})},
	}))
	p.want(0, "run", "Go")
	p.want(0, "script", "save", "Count")
	p.shows(p.want(3, "script", "run", "Count").stderr, "Task started: Count", "needs you", "Again?")
}
