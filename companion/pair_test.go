package companion_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"bobbin/internal/modelserver"
	"bobbin/internal/stdiotest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const modelKey = "a-key-that-stays-out-of-bundles"

// pair is two real processes: "bobbin api" in the browser's place, and the host that it is paired with.
// They talk through a proxy, which keeps the host's address across restarts and lets a test step in.
type pair struct {
	*testing.T
	model   *enginetest.Model
	dir     string
	browser *stdiotest.Session
	host    client
	proxy   *httptest.Server
	target  atomic.Pointer[url.URL]
	// intercept, if set, gets each call with the function that passes it on.
	intercept atomic.Pointer[func(method string, pass func(http.ResponseWriter), w http.ResponseWriter)]
}

func newPair(t *testing.T) *pair {
	p := &pair{T: t, dir: t.TempDir(), model: enginetest.NewModel(func(enginetest.Request) enginetest.Reply { return enginetest.Say("Done.") })}
	p.model.Key = modelKey
	p.host = serveOn(t, t.TempDir()).client("--browser")
	p.target.Store(must(url.Parse(p.host.url)))
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(p.target.Load()) }, ErrorLog: log.New(io.Discard, "", 0)}
	p.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pass := func(w http.ResponseWriter) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
		}
		if intercept := p.intercept.Load(); intercept != nil && r.Method == http.MethodPost {
			(*intercept)(path.Base(r.URL.Path), pass, w)
		} else {
			pass(w)
		}
	}))
	t.Cleanup(p.proxy.Close)
	p.startBrowser()
	ask(p, api.ConnectionsPut, api.Connection{ID: "c", Kind: api.KindChat, BaseURL: modelserver.Serve(t, p.model) + "/v1"})
	ask(p, api.KeysPut, api.KeyParams{Connection: "c", Key: modelKey})
	ask(p, api.ModelsSet, api.OverrideParams{ModelRef: pairModel, ModelOverride: api.ModelOverride{Price: &api.Price{Rates: api.Rates{Input: 2, Output: 8}}}})
	ask(p, api.HostsConnect, api.ConnectParams{HostAddress: api.HostAddress{URL: " " + p.proxy.URL + "/"}, Token: p.host.token + "\n"})
	return p
}

var pairModel = api.ModelRef{Connection: "c", Model: enginetest.ModelName}

func (p *pair) startBrowser() {
	p.browser = stdiotest.Start(p.T, exec.CommandContext(p.Context(), program, "--dir", p.dir, "api"))
}

func (p *pair) startHost() {
	p.host.host = serveOn(p.T, p.host.dir)
	p.target.Store(must(url.Parse(p.host.url)))
}

func (p *pair) newThread() string {
	return ask(p, api.ThreadsCreate, api.CreateParams{Connection: pairModel.Connection, Model: pairModel.Model, Title: "Heavy job"}).ID
}

// ask calls the browser.
func ask[P, R any](p *pair, method api.Method[P, R], params P) R {
	p.Helper()
	result, err := method.Call(p.Context(), p.browser, params)
	if err != nil {
		p.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

func refusal[P, R any](caller api.Caller, method api.Method[P, R], params P) api.ErrorKind {
	_, err := method.Call(context.Background(), caller, params)
	return api.KindOf(err)
}

func (p *pair) same(what string, got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func (p *pair) eventually(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("it never came to pass that %s", what)
		}
	}
}

func (p *pair) say(thread, text string) {
	p.Helper()
	ask(p, api.TurnSend, api.SendParams{Thread: thread, Text: text, RequestID: text})
	p.rest(thread)
}

func (p *pair) rest(thread string) {
	p.Helper()
	p.eventually("the turn ends", func() bool { return ask(p, api.ThreadsGet, api.ThreadRef{Thread: thread}).Status != api.StatusRunning })
}

func (p *pair) texts(thread string) (texts []string) {
	p.Helper()
	for _, message := range ask(p, api.MessagesList, api.MessagesParams{Thread: thread}).Messages {
		if text := message.Text(); text != "" && message.Role != "note" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (p *pair) read(thread, path string) string {
	p.Helper()
	return string(ask(p, api.FilesRead, api.ReadParams{Thread: thread, Path: path}).Data)
}

func (p *pair) move(thread string, to api.Place) api.Thread {
	p.Helper()
	return ask(p, api.ThreadsMove, api.MoveParams{Thread: thread, To: to})
}

func discarded() http.ResponseWriter { return httptest.NewRecorder() }
