package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
)

// tape records a scripted model's replies and then plays them back. The scripted model
// checks the whole history of each request, and that time would flatter the engine.
type tape struct {
	replies [][]byte
	// first and last are the bodies of the latest turn's first and last requests.
	first, last []byte
}

func (t *tape) model(script *enginetest.Model) *enginetest.Model {
	at := 0
	return &enginetest.Model{Site: func(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
		if request.Method != http.MethodPost {
			return script.Do(ctx, request)
		}
		if t.last = request.Body; at == 0 {
			t.first = request.Body
		}
		if at++; at > len(t.replies) {
			response, err := script.Do(ctx, request)
			if err != nil {
				return response, err
			}
			reply, err := io.ReadAll(response.Body)
			if err != nil {
				return response, err
			}
			t.replies = append(t.replies, reply)
		}
		body := io.NopCloser(bytes.NewReader(t.replies[at-1]))
		return engine.HTTPResponse{Status: 200, Header: map[string]string{"content-type": "text/event-stream"}, Body: body}, nil
	}}
}

func (t *tape) lastRequest() (request any) {
	must(json.Unmarshal(t.last, &request))
	return request
}

// longTurn compares a turn of 200 steps, each a model request and a tool call, with a plain loop.
func longTurn(d *driver) []figure {
	const turnSteps, pairs = 200, 15
	h := d.host.(browserHost)
	var replies []enginetest.Reply
	for at := range turnSteps {
		replies = append(replies, enginetest.Call("page_read", map[string]any{"find": fmt.Sprint("item ", at)}))
	}
	script := enginetest.NewModel(enginetest.Sequence(append(replies, enginetest.Say("Done."))...))
	var recorded tape
	var flushing []float64
	var wanted any
	engineTurn := func() float64 {
		thread := d.newThread()
		spans := d.traced(func() { d.play(thread, recorded.model(script)) }).Spans
		wanted, flushing = recorded.lastRequest(), append(flushing, 0)
		for _, s := range spans {
			if s.Kind == fileFlush {
				flushing[len(flushing)-1] += s.End - s.Start
			}
		}
		sent := slices.IndexFunc(spans, func(s span) bool { return s.Kind == apiCall })
		rested := slices.IndexFunc(spans, func(s span) bool { return s.Kind == turnEnd })
		return spans[rested].End - spans[sent].Start
	}
	engineTurn()
	require(len(recorded.replies) == turnSteps+1, "the turn made %d requests", len(recorded.replies))
	toolResult := script.Requests()[1].Results()[0]
	var turns comparison
	interleave(pairs, func(_ int, byEngine bool) {
		if byEngine {
			turns.add(true, engineTurn())
			return
		}
		turns.add(false, h.milliseconds(d.ctx, "plainTurn", h.serve(recorded.model(script))+"/chat/completions", json.RawMessage(recorded.first), toolResult))
		require(reflect.DeepEqual(recorded.lastRequest(), wanted), "the plain loop did not send the engine's requests")
	})
	ratio := turns.ratio("A turn of 200 steps, against a plain loop", 2.5)
	ratio.basis += fmt.Sprintf("; %.0f ms in flushes", median(flushing))
	return []figure{ratio}
}

// betweenStarts lets the last worker's process end, and the browser start a spare one.
const betweenStarts = 700 * time.Millisecond

// coldStart compares the time from a new worker's first order to its first answer from a store with the bare program's.
func coldStart(d *driver) (figures []figure) {
	const pairs, manyThreads = 31, 1000
	h := d.host.(browserHost)
	for _, threads := range []int{0, manyThreads} {
		for range threads {
			d.newThread()
		}
		var starts comparison
		interleave(pairs, func(_ int, byEngine bool) {
			must(h.stop(d.ctx))
			must(h.replaceWorker())
			time.Sleep(betweenStarts)
			if byEngine {
				starts.add(true, h.milliseconds(d.ctx, "timedStart", h.folder, pageText))
			} else {
				starts.add(false, h.milliseconds(d.ctx, "bareStart"))
			}
		})
		must(h.stop(d.ctx))
		must(h.start(d.ctx))
		var listed api.ThreadList
		listing := d.timed(func() { listed = call(d, api.ThreadsList, api.Empty{}) })
		require(len(listed.Threads) == threads, "%d threads are listed", len(listed.Threads))
		ratio := starts.ratio(fmt.Sprintf("Starting with %d threads, against bare Go and SQLite", threads), 1.5)
		ratio.basis += fmt.Sprintf("; the first list of them then takes %.0f ms", listing)
		figures = append(figures, ratio)
	}
	size := func(name string) float64 {
		info, err := os.Stat(filepath.Join(h.built, name))
		must(err)
		return float64(info.Size()) / 1e6
	}
	return append(figures, figure{"MB of the wasm file", size("bobbin.wasm"), 22, fmt.Sprintf("the bare program has %.1f", size("bare.wasm"))})
}

func (h browserHost) milliseconds(ctx context.Context, words ...any) (ms float64) {
	encoded, err := h.order(ctx, words...)
	must(err)
	must(json.Unmarshal(encoded, &ms))
	return ms
}
