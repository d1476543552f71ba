package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestHost(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser.Browser, *browser.Engine)
	}{
		{"TurnSurvivesAStoppedServiceWorker", turnSurvivesAStoppedServiceWorker},
		{"DeadWorkerIsRestarted", deadWorkerIsRestarted},
		{"ClosedDocumentComesBack", closedDocumentComesBack},
		{"EngineInATabDoesNotRun", engineInATabDoesNotRun},
		{"BadRequestsAreAnswered", badRequestsAreAnswered},
		{"OnlyOwnRequestsLoseTheirOrigin", onlyOwnRequestsLoseTheirOrigin},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, b.With(t), e.With(t)) })
	}
}

func turnSurvivesAStoppedServiceWorker(t *testing.T, b *browser.Browser, e *browser.Engine) {
	gate := enginetest.NewGate()
	model := enginetest.NewModel(enginetest.Sequence(
		enginetest.Reply{Text: []string{"Opening."}, Pause: gate}.And("page_read", "{}"),
		enginetest.Say("Done."),
	))
	thread := startScripted(e, connectScripted(t, e, model))
	awaitSignal(t, "the stream to begin", gate.Reached())
	b.StopServiceWorker()
	gate.Open()
	// Only the service worker can tell that the switch is off, so the call has woken it.
	question := e.WaitStatus(thread, api.StatusWaiting).Question
	browser.Call(e, api.TurnAnswer, api.AnswerParams{Thread: thread, Question: question.ID})
	e.WaitStatus(thread, api.StatusIdle)
	wantLastText(t, e, thread, "Done.")
	wantRequests(t, model, 2)
}

func deadWorkerIsRestarted(t *testing.T, b *browser.Browser, e *browser.Engine) {
	gate := enginetest.NewGate()
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Reply{Hold: gate}))
	connection, stream := connectScripted(t, e, model), e.WaitReady("")
	failed := make(chan error, 1)
	go func() {
		_, err := api.ConnectionsTest.Call(context.Background(), e, api.ModelRef{Connection: connection.ID, Model: enginetest.ModelName})
		failed <- err
	}()
	awaitSignal(t, "the request", gate.Reached())
	b.KillEngine()
	if err := <-failed; api.KindOf(err) != api.Unavailable || !strings.Contains(err.Error(), "engine stopped") {
		t.Errorf("The call in flight gave %v, want to hear that the engine stopped.", err)
	}
	// This call is made during the restart, and waits for it.
	if browser.Call(e, api.MetaGet, api.Empty{}).Stream == stream {
		t.Error("The stream did not change.")
	}
	wantRequests(t, model, 1)
}

func closedDocumentComesBack(_ *testing.T, b *browser.Browser, e *browser.Engine) {
	stream := e.WaitReady("")
	b.StopServiceWorker()
	b.Attach(b.URL("engine.html")).Close()
	e.WaitReady(stream)
}

func engineInATabDoesNotRun(t *testing.T, b *browser.Browser, e *browser.Engine) {
	b.Open(b.URL("engine.html")).WaitText("not in this tab")
	answers := browser.Eval[int](e.Page, `new Promise((resolve) => {
		const ours = new BroadcastChannel("bobbin");
		let servers = 0;
		ours.onmessage = ({ data }) => {
			if (data.method === "channel.listening") servers++;
			if (data.id === "last") resolve(servers, ours.close());
		};
		ours.postMessage({ jsonrpc: "2.0", method: "channel.ping" });
		ours.postMessage({ jsonrpc: "2.0", id: "last", method: "storage.usage" });
	})`)
	if answers != 1 {
		t.Errorf("%d servers listen on the channel, want 1.", answers)
	}
}

func badRequestsAreAnswered(t *testing.T, _ *browser.Browser, e *browser.Engine) {
	stream := e.WaitReady("")
	e.Page.Run(`
		globalThis.nest = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), {});
		globalThis.request = (method, params) => ({ jsonrpc: "2.0", id: "bad", method, params });
		globalThis.errorFor = (message) => new Promise((resolve) => {
			const ours = new BroadcastChannel("bobbin");
			ours.onmessage = ({ data }) => data.method || resolve({ id: data.id, ...data.error, ...data.error?.data }, ours.close());
			ours.postMessage({ jsonrpc: "2.0", id: "stray", result: {} });
			ours.postMessage({ jsonrpc: "2.0", method: "event", params: {} });
			ours.postMessage(message);
		});`)
	for _, test := range []struct {
		message, id string
		kind        api.ErrorKind
		text        string
	}{
		{`request("settings.set", nest(201))`, "bad", api.Limit, "deeper than 200"},
		{`request("settings.set", nest(1000))`, "bad", api.Limit, "deeper than 200"},
		{`request("turn.send", { text: "x".repeat(65 << 20) })`, "bad", api.Limit, "64 MiB"},
		{`request("settings.set", { pageRead: 1n })`, "bad", api.Invalid, "bigint"},
		{`request("settings.set", new Map([["pageRead", true]]))`, "bad", api.Invalid, "Map"},
		{`request("settings.set", ((loop) => loop.loop = loop)({}))`, "bad", api.Invalid, "cycle"},
		{`request("settings.set", { pageRead: "yes" })`, "bad", api.Invalid, "pageRead"},
		{`request(7)`, "bad", api.Invalid, "method"},
		{`({ id: "bad", method: "meta.get" })`, "bad", api.Invalid, "jsonrpc"},
		{`({ ...request("meta.get"), id: {} })`, "", api.Invalid, "id"},
		{`"meta.get"`, "", api.Invalid, "object"},
		{`null`, "", api.Invalid, "object"},
	} {
		got := browser.Eval[struct {
			ID string
			api.Error
		}](e.Page, "errorFor("+test.message+")")
		if got.ID != test.id || got.Kind != test.kind || !strings.Contains(got.Message, test.text) {
			t.Errorf("%s gave id %q, %s: %s", test.message, got.ID, got.Kind, got.Message)
		}
	}
	if code := browser.Eval[int](e.Page, `errorFor(request("no.such")).then(({ code }) => code)`); code != -32601 {
		t.Errorf("An unknown method gave the code %d.", code)
	}
	if e.WaitReady("") != stream {
		t.Error("The engine restarted.")
	}
}

func onlyOwnRequestsLoseTheirOrigin(t *testing.T, b *browser.Browser, e *browser.Engine) {
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("Hello.")))
	e.WaitStatus(startScripted(e, connectScripted(t, e, model)), api.StatusIdle)
	if origin, sent := model.Requests()[0].Header["origin"]; sent {
		t.Errorf("The model request had the Origin %q.", origin)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "From ", r.Header.Get("Origin"), " ", r.Header.Get("Connection"))
	}))
	defer site.Close()
	got := browser.Eval[string](b.Open(site.URL), `fetch("/", { method: "POST" }).then((response) => response.text())`)
	if want := "From " + site.URL + " keep-alive"; got != want {
		t.Errorf("A web page's request was %q, want %q.", got, want)
	}
}

func TestRequestJustAfterThePanelOpens(t *testing.T) {
	t.Parallel()
	listed := browser.Eval[api.ThreadList](browser.Launch(t).OpenPanel(), `new Promise((resolve) => {
		globalThis.ours = new BroadcastChannel("bobbin");
		ours.onmessage = ({ data }) => data.id === "early" && resolve(data.result);
		ours.postMessage({ jsonrpc: "2.0", id: "early", method: "threads.list" });
	})`)
	if listed.Threads == nil {
		t.Error("The answer has no list of threads.")
	}
}
