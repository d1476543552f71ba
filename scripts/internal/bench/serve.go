package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const (
	crowdSize   = 200
	crowdPieces = 100
	crowdPairs  = 7
)

// crowd is many threads on one host, which take a turn together: a file is written, and a reply streams.
type crowd struct {
	*served
	model   *enginetest.Model
	threads []string
	rounds  int

	heard, lost, unwarned int
}

func measureServe(s *stage) []figure {
	c := &crowd{served: s.serve(), model: enginetest.NewModel(nil)}
	models := httptest.NewServer(modelserver.Handler(c.model))
	s.onClose(func() {
		models.CloseClientConnections()
		models.Close()
	})
	callServed(c.served, api.ConnectionsPut, api.Connection{ID: connection, Kind: api.KindChat, BaseURL: models.URL + "/v1"})
	for range crowdSize {
		params := api.CreateParams{Connection: connection, Model: enginetest.ModelName, Title: "Benchmark", ContextTokens: wholeHistory}
		c.threads = append(c.threads, callServed(c.served, api.ThreadsCreate, params).ID)
	}
	var times comparison
	interleave(crowdPairs, func(_ int, stalled bool) { times.add(stalled, c.round(stalled)) })
	return []figure{
		{fmt.Sprintf("Events lost with %d threads running at once", crowdSize), float64(c.lost), 0, fmt.Sprintf("%d events in %d rounds", c.heard, c.rounds)},
		times.ratio("Their turns beside a stalled client, against none", 1.2),
		{"Stalled clients that missed events and were not told", float64(c.unwarned), 0, fmt.Sprintf("of %d", crowdPairs)},
	}
}

// round returns the time from the moment that every thread is in a model request until a client has heard them all end.
func (c *crowd) round(withStalled bool) (ms float64) {
	ctx, cancel := context.WithTimeout(c.ctx, longestTurn)
	defer cancel()
	if c.rounds++; withStalled {
		defer c.stall(ctx)()
	}
	c.flood()

	var pieces []string
	for at := range crowdPieces {
		pieces = append(pieces, fmt.Sprintf("%d.%d,", c.rounds, at))
	}
	var arrived atomic.Int64
	gate, full := enginetest.NewGate(), make(chan struct{})
	c.model.SetScript(func(request enginetest.Request) enginetest.Reply {
		if len(request.Results()) > 0 {
			return enginetest.Say(pieces...)
		}
		reply := enginetest.Call("write", map[string]string{"path": "note.txt", "content": pieces[0]})
		if reply.Hold = gate; arrived.Add(1) == crowdSize {
			close(full)
		}
		return reply
	})
	ended := c.listen(ctx, strings.Join(pieces, ""))
	for _, thread := range c.threads {
		callServed(c.served, api.TurnSend, api.SendParams{Thread: thread, Text: "Go on."})
	}
	select {
	case <-full:
	case <-ctx.Done():
		require(false, "only %d threads were in a model request at once", arrived.Load())
	}
	began := time.Now()
	gate.Open()
	must(<-ended)
	return time.Since(began).Seconds() * 1000
}

// listen counts each gap in the numbers, and each thread whose deltas, file or reply it did not hear whole.
func (c *crowd) listen(ctx context.Context, reply string) <-chan error {
	stream, err := c.open(ctx, http.MethodGet, "events", nil)
	must(err)
	ended := make(chan error, 1)
	go func() {
		defer stream.Close()
		streamed, said, wrote, resting, last := map[string]string{}, map[string]string{}, map[string]bool{}, 0, int64(0)
		ended <- eventsIn(stream, func(event api.Event) bool {
			if c.heard++; event.Type == "" || (last != 0 && event.Seq != last+1) {
				c.lost++
			}
			switch last = event.Seq; {
			case event.Delta != nil:
				streamed[event.Thread] += event.Delta.Text
			case event.Message != nil:
				said[event.Thread] = event.Message.Text()
			case event.Type == api.EventFiles:
				wrote[event.Thread] = true
			case event.Status != "" && event.Status != api.StatusRunning:
				if resting++; streamed[event.Thread] != reply || said[event.Thread] != reply || !wrote[event.Thread] {
					c.lost++
				}
			}
			return resting < crowdSize
		})
	}()
	return ended
}

// flood makes more events than the host keeps, and than any socket's buffers hold.
func (c *crowd) flood() {
	for at := range 32 << 20 / api.MaxInstructionBytes {
		callServed(c.served, api.SettingsSet, api.SettingsChange{Instructions: new(fmt.Sprint(at, strings.Repeat("x", api.MaxInstructionBytes-10)))})
	}
	callServed(c.served, api.SettingsSet, api.SettingsChange{Instructions: new("")})
}

// stall opens a stream that nobody reads until wake is called. A reset, or after a minute its end, then shows that the host's writes to it were held up.
func (c *crowd) stall(ctx context.Context) (wake func()) {
	stream, err := c.open(ctx, http.MethodGet, "events", nil)
	must(err)
	return func() {
		defer stream.Close()
		var last api.Event
		dropped := eventsIn(stream, func(event api.Event) bool {
			if event.Type != "" && last.Seq != 0 && event.Seq != last.Seq+1 {
				c.unwarned++
			}
			last = event
			return event.Type == api.EventSettings
		})
		require(dropped != nil || last.Type == "" || c.unwarned > 0, "the client that was to stall kept up")
	}
}
