package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

type embedResult struct {
	Error, Reply string
	Refusals     []api.ErrorKind
}

// TestEmbed runs the built package in an ordinary web page.
func TestEmbed(t *testing.T) {
	t.Parallel()
	checkout, err := build.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	built := t.TempDir()
	if err := checkout.Embed(t.Context(), built); err != nil {
		t.Fatal(err)
	}
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Hello, app.")))
	model.Key = sealedKey
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<title>App</title>") })
	routes.Handle("/worker.js", http.FileServer(http.Dir("testdata/embed")))
	routes.Handle("/package/", http.StripPrefix("/package/", http.FileServer(http.Dir(built))))
	routes.Handle("/v1/", modelserver.Handler(model))
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	page := browser.Launch(t).Open(site.URL)

	run := func(t *testing.T, scenario string) embedResult {
		order := map[string]string{"scenario": scenario, "baseUrl": site.URL + "/v1", "key": sealedKey}
		page := page.With(t)
		page.Run(`{
			globalThis.result = undefined;
			const worker = new Worker("/worker.js", { type: "module" });
			worker.onmessage = ({ data }) => { result = data; worker.terminate() };
			worker.postMessage(` + browser.Literal(order) + `);
		}`)
		page.WaitFor("result")
		result := browser.Eval[embedResult](page, "result")
		if result.Error != "" {
			t.Fatal(result.Error)
		}
		return result
	}
	t.Run("ConversationOutlivesItsOnlyEngine", func(t *testing.T) {
		got := run(t, "conversation")
		if got.Reply != "Hello, app." || !slices.Equal(got.Refusals, []api.ErrorKind{api.Locked, api.Invalid, api.Unavailable}) {
			t.Errorf("The reply was %q. A second engine, keys.put and a call after close gave %v.", got.Reply, got.Refusals)
		}
	})
}
