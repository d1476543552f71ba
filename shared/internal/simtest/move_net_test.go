package simtest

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
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

const hostOrigin = "http://127.0.0.1:7457"

// network lies between a browser and its host. Nothing crosses it until the run says so.
type network struct {
	mu sync.Mutex
	// moving holds the requests and responses on their way, oldest first, and late the copies that come whenever they like.
	moving, late []*packet
	streams      []*stream
	// refusing fails each new request at once. A network that is only slow has packets that nobody delivers.
	refusing bool
}

// packet is a request, and later its response.
type packet struct {
	method, stamp string
	params        []byte
	// response is nil until the host has answered.
	response *engine.HTTPResponse
	// to is nil if nobody waits for the response.
	to chan *engine.HTTPResponse
}

func (p *packet) String() string {
	if p.response != nil {
		return fmt.Sprintf("the response %d to %s", p.response.Status, p.method)
	}
	return "the request " + p.method
}

// cut ends the wait for a packet's response.
func (p *packet) cut() {
	if p.to != nil {
		close(p.to)
		p.to = nil
	}
}

var errCut = errors.New("connection reset")

func (n *network) do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	answered := make(chan *engine.HTTPResponse, 1)
	n.mu.Lock()
	refusing := n.refusing
	if !refusing {
		n.moving = append(n.moving, &packet{method: path.Base(request.URL), stamp: request.Header[api.StampHeader], params: request.Body, to: answered})
	}
	if n.mu.Unlock(); refusing {
		return engine.HTTPResponse{}, engine.ErrNotSent
	}
	select {
	case response, whole := <-answered:
		if !whole {
			return engine.HTTPResponse{}, errCut
		}
		if events, is := response.Body.(*stream); is {
			context.AfterFunc(ctx, func() { _ = events.Close() })
		}
		return *response, nil
	case <-ctx.Done():
		return engine.HTTPResponse{}, ctx.Err()
	}
}

func (n *network) add(to *[]*packet, p *packet) {
	n.mu.Lock()
	defer n.mu.Unlock()
	*to = append(*to, p)
}

// take removes the packet at a place in a list, or gives nil if that is empty.
func (n *network) take(from *[]*packet, at int) *packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(*from) == 0 {
		return nil
	}
	at %= len(*from)
	p := (*from)[at]
	*from = slices.Delete(*from, at, at+1)
	return p
}

func (n *network) refuse(refusing bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.refusing = refusing
}

// serve answers a request as `bobbin serve` does.
func (n *network) serve(host *engine.Engine, p *packet) *engine.HTTPResponse {
	if p.method == "events" {
		events := &stream{frames: make(chan []byte, 1<<12), closed: make(chan struct{})}
		n.mu.Lock()
		defer n.mu.Unlock()
		n.streams = append(n.streams, events)
		return &engine.HTTPResponse{Status: 200, Body: events}
	}
	status := 200
	body, err := host.Call(api.WithStamp(context.Background(), p.stamp), p.method, p.params)
	if err != nil {
		status = 400
		body, _ = json.Marshal(map[string]any{"error": api.AsError(err)})
	} else if p.method == api.MetaGet.Name {
		body = []byte(strings.Replace(string(body), "{", `{"scope":"browser",`, 1))
	}
	return &engine.HTTPResponse{Status: status, Body: io.NopCloser(bytes.NewReader(body))}
}

// publish is the host's listener. Its events wait until they are delivered.
func (n *network) publish(event api.Event) {
	data, _ := json.Marshal(event)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.streams {
		s.waiting = fmt.Appendf(s.waiting, "data: %s\n\n", data)
	}
}

func (n *network) deliverEvents() (delivered bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.streams {
		if len(s.waiting) > 0 && len(s.frames) < cap(s.frames) {
			s.frames <- s.waiting
			s.waiting, delivered = nil, true
		}
	}
	return delivered
}

func (n *network) cutStreams() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.streams {
		_ = s.Close()
	}
	n.streams = nil
}

// stream is the body of /v1/events.
type stream struct {
	frames          chan []byte
	closed          chan struct{}
	closing         sync.Once
	waiting, unread []byte
}

func (s *stream) Read(into []byte) (int, error) {
	if len(s.unread) == 0 {
		select {
		case s.unread = <-s.frames:
		case <-time.After(15 * time.Second):
			s.unread = []byte(":\n\n")
		case <-s.closed:
			return 0, errCut
		}
	}
	count := copy(into, s.unread)
	s.unread = s.unread[count:]
	return count, nil
}

func (s *stream) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}
