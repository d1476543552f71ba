package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// workerPage hands orders to worker.ts, one at a time.
const workerPage = `<!doctype html><script>
	const worker = new Worker("worker.js", { type: "module" });
	const order = (...words) => new Promise((resolve, reject) => {
		worker.onmessage = ({ data }) => data.error ? reject(data.error) : resolve(data.result);
		worker.onerror = ({ message }) => reject(message ?? "the worker did not load");
		worker.postMessage(words);
	});
</script>`

// browser is a Chromium, and the site that serves it the engine and the model.
type browser struct {
	session *chromium.Session
	site    *httptest.Server
	// built is the folder that the site serves.
	built string
	model atomic.Pointer[enginetest.Model]
}

func launchBrowser(ctx context.Context, checkout build.Checkout, scratch string) (*browser, error) {
	built := filepath.Join(scratch, "site")
	if err := checkout.InstallPackages(ctx); err != nil {
		return nil, err
	}
	if err := checkout.Module("scripts/internal/bench/worker.ts", built, "worker"); err != nil {
		return nil, err
	}
	if err := checkout.Engine(ctx, built); err != nil {
		return nil, err
	}
	if err := checkout.Compile(ctx, build.WasmEnv, "./scripts/internal/bench/bare", filepath.Join(built, "bare.wasm")); err != nil {
		return nil, err
	}
	program, err := chromium.Find()
	if err != nil {
		return nil, err
	}
	b := &browser{built: built}
	if b.session, err = chromium.Launch(ctx, program, filepath.Join(scratch, "profile"), chromium.Secluded...); err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(built)))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, workerPage) })
	routes.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) { modelserver.Handler(b.model.Load()).ServeHTTP(w, r) })
	b.site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An isolated page's clock ticks in 5 µs, not in 100.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
		// As with an extension's files, no compiled code is kept from one start to the next.
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	}))
	return b, nil
}

func (b *browser) close() {
	_ = b.session.Quit()
	b.site.Close()
}

func (b *browser) newHost(folder string) (host, error) {
	return browserHost{b, folder}, b.replaceWorker()
}

// replaceWorker loads the page again, in a new process. In the old one, V8 would go on
// optimising the last worker's code for seconds, on every core.
func (b *browser) replaceWorker() error {
	ctx, cancel := context.WithTimeout(b.session.Context, chromium.Timeout)
	defer cancel()
	return chromedp.Do(ctx, chromedp.Navigate("chrome://version"), chromedp.Navigate(b.site.URL))
}

// browserHost runs the built wasm in a worker, on a folder of OPFS.
type browserHost struct {
	*browser
	folder string
}

func (h browserHost) start(ctx context.Context) error {
	_, err := h.order(ctx, "start", h.folder, pageText)
	return err
}

func (h browserHost) stop(ctx context.Context) error {
	_, err := h.order(ctx, "stop")
	return err
}

func (h browserHost) serve(model *enginetest.Model) string {
	h.model.Store(model)
	return h.site.URL + "/v1"
}

func (h browserHost) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return h.order(ctx, "call", method, params)
}

func (h browserHost) awaitRest(ctx context.Context, thread string) error {
	_, err := h.order(ctx, "awaitRest", thread)
	return err
}

func (h browserHost) trace(ctx context.Context) (seen trace, err error) {
	encoded, err := h.order(ctx, "trace")
	if err == nil {
		err = json.Unmarshal(encoded, &seen)
	}
	return seen, err
}

func (h browserHost) order(ctx context.Context, words ...any) (json.RawMessage, error) {
	encoded, err := json.Marshal(words)
	if err != nil {
		return nil, err
	}
	tab, cancel := context.WithCancel(h.session.Context)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	answer, err := chromedp.Call(tab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("order(...%s)", encoded), AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if err != nil {
		return nil, err
	}
	if thrown := answer.ExceptionDetails; thrown != nil {
		return nil, api.Errorf(api.Internal, "%s %s", thrown.Text, thrown.Exception.Value)
	}
	return json.RawMessage(answer.Result.Value), nil
}
