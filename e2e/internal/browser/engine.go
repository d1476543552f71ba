package browser

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
	"bobbin/shared/api"
)

// blankPage is a document on the extension's origin that runs none of its code.
const blankPage = "manifest.json"

// Engine is the extension's engine, reached over its BroadcastChannel. It is an api.Caller.
type Engine struct {
	// Page is a background tab on the extension's origin. It is not a panel.
	Page *Page
	*inbox
}

type inbox struct {
	mu      sync.Mutex
	events  []api.Event
	waiting map[string]chan response
}

type response struct {
	ID     string          `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Message string `json:"message"`
		Data    struct {
			Kind api.ErrorKind `json:"kind"`
		} `json:"data"`
	} `json:"error"`
	Event *api.Event `json:"params"`
}

// Connect starts the engine as a panel would, and waits until it answers.
func (b *Browser) Connect() *Engine {
	b.t.Helper()
	e := &Engine{Page: b.open(b.URL(blankPage), true), inbox: &inbox{waiting: map[string]chan response{}}}
	must(b.t, chromedp.Listen(e.Page.ctx, e.receive))
	Send(e.Page, runtime.AddBinding, runtime.AddBindingParams{Name: "toTest"})
	e.Page.Run(`
		globalThis.channel = new BroadcastChannel("bobbin");
		channel.onmessage = ({ data }) => {
			if (data?.method === "event" || (String(data?.id).startsWith("test-") && !data.method)) toTest(JSON.stringify(data));
		};`)
	e.Page.WaitFor(`chrome.runtime.sendMessage({ type: "engine.start" }).then(() => true)`)
	e.WaitReady("")
	return e
}

// With is the same engine, for a subtest.
func (e *Engine) With(t testing.TB) *Engine {
	return &Engine{Page: e.Page.With(t), inbox: e.inbox}
}

// WaitReady waits until an engine answers whose stream is not the old one, and returns its stream.
func (e *Engine) WaitReady(old string) string {
	e.Page.t.Helper()
	var meta api.Meta
	Eventually(e.Page.t, "the engine to start", func() (err error) {
		// Nothing may be listening yet, so ask again instead of waiting long.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if meta, err = api.MetaGet.Call(ctx, e, api.Empty{}); err == nil && meta.Stream == old {
			return errors.New("the old one still answers")
		}
		return err
	})
	return meta.Stream
}

// Call implements api.Caller. It posts the request once, and may be used from any goroutine.
func (e *Engine) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	id, answered := "test-"+rand.Text(), make(chan response, 1)
	request, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	if err != nil {
		return nil, api.Errorf(api.Invalid, "the params are not JSON: %w", err)
	}
	e.mu.Lock()
	e.waiting[id] = answered
	e.mu.Unlock()
	if _, err := evaluate[any](e.Page, "channel.postMessage(JSON.parse("+Literal(string(request))+"))"); err != nil {
		return nil, api.Errorf(api.Unavailable, "post %s: %w", method, err)
	}
	ctx, cancel := context.WithTimeout(ctx, chromium.Timeout)
	defer cancel()
	select {
	case answer := <-answered:
		if answer.Error != nil {
			return nil, &api.Error{Kind: answer.Error.Data.Kind, Message: answer.Error.Message}
		}
		return answer.Result, nil
	case <-e.Page.ctx.Done():
		return nil, api.Errorf(api.Unavailable, "the browser ended before %s was answered", method)
	case <-ctx.Done():
		return nil, api.Errorf(api.Unavailable, "%s was not answered: %w", method, ctx.Err())
	}
}

// Call runs a method that must succeed.
func Call[P, R any](e *Engine, method api.Method[P, R], params P) R {
	e.Page.t.Helper()
	result, err := method.Call(context.Background(), e, params)
	if err != nil {
		e.Page.t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

// WaitStatus waits until a thread has a status, and returns the thread.
func (e *Engine) WaitStatus(id string, status api.Status) api.Thread {
	e.Page.t.Helper()
	var thread api.Thread
	Eventually(e.Page.t, "the thread to be "+string(status), func() error {
		if thread = Call(e, api.ThreadsGet, api.ThreadRef{Thread: id}); thread.Status != status {
			return fmt.Errorf("it is %.1000s", Literal(thread))
		}
		return nil
	})
	return thread
}

// WaitEvent returns the first event since Connect that matches, once there is one.
func (e *Engine) WaitEvent(match func(api.Event) bool) api.Event {
	e.Page.t.Helper()
	var found api.Event
	Eventually(e.Page.t, "an event", func() error {
		events := e.Events()
		at := slices.IndexFunc(events, match)
		if at < 0 {
			return fmt.Errorf("none of %d events matches", len(events))
		}
		found = events[at]
		return nil
	})
	return found
}

// Events lists every event since Connect.
func (in *inbox) Events() []api.Event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.events)
}

func (in *inbox) receive(event any) {
	called, ok := event.(*runtime.EventBindingCalled)
	if !ok {
		return
	}
	var message response
	if err := json.Unmarshal([]byte(called.Payload), &message); err != nil {
		panic(fmt.Sprintf("the channel carried a malformed message: %v: %.300s", err, called.Payload))
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if message.Event != nil {
		in.events = append(in.events, *message.Event)
	} else if answered := in.waiting[message.ID]; answered != nil {
		answered <- message
		delete(in.waiting, message.ID)
	}
}
