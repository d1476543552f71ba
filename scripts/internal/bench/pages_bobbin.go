package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"regexp"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// channelClient calls the engine as the panel does.
const channelClient = `
	globalThis.ask = (method, params) => new Promise((resolve, reject) => {
		const [id, channel] = [crypto.randomUUID(), new BroadcastChannel("bobbin")];
		channel.onmessage = ({ data }) => {
			if (data.id !== id) return;
			channel.close();
			data.error ? reject(new Error(data.error.message)) : resolve(data.result);
		};
		channel.postMessage({ jsonrpc: "2.0", id, method, params });
	});
	chrome.runtime.sendMessage({ type: "engine.start" })
		.then(() => Promise.race([ask("meta.get", {}), new Promise((resolve) => setTimeout(resolve, 1000))]))
		.then(Boolean)`

// debuggerAttached asks whether the extension's debugger is on the tab in front. A command fails if it is not.
const debuggerAttached = `chrome.tabs.query({ active: true })
	.then(([{ id }]) => chrome.debugger.sendCommand({ tabId: id }, "Page.getNavigationHistory").then(() => true, () => false))`

var bobbinRef = regexp.MustCompile(`\[(e\d+)\]`)

// extension is the built extension, with the benchmark in the place of its model.
type extension struct {
	ctx context.Context
	// own is a background tab on the extension's origin.
	own *tab
	// site is named in each message, so that Auto asks nothing about it.
	site     string
	model    *enginetest.Model
	requests chan arrival
	replies  chan enginetest.Reply
	// attach, if set, makes the extension attach its debugger before a sample.
	attach func()
}

type arrival struct {
	result string
	at     time.Time
}

// bobbin contends twice: as in a turn's first action, and with the debugger left on the tab by an earlier one.
func (s *stage) bobbin(small testPage) []contender {
	built := s.folder()
	must(s.checkout.Extension(s.ctx, built))
	session, front := s.launch(s.folder())
	must(session.Load(built))
	ctx, cancel := context.WithCancel(s.ctx)
	e := extension{ctx: ctx, site: small.url, own: backgroundTab(s, session), requests: make(chan arrival, 1), replies: make(chan enginetest.Reply, 1)}
	e.model = enginetest.NewModel(e.script)
	server := httptest.NewServer(modelserver.Handler(e.model))
	s.onClose(func() { cancel(); server.Close() })
	eventually(ctx, "the engine to start", func() bool {
		started, _ := e.own.evaluate(channelClient)
		return string(started) == "true"
	})
	ask(e, api.ConnectionsPut, api.Connection{ID: connection, Kind: api.KindChat, BaseURL: server.URL + "/v1"})
	ask(e, api.SettingsSet, api.SettingsChange{PageRead: new(true), PageAct: new(true), Approval: api.ApprovalAuto})

	detached, attached := contender{"Bobbin", ours, front, e}, e
	attached.attach = func() { detached.readAndClick(small) }
	return []contender{detached, {"Bobbin (attached)", ours, front, attached}}
}

func backgroundTab(s *stage, session *chromium.Session) *tab {
	created, err := chromedp.CallBrowser(session.Context, target.CreateTarget, target.CreateTargetParams{URL: session.URL("manifest.json"), Background: new(true)})
	must(err)
	ctx, cancel := chromedp.NewContext(session.Context, chromedp.WithTargetID(created.TargetID))
	s.onClose(cancel)
	must(chromium.Attach(ctx, cancel))
	return &tab{ctx}
}

func (e extension) Call(_ context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return e.own.evaluate(fmt.Sprintf("ask(%q, %s)", method, params))
}

func ask[P, R any](e extension, method api.Method[P, R], params P) R {
	result, err := method.Call(e.ctx, e, params)
	require(err == nil, "%s: %w", method.Name, err)
	return result
}

// script holds each request open until the benchmark has a reply for it.
func (e extension) script(request enginetest.Request) enginetest.Reply {
	select {
	case e.requests <- arrival{request.Last().Text, time.Now()}:
	case <-e.ctx.Done():
	}
	select {
	case reply := <-e.replies:
		return reply
	case <-e.ctx.Done():
		return enginetest.Say("Stopped.")
	}
}

func (e extension) nextRequest() arrival {
	select {
	case request := <-e.requests:
		return request
	case <-e.ctx.Done():
		panic(abort{e.ctx.Err()})
	case <-time.After(chromium.Timeout):
		panic(abort{fmt.Errorf("the engine sent its model no request: %+v", ask(e, api.ThreadsList, api.Empty{}))})
	}
}

// during runs work within one turn of a new thread.
func (e extension) during(work func()) {
	eventually(e.ctx, "the debugger to detach", func() bool { return !e.own.holds(debuggerAttached) })
	thread := ask(e, api.ThreadsCreate, api.CreateParams{Connection: connection, Model: enginetest.ModelName, Title: "Benchmark", ContextTokens: wholeHistory}).ID
	ask(e, api.TurnSend, api.SendParams{Thread: thread, Text: "Work on " + e.site})
	e.nextRequest()
	if e.attach != nil {
		e.attach()
	}
	work()
	e.replies <- enginetest.Say("Done.")
	eventually(e.ctx, "the turn to end", func() bool { return ask(e, api.ThreadsGet, api.ThreadRef{Thread: thread}).Status == api.StatusIdle })
}

// call takes the time from the model's reply to the request that holds its result.
func (e extension) call(tool string, arguments map[string]any) answer {
	attached := e.own.holds(debuggerAttached)
	require(attached == (e.attach != nil), "before %s, it was %t that the debugger was attached", tool, attached)
	began := time.Now()
	e.replies <- enginetest.Call(tool, arguments)
	request := e.nextRequest()
	require(!failedResult.MatchString(request.result), "Bobbin's %s gave %.2000s", tool, request.result)
	return answer{request.result, request.at.Sub(began)}
}

var failedResult = regexp.MustCompile(`^(error|denied|stopped|unknown):`)

func (e extension) read() answer { return e.call("page_read", map[string]any{}) }

func (e extension) refs() *regexp.Regexp { return bobbinRef }

func (e extension) click(ref string) answer {
	return e.call("page_act", map[string]any{"steps": []any{map[string]string{"do": "click", "ref": ref}}})
}
