package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// protocolVersion is the last that opens with initialize. Later ones open with a request that ends some older servers.
const protocolVersion = "2025-11-25"

type session struct {
	client *Client
	key    string
	// secrets are those that it began with, which a removed server's last answer may still repeat.
	secrets []string
	sdk     *mcp.ClientSession
	// process is nil over HTTP.
	process *process
	agreed  atomic.Value
}

// exchange is what the layers below the SDK learn of one request. It travels in that request's context.
type exchange struct {
	fail   context.CancelCauseFunc
	answer atomic.Pointer[jsonrpc.Response]
}

type exchangeKey struct{}

func begin(ctx context.Context) (context.Context, *exchange) {
	ctx, fail := context.WithCancelCause(ctx)
	begun := &exchange{fail: fail}
	return context.WithValue(ctx, exchangeKey{}, begun), begun
}

// fail ends a request with a fault, which the SDK would pass on only as words, or try to get past.
func fail(ctx context.Context, err error) error {
	if under, found := ctx.Value(exchangeKey{}).(*exchange); found {
		under.fail(err)
	}
	return err
}

func (s *session) connect(ctx context.Context, saved record) (err error) {
	const resumptions = 2
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: saved.URL, HTTPClient: &http.Client{Transport: s}, DisableStandaloneSSE: true, MaxRetries: resumptions, MaxEventSize: -1,
	}
	ctx, opening := begin(ctx)
	defer opening.fail(nil)
	if saved.Command != "" {
		if s.process, err = start(saved); err != nil {
			return s.explain(ctx, opening, err)
		}
		transport = s.process.transport()
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "bobbin", Version: api.Version}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if s.sdk, err = client.Connect(ctx, &tap{Transport: transport, agreed: &s.agreed, process: s.process}, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion}); err != nil {
		s.process.stop()
		return s.explain(ctx, opening, err)
	}
	return nil
}

func (s *session) Request(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	var given struct {
		Cursor, Name string
		Arguments    json.RawMessage
	}
	_, err := s.client.read(s.key)
	if err = errors.Join(err, json.Unmarshal(params, &given)); err != nil {
		return nil, err
	}
	ctx, asked := begin(ctx)
	defer asked.fail(nil)
	switch offers := s.sdk.InitializeResult().Capabilities; {
	case method == "tools/call":
		_, err = s.sdk.CallTool(ctx, &mcp.CallToolParams{Name: given.Name, Arguments: given.Arguments})
	case offers != nil && offers.Tools == nil:
		return json.RawMessage(`{}`), nil
	default:
		_, err = s.sdk.ListTools(ctx, &mcp.ListToolsParams{Cursor: given.Cursor})
	}
	if answer := asked.answer.Load(); answer != nil && answer.Error == nil {
		return blankJSON(answer.Result, s.blanker())
	}
	return nil, s.explain(ctx, asked, err)
}

func (s *session) Close() {
	s.process.stop()
	_ = s.sdk.Close() // The server forgets the session by itself in time.
}

func (s *session) blanker() func(string) string {
	saved, _ := s.client.read(s.key)
	return s.client.vault.Blanker(slices.Concat(s.secrets, saved.secrets()))
}

var errNotMCP = &engine.MCPError{Fault: engine.MCPMalformed, Detail: "it is not a message of MCP"}

var (
	undecodable = regexp.MustCompile(`failed to decode|unsupported content type|malformed|unmarshal|invalid (character|message|request|trailing)`)
	// preamble is what the SDK and net/http put before a cause.
	preamble = regexp.MustCompile(`(calling|sending|Post|Get) "[^"]*": |rejected by transport: |connection closed: |client is closing: | \(session ID: [^)]*\)`)
)

func (s *session) explain(ctx context.Context, asked *exchange, err error) error {
	fault := engine.MCPError{Detail: preamble.ReplaceAllString(err.Error(), "")}
	known, found := errors.AsType[*engine.MCPError](errors.Join(context.Cause(ctx), err))
	var answered *jsonrpc.Error
	switch answer := asked.answer.Load(); {
	case found:
		fault = *known
	case answer != nil && errors.As(answer.Error, &answered):
		fault = engine.MCPError{Fault: engine.MCPAnswered, Detail: answered.Message}
	case undecodable.MatchString(fault.Detail):
		fault = *errNotMCP
	case s.process != nil && ctx.Err() == nil:
		fault.Detail = s.process.lastWords(s.blanker())
	}
	fault.Detail = s.blanker()(fault.Detail)
	return &fault
}

// tap gives each exchange its answer as it came. The SDK's types would refuse a list for one odd tool, and take any object for a result.
type tap struct {
	mcp.Transport
	mcp.Connection
	agreed  *atomic.Value
	process *process
	// open holds an *exchange by its request's id.
	open sync.Map
}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, is := message.(*jsonrpc.Request); is && request.IsCall() {
		t.open.Store(request.ID, ctx.Value(exchangeKey{}))
		context.AfterFunc(ctx, func() { t.open.Delete(request.ID) })
	}
	defer t.process.stopIfStuck(ctx)()
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	answer, is := message.(*jsonrpc.Response)
	if !is {
		return message, err
	}
	waiting, _ := t.open.LoadAndDelete(answer.ID)
	if asked, found := waiting.(*exchange); found {
		asked.answer.Store(answer)
	}
	if t.agreed.Load() != nil {
		return &jsonrpc.Response{ID: answer.ID, Result: json.RawMessage(`{}`), Error: answer.Error}, err
	}
	var opened struct{ ProtocolVersion string }
	_ = json.Unmarshal(answer.Result, &opened) // The SDK reports it.
	t.agreed.Store(opened.ProtocolVersion)
	return answer, err
}
