package enginetest

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// ModelName is the model that a Model lists, unless it is given others.
const ModelName = "scripted"

// Model is a scripted model server. It speaks all five formats, each at its usual
// path, and refuses what the real APIs refuse before its script sees a request.
//
// It is an engine.HTTP that answers in process, with no goroutine or timer of its own.
// Used that way it gets no key, since adding one is the host's work.
// Set its fields before the first request.
type Model struct {
	// Key, if set, must come with every request, in the header of its format.
	Key string
	// Window, if set, is the most tokens that a request may hold; see Request.Tokens.
	// An Ollama request is also held to its own num_ctx.
	Window int
	// Models, if set, are the only models that exist, with those pulled since. Otherwise any name is accepted.
	Models []string
	// Traits is what the lists say of a model, as far as their format can. What it lacks is refused.
	Traits map[string]api.Traits
	// Lacks is refused for every model, and no list warns of it.
	Lacks []transcript.Feature
	// Pull decides how a download goes. It may set Error, and Pause or Break, which come halfway. By default it succeeds.
	Pull func(model string) Reply
	// Site, if set, answers every request in the model's place.
	Site func(context.Context, port.HTTPRequest) (port.HTTPResponse, error)

	mu       sync.Mutex
	script   Script
	requests []Request
	pulled   []string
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
	if m.Site != nil {
		return m.Site(ctx, request)
	}
	target, err := url.Parse(request.URL)
	if err != nil {
		return port.HTTPResponse{}, fmt.Errorf("%w: %w", port.ErrNotSent, err)
	}
	header := map[string]string{}
	for name, value := range request.Header {
		header[strings.ToLower(name)] = value
	}
	asked := Request{Header: header, Body: request.Body}
	route := request.Method + " " + target.Path
	if kind, known := replyRoutes[route]; known {
		asked.Kind = kind
		return m.reply(ctx, asked)
	}
	if match := geminiRoute.FindStringSubmatch(route); match != nil {
		asked.Kind, asked.Model, asked.Streamed = api.KindGemini, match[1], match[2] == "streamGenerateContent"
		if asked.Streamed && target.Query().Get("alt") != "sse" {
			return modelRefusal{status: 400, message: "without alt=sse, the stream would be one JSON array"}.response(asked.Kind, nil), nil
		}
		return m.reply(ctx, asked)
	}
	return m.about(ctx, route, target.Query(), asked), nil
}

var (
	replyRoutes = map[string]api.ConnectionKind{
		"POST /v1/messages":         api.KindAnthropic,
		"POST /v1/chat/completions": api.KindChat,
		"POST /v1/responses":        api.KindResponses,
		"POST /api/chat":            api.KindOllama,
	}
	geminiRoute = regexp.MustCompile(`^POST /v1beta/models/(.+):(generateContent|streamGenerateContent)$`)
)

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
	return newAnswer(request, reply, number).response(ctx), nil
}

func wholeResponse(status int, header map[string]string, body string) port.HTTPResponse {
	lower := map[string]string{"content-type": "application/json"}
	for name, value := range header {
		lower[strings.ToLower(name)] = value
	}
	return port.HTTPResponse{Status: status, Header: lower, Body: io.NopCloser(strings.NewReader(body))}
}
