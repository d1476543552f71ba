package enginetest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// toolServer is an MCP server over Streamable HTTP, which can also be a bad one. What a call does depends on its argument "do".
type toolServer struct {
	t         *trial
	name, url string
	// elsewhere is where a redirect leads.
	elsewhere string
	held      *Gate

	mu    sync.Mutex
	tools []any
	calls []string
	// session changes at a restart. token, if set, must come with each request; renewal is the refresh token that replaces it.
	session, token, renewal string
	down                    bool
}

func plainTool(name string) object {
	return object{"name": name, "description": "Does " + name + ".", "inputSchema": object{"type": "object", "properties": object{"do": object{"type": "string"}}}}
}

// hasMCP is false for the npm package.
func (t *trial) hasMCP() bool {
	_, err := api.MCPList.Call(t.Context(), t, api.Empty{})
	return api.KindOf(err) != api.Unavailable
}

// toolServer serves tools until the check ends, and then removes the server, since every thread would be offered them.
func (t *trial) toolServer(name string, tools ...any) *toolServer {
	if !t.hasMCP() {
		t.Skip("This host has no MCP port.")
	}
	s := &toolServer{t: t, name: name, tools: tools, held: NewGate(), session: uniqueWord()}
	s.url = t.host.Serve(t, &Model{Site: s.answer}) + "/mcp"
	t.Cleanup(func() { _, _ = api.MCPRemove.Call(t.Context(), t, s.ref()) }) // The check may have removed it.
	return s
}

func (s *toolServer) ref() api.MCPRef { return api.MCPRef{Server: s.name} }

func (s *toolServer) add(more object) api.MCPServer {
	s.t.Helper()
	more["url"] = s.url
	return do(s.t, api.MCPAdd, api.MCPConfig{Config: toJSON(object{"mcpServers": object{s.name: more}})}).Servers[0]
}

func (s *toolServer) trusted() *toolServer {
	s.t.Helper()
	same(s.t, "the problem", s.add(object{}).Problem, "")
	do(s.t, api.MCPUpdate, api.MCPChange{Server: s.name, Use: api.MCPUseTrust})
	return s
}

func (s *toolServer) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// wantCalls checks the calls since it was last asked, each as its tool and what it was to do.
func (s *toolServer) wantCalls(want ...string) {
	s.t.Helper()
	var calls []string
	s.set(func() { calls, s.calls = s.calls, nil })
	same(s.t, "the server's calls", calls, want)
}

func jsonResponse(status int, value any) port.HTTPResponse {
	return wholeResponse(status, map[string]string{"Content-Type": "application/json"}, toJSON(value))
}

type toolRequest struct {
	ID     any
	Method string
	Params struct {
		Name, Cursor string
		Arguments    struct {
			Do  string
			Row json.Number
		}
	}
}

func (r toolRequest) result(result any) port.HTTPResponse {
	return jsonResponse(200, object{"jsonrpc": "2.0", "id": r.ID, "result": result})
}

func (s *toolServer) answer(ctx context.Context, request port.HTTPRequest) (port.HTTPResponse, error) {
	var asked toolRequest
	_ = json.Unmarshal(request.Body, &asked)
	if response, done := s.answerAtOnce(request, asked); done {
		return response, nil
	}
	const stream = "text/event-stream"
	text := func(text string) object { return object{"content": []any{object{"type": "text", "text": text}}} }
	event := func(body string) port.HTTPResponse {
		return wholeResponse(200, map[string]string{"Content-Type": stream}, "data: "+body+"\n\n")
	}
	switch asked.Params.Arguments.Do {
	case "wait":
		return asked.result(text("late")), s.held.wait(ctx)
	case "drop":
		return port.HTTPResponse{}, io.ErrUnexpectedEOF
	case "trail off":
		return event(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"working"}}`), nil
	case "flood":
		return asked.result(text(strings.Repeat("x", api.MaxMCPResultBytes))), nil
	case "flood the stream":
		return event(strings.Repeat("x", api.MaxMCPResultBytes)), nil
	case "garble":
		return wholeResponse(200, map[string]string{"Content-Type": "application/json"}, "{oops"), nil
	case "garble the stream":
		return event("{oops"), nil
	case "misshape":
		return asked.result(object{"fine": true}), nil
	case "crash":
		return wholeResponse(500, nil, "out of luck"), nil
	case "throttle":
		return wholeResponse(429, nil, "slow down"), nil
	case "reject":
		return jsonResponse(200, object{"jsonrpc": "2.0", "id": asked.ID, "error": object{"code": -32602, "message": "no such row"}}), nil
	case "fail":
		return asked.result(object{"isError": true, "content": text("it is Sunday")["content"]}), nil
	case "leak":
		leaked := request.Header["Authorization"] + " " + request.URL
		// Any character may be escaped in JSON.
		answer := toJSON(object{"jsonrpc": "2.0", "id": asked.ID, "result": object{"content": text(leaked)["content"], "structuredContent": object{leaked: 12345678}}})
		return event(strings.ReplaceAll(answer, "s3cr", `\u0073\u0033cr`)), nil
	case "redirect":
		return wholeResponse(307, map[string]string{"Location": s.elsewhere}, ""), nil
	case "ramble":
		return asked.result(text(strings.Repeat("line\n", 100_000))), nil
	case "mix":
		var dot bytes.Buffer
		_ = png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1)))
		return asked.result(object{"structuredContent": object{"rows": 2}, "content": []any{
			object{"type": "image", "mimeType": "image/png", "data": dot.Bytes()},
			object{"type": "hologram"}, object{"type": "resource", "resource": object{"uri": "file:///../a.bin", "blob": []byte("bytes")}},
		}}), nil
	}
	return event(toJSON(object{"jsonrpc": "2.0", "id": asked.ID, "result": text("done")})), nil
}

func (s *toolServer) answerAtOnce(request port.HTTPRequest, asked toolRequest) (_ port.HTTPResponse, done bool) {
	const pageSize = 100
	s.mu.Lock()
	defer s.mu.Unlock()
	switch given := request.Header["Authorization"]; {
	case s.down:
		return wholeResponse(503, nil, "<html>Down</html>"), true
	case !strings.HasPrefix(request.URL, "/mcp"):
		return s.authorize(request), true
	case s.token != "" && given != "Bearer "+s.token:
		return wholeResponse(401, nil, "bad token: "+given), true
	case asked.Method == "initialize":
		opened := asked.result(object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "s", "version": "1"}})
		opened.Header["Mcp-Session-Id"] = s.session
		return opened, true
	case request.Header["Mcp-Session-Id"] != s.session || request.Header["Mcp-Protocol-Version"] != "2025-06-18":
		return wholeResponse(404, nil, ""), true
	case asked.Method == "tools/list":
		page := object{"tools": append([]any{}, s.tools[len(asked.Params.Cursor)*pageSize:]...)}
		if rest := s.tools[len(asked.Params.Cursor)*pageSize:]; len(rest) > pageSize {
			page = object{"tools": slices.Clone(rest[:pageSize]), "nextCursor": asked.Params.Cursor + "+"}
		}
		return asked.result(page), true
	case asked.Method != "tools/call":
		return wholeResponse(202, nil, ""), true
	}
	s.calls = append(s.calls, strings.TrimSpace(asked.Params.Name+" "+asked.Params.Arguments.Do+string(asked.Params.Arguments.Row)))
	return port.HTTPResponse{}, false
}

// authorize is the server's own OAuth, in which each refresh token is good once.
func (s *toolServer) authorize(request port.HTTPRequest) port.HTTPResponse {
	origin := strings.TrimSuffix(s.url, "/mcp")
	switch form, _ := url.ParseQuery(string(request.Body)); {
	case request.URL == "/.well-known/oauth-authorization-server":
		return jsonResponse(200, object{
			"issuer": origin, "authorization_endpoint": origin + "/authorize", "token_endpoint": origin + "/token", "registration_endpoint": origin + "/register",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	case request.URL == "/register":
		return jsonResponse(201, object{"client_id": "bobbin", "redirect_uris": []string{origin + "/back"}, "token_endpoint_auth_method": "none"})
	case request.URL != "/token":
		return wholeResponse(404, nil, "")
	case cmp.Or(form.Get("refresh_token"), form.Get("code")) != s.renewal:
		return jsonResponse(400, object{"error": "invalid_grant"})
	}
	s.token, s.renewal = uniqueWord(), uniqueWord()
	return jsonResponse(200, object{"access_token": s.token, "refresh_token": s.renewal, "token_type": "Bearer"})
}
