package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

const pairedOrigin = "http://127.0.0.1:7457"

// lending is a browser's engine, its host, and a thread that has moved there. Its time is virtual.
type lending struct {
	*rig
	host   *rig
	wire   *wire
	tabs   *tabs
	thread string
}

// lend runs a test on a thread whose first message, sent before the move, names before.example.
func lend(t *testing.T, play func(*lending)) {
	synctest.Test(t, func(t *testing.T) {
		model := enginetest.NewModel(done)
		l := &lending{
			rig:  &rig{TB: t, disk: crashdisk.New(1), model: model},
			host: &rig{TB: t, disk: crashdisk.New(2), model: model},
			wire: &wire{model: model, scope: api.ScopeBrowser}, tabs: &tabs{},
		}
		l.startHost()
		l.startBrowser()
		for _, side := range []*rig{l.rig, l.host} {
			do(side, api.ConnectionsPut, api.Connection{ID: "c", Kind: api.KindChat, BaseURL: "http://127.0.0.1:1/v1"})
		}
		do(l.rig, api.HostsAttach, api.HostAddress{URL: pairedOrigin})
		l.thread = do(l.rig, api.ThreadsCreate, api.CreateParams{Connection: "c", Model: enginetest.ModelName, Title: "Pages", ContextTokens: 200_000}).ID
		l.ask(l.thread, "Start at before.example please.")
		l.move(api.PlaceHost)
		play(l)
	})
}

func (l *lending) open(side *rig, ports engine.Ports, listener func(api.Event)) {
	ports.Disk, ports.Modules = side.disk, side.modules
	opened, err := engine.Open(ports, listener)
	side.must(err)
	side.Engine = opened
	side.Cleanup(func() { side.must(opened.Close()) })
	synctest.Wait()
}

func (l *lending) startHost() {
	l.open(l.host, engine.Ports{HTTP: l.model, Browsers: l.wire}, l.wire.publish)
	l.wire.host.Store(l.host.Engine)
}

func (l *lending) startBrowser() { l.open(l.rig, engine.Ports{HTTP: l.wire, App: l.tabs}, nil) }

func (l *lending) move(to api.Place) {
	do(l.rig, api.ThreadsMove, api.MoveParams{Thread: l.thread, To: to})
}

// script has the model make one call in each turn, and then end it.
func (l *lending) script(tool, arguments string) {
	l.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		if len(request.Results())+len(request.Images()) == 0 {
			return enginetest.Call(tool, arguments)
		}
		return enginetest.Say("Done.")
	})
}

// settled is the thread as its host has it, once no turn runs.
func (l *lending) settled() api.Thread {
	l.Helper()
	for range 600 {
		synctest.Wait()
		if thread := l.host.get(l.thread); thread.Status != api.StatusRunning {
			return thread
		}
		time.Sleep(100 * time.Millisecond)
	}
	l.Fatal("the turn does not end")
	return api.Thread{}
}

func (l *lending) send(from *rig, text string) api.Thread {
	l.Helper()
	do(from, api.TurnSend, api.SendParams{Thread: l.thread, Text: text})
	return l.settled()
}

// allow answers as a panel does, to the question that the browser shows.
func (l *lending) allow(always bool) api.Thread {
	l.Helper()
	do(l.rig, api.TurnAnswer, api.AnswerParams{Thread: l.thread, Question: l.get(l.thread).Question.ID, Allow: true, Always: always})
	return l.settled()
}

func (l *lending) lastRequest() enginetest.Request {
	requests := l.model.Requests()
	return requests[len(requests)-1]
}

func (l *lending) wantResult(start string) {
	l.Helper()
	if results := l.lastRequest().Results(); len(results) != 1 || !strings.HasPrefix(results[0], start) {
		l.Fatalf("the model was told %.300q, want %q", results, start)
	}
}

// tabs is a browser's App, which answers as it is told to.
type tabs struct {
	mu     sync.Mutex
	calls  []engine.AppCall
	answer func(context.Context, engine.AppCall) transcript.Report
}

func (*tabs) Tools() []string {
	return []string{"page_open", "page_read", "page_act", "page_screenshot"}
}

func (*tabs) Fence(context.Context, string, int64) error { return nil }

func (t *tabs) Call(ctx context.Context, call engine.AppCall) (transcript.Report, error) {
	t.mu.Lock()
	t.calls = append(t.calls, call)
	t.mu.Unlock()
	if t.answer == nil {
		return transcript.Reportf(transcript.OutcomeOK, "Did it."), nil
	}
	return t.answer(ctx, call), ctx.Err()
}

func (t *tabs) last() engine.AppCall { return t.calls[len(t.calls)-1] }

// wire is a browser's HTTP port, and stands for the server around its host. It sends each event and page request twice.
type wire struct {
	model *enginetest.Model
	host  atomic.Pointer[engine.Engine]
	scope api.Scope

	mu      sync.Mutex
	streams map[chan []byte]bool
	// lies rewrites all that the host sends.
	lies *strings.Replacer
}

func (*wire) Owns(string) bool { return false }

func (w *wire) Listens(string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.streams) > 0
}

func (w *wire) lie(oldAndNew ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lies = strings.NewReplacer(oldAndNew...)
}

func (w *wire) asTold(truth []byte) []byte {
	if w.lies == nil {
		return truth
	}
	return []byte(w.lies.Replace(string(truth)))
}

func (w *wire) publish(event api.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	encoded, _ := json.Marshal(event)
	for stream := range w.streams {
		if stream <- w.asTold(encoded); event.Type == api.EventPage || event.Type == api.EventAgent {
			stream <- w.asTold(encoded)
		}
	}
}

func (w *wire) follow(ctx context.Context) io.ReadCloser {
	from, to := io.Pipe()
	stream := make(chan []byte, 1000)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.streams == nil {
		w.streams = map[chan []byte]bool{}
	}
	w.streams[stream] = true
	go func() {
		for ctx.Err() == nil {
			select {
			case event := <-stream:
				_, _ = fmt.Fprintf(to, "data: %s\n\n", event)
			case <-ctx.Done():
			}
		}
		to.CloseWithError(ctx.Err())
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.streams, stream)
	}()
	return from
}

func (w *wire) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	method, host := path.Base(request.URL), w.host.Load()
	switch {
	case !strings.HasPrefix(request.URL, pairedOrigin):
		return w.model.Do(ctx, request)
	case method == "events":
		return engine.HTTPResponse{Status: 200, Body: w.follow(ctx)}, nil
	}
	result, err := host.Call(ctx, method, request.Body)
	if slices.Contains([]string{api.PagesTake.Name, api.PagesReport.Name, api.AgentsTake.Name, api.AgentsReply.Name}, method) {
		_, _ = host.Call(ctx, method, request.Body)
	}
	status := 200
	if failure, failed := errors.AsType[*api.Error](err); failed {
		status = 400
		result, _ = json.Marshal(map[string]any{"error": failure})
	} else if method == api.MetaGet.Name {
		result = fmt.Appendf(result[:len(result)-1], `,"scope":%q,"origins":["https://public.example"]}`, w.scope)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return engine.HTTPResponse{Status: status, Body: io.NopCloser(bytes.NewReader(w.asTold(result)))}, ctx.Err()
}
