package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"bobbin/shared/api"
)

const (
	proseUnit = "## Kettles\n\nThe **Heron** boils *fastest*, and `KT-200` has a [warranty](https://example.com/w) of two years, which is the longest here.\n\n" +
		"- 1.7 litres\n- Steel\n\n| Kettle | Price |\n|---|--:|\n| Heron | 49 |\n| Wren | 129 |\n\n```js\nconst cheapest = kettles.at(0);\n```\n\n"
	codeUnit = "function total(items) {\n  // Prices include tax.\n  return items.reduce((sum, { price }) => sum + price, 0);\n}\n\n"

	replyBytes, partBytes, deltaBytes = 200_000, 5000, 25
)

// streaming compares the work of the panel's thread for the last part of a reply with that for the first, which has the same text.
func (r *panelRig) streaming(name, opening, unit string) figure {
	const replies = 5
	part := strings.Repeat(unit, partBytes/len(unit))
	mustCall(chromedp.Call(r.panel.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	var cost comparison
	// The first reply only warms the code up, which would make the first part look dear.
	for reply := range replies + 1 {
		thread, pieces := r.newThread("Stream"), make(chan string)
		r.serve(piecemeal(pieces))
		// The question fills the window, so that both parts scroll it.
		ask(r.extension, api.TurnSend, api.SendParams{Thread: thread, Text: strings.Repeat("Go on.\n", 60)})
		r.visit("#/thread/"+thread, `document.querySelector(".streaming")`)
		pieces <- opening
		first := r.workFor(pieces, part, "first")
		for range replyBytes/len(part) - 2 {
			pieces <- part
			time.Sleep(frame)
		}
		last := r.workFor(pieces, part, "last")
		close(pieces)
		r.awaitEnd(thread)
		if r.leave(); reply > 0 {
			cost.add(false, first)
			cost.add(true, last)
		}
	}
	mustCall(chromedp.Call(r.panel.ctx, performance.Disable, cdp.Empty{}))
	return cost.ratio("Streaming the last 5 kB of 200, against the first: "+name, 1)
}

func mustCall[T any](_ T, err error) { must(err) }

// frame is a little longer than one, so that each delta is drawn.
const frame = 20 * time.Millisecond

// workFor streams a part in small deltas, and gives the milliseconds of processor time that the panel's thread took.
func (r *panelRig) workFor(pieces chan<- string, part, name string) float64 {
	awaitDrawn := func(word string) {
		pieces <- word + "\n\n"
		r.await(fmt.Sprintf(`document.querySelector(".streaming .markdown > :last-child > :last-child > :last-child")?.textContent.includes(%q)`, word))
	}
	awaitDrawn(name + "Begins")
	time.Sleep(afterLoad)
	start := r.processorTime()
	for delta := range slices.Chunk([]byte(part), deltaBytes) {
		pieces <- string(delta)
		time.Sleep(frame)
	}
	awaitDrawn(name + "Ends")
	return r.processorTime() - start
}

func (r *panelRig) processorTime() float64 {
	got, err := chromedp.Call(r.panel.ctx, performance.GetMetrics, cdp.Empty{})
	must(err)
	at := slices.IndexFunc(got.Metrics, func(metric *performance.Metric) bool { return metric.Name == "TaskDuration" })
	require(at >= 0, "the browser reports no TaskDuration")
	return got.Metrics[at].Value * 1000
}

// piecemeal streams a chat completion of whatever it is handed, when it is handed it.
func piecemeal(pieces <-chan string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodPost {
			scripted().ServeHTTP(w, request)
			return
		}
		// Until the body is read, the server does not notice that the client has gone.
		_, _ = io.Copy(io.Discard, request.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case <-request.Context().Done():
				return
			case piece, more := <-pieces:
				if !more {
					fmt.Fprint(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`, "\n\ndata: [DONE]\n\n")
					return
				}
				text, _ := json.Marshal(piece)
				fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{"content":%s}}]}`+"\n\n", text)
				_ = http.NewResponseController(w).Flush()
			}
		}
	})
}
