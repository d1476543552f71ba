package enginetest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// ModelName is the model that a Model lists, unless it is given others.
const ModelName = "scripted"

// Model is a scripted model server. It speaks the chat format under /v1 and Ollama's
// under /api, and refuses what the real APIs refuse before its script sees a request.
//
// It is an engine.HTTP that answers in process, with no goroutine or timer of its own.
// Used that way it gets no key, since adding one is the host's work.
// Set its fields before the first request.
type Model struct {
	// Key, if set, must come with every request as a bearer token.
	Key string
	// Window, if set, is the most tokens that a request may hold; see Request.Tokens.
	// An Ollama request is also held to its own num_ctx.
	Window int
	// Models, if set, are the only models that exist. Otherwise any name is accepted.
	Models []string

	mu       sync.Mutex
	script   Script
	requests []Request
}

// NewModel returns a model that answers by script.
func NewModel(script Script) *Model { return &Model{script: script} }

// SetScript replaces the script for later requests.
func (m *Model) SetScript(script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// Requests lists every request for a reply so far, refused ones included.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Do answers one HTTP request. Only the path of its URL counts.
func (m *Model) Do(ctx context.Context, request port.HTTPRequest) (port.HTTPResponse, error) {
	target, err := url.Parse(request.URL)
	if err != nil {
		return port.HTTPResponse{}, fmt.Errorf("%w: %w", port.ErrNotSent, err)
	}
	header := map[string]string{}
	for name, value := range request.Header {
		header[strings.ToLower(name)] = value
	}
	switch request.Method + " " + target.Path {
	case "POST /v1/chat/completions":
		return m.reply(ctx, Request{Kind: api.KindChat, Header: header, Body: request.Body})
	case "POST /api/chat":
		return m.reply(ctx, Request{Kind: api.KindOllama, Header: header, Body: request.Body})
	case "GET /v1/models":
		return m.list(api.KindChat, header), nil
	case "GET /api/tags":
		return m.list(api.KindOllama, header), nil
	}
	return wholeResponse(404, map[string]string{"content-type": "text/plain"}, "404 page not found"), nil
}

func (m *Model) reply(ctx context.Context, request Request) (port.HTTPResponse, error) {
	refused := m.admit(&request)
	if refused != nil {
		request.Refused = refused.message
	}
	m.mu.Lock()
	m.requests = append(m.requests, request)
	script, number := m.script, len(m.requests)
	m.mu.Unlock()
	if refused != nil {
		return refused.response(request.Kind, nil), nil
	}
	reply := script(request)
	if err := reply.Hold.wait(ctx); err != nil {
		return port.HTTPResponse{}, err
	}
	switch {
	case reply.Body != "":
		return wholeResponse(max(reply.Status, 200), reply.Header, reply.Body), nil
	case reply.Status != 0:
		return modelRefusal{status: reply.Status, message: reply.Error}.response(request.Kind, reply.Header), nil
	}
	return streamReply(ctx, request, reply, number), nil
}

func (m *Model) list(kind api.ConnectionKind, header map[string]string) port.HTTPResponse {
	if refused := m.checkKey(header); refused != nil {
		return refused.response(kind, nil)
	}
	names := m.Models
	if names == nil {
		names = []string{ModelName}
	}
	entries := []object{}
	for _, name := range names {
		if kind == api.KindOllama {
			entries = append(entries, object{"name": name, "model": name})
		} else {
			entries = append(entries, object{"id": name, "object": "model"})
		}
	}
	if kind == api.KindOllama {
		return wholeResponse(200, nil, toJSON(object{"models": entries}))
	}
	return wholeResponse(200, nil, toJSON(object{"object": "list", "data": entries}))
}

func wholeResponse(status int, header map[string]string, body string) port.HTTPResponse {
	lower := map[string]string{"content-type": "application/json"}
	for name, value := range header {
		lower[strings.ToLower(name)] = value
	}
	return port.HTTPResponse{Status: status, Header: lower, Body: io.NopCloser(strings.NewReader(body))}
}

type object = map[string]any

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
