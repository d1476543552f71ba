package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// A panelRig is the built extension with its panel in the tab in front, and a scripted model.
type panelRig struct {
	extension
	session *chromium.Session
	panel   *tab
	// handler answers the model's next request.
	handler atomic.Pointer[http.Handler]
}

const panelWidth, panelHeight = 400, 760

func (s *stage) panelRig(options ...chromedp.ExecAllocatorOption) *panelRig {
	built := s.folder()
	must(s.checkout.Extension(s.ctx, built))
	r := &panelRig{}
	r.session, r.panel = s.launch(s.folder(), options...)
	must(r.session.Load(built))
	ctx, cancel := context.WithCancel(s.ctx)
	r.extension = extension{ctx: ctx, own: backgroundTab(s, r.session)}
	r.serve(scripted())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { (*r.handler.Load()).ServeHTTP(w, request) }))
	s.onClose(func() { cancel(); server.CloseClientConnections(); server.Close() })
	eventually(ctx, "the engine to start", func() bool {
		started, _ := r.own.evaluate(channelClient)
		return string(started) == "true"
	})
	ask(r.extension, api.ConnectionsPut, api.Connection{ID: connection, Kind: api.KindChat, BaseURL: server.URL + "/v1"})
	ask(r.extension, api.SettingsSet, api.SettingsChange{DefaultModel: &api.ModelRef{Connection: connection, Model: enginetest.ModelName}})
	must(chromedp.Do(r.panel.ctx, chromedp.EmulateViewport(panelWidth, panelHeight)))
	_, err := chromedp.Call(r.panel.ctx, page.Navigate, page.NavigateParams{URL: r.session.URL("panel.html#/new")})
	must(err)
	r.await(`document.querySelector(".greeting")`)
	return r
}

func scripted(replies ...enginetest.Reply) http.Handler {
	return modelserver.Handler(enginetest.NewModel(enginetest.Sequence(replies...)))
}

func (r *panelRig) serve(handler http.Handler) { r.handler.Store(&handler) }

func (r *panelRig) await(expression string) {
	eventually(r.ctx, expression, func() bool {
		value, _ := r.panel.evaluate("Boolean(" + expression + ")")
		return string(value) == "true"
	})
}

// number is what an expression, or its promise, comes to in the panel.
func (r *panelRig) number(expression string) (number float64) {
	value, err := r.panel.evaluate(expression)
	must(err)
	must(json.Unmarshal(value, &number))
	return number
}

// visit goes to a place in the panel, and gives the milliseconds until a frame in which the condition holds has been drawn.
func (r *panelRig) visit(place, condition string) float64 {
	return r.timed(fmt.Sprintf("location.hash = %q", place), condition)
}

func (r *panelRig) timed(action, condition string) float64 {
	return r.number(`new Promise((resolve) => {
		const start = performance.now();
		const look = () => (` + condition + `) ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
		` + action + `;
		requestAnimationFrame(look);
	})`)
}

func (r *panelRig) newThread(title string) string {
	return ask(r.extension, api.ThreadsCreate, api.CreateParams{Connection: connection, Model: enginetest.ModelName, Title: title, ContextTokens: wholeHistory}).ID
}

// turn sends a message, to which the model gives these replies.
func (r *panelRig) turn(message api.SendParams, replies ...enginetest.Reply) {
	r.serve(scripted(replies...))
	ask(r.extension, api.TurnSend, message)
	r.awaitEnd(message.Thread)
}

func (r *panelRig) awaitEnd(thread string) {
	for deadline := time.Now().Add(longestTurn); ; time.Sleep(100 * time.Millisecond) {
		if now := ask(r.extension, api.ThreadsGet, api.ThreadRef{Thread: thread}); now.Status != api.StatusRunning || time.Now().After(deadline) {
			require(now.Status == api.StatusIdle, "the turn is %s: %s %+v", now.Status, now.Reason, now.Question)
			return
		}
	}
}

// threadOfEmptyFiles has them all in the folder flat.
func (r *panelRig) threadOfEmptyFiles(count int) string {
	thread := r.newThread("Files")
	params := api.AddParams{Thread: thread, Name: "flat", Transfer: ask(r.extension, api.TransfersWrite, api.TransferWrite{Data: []byte{}}).Transfer}
	for number := range count {
		params.Files = append(params.Files, api.AddedFile{Path: flatPath(number)})
	}
	ask(r.extension, api.FilesAdd, params)
	return thread
}
