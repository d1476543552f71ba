package mcptest

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"
)

// EverythingScript is the reference server's program, for node.
func EverythingScript(t *testing.T) string {
	t.Helper()
	return installed(t).Path("node_modules/@modelcontextprotocol/server-everything/dist/index.js")
}

// onLoopback has a server listen on a free loopback port, and print that.
const onLoopback = `data:text/javascript,import {Server} from "node:net"; const {listen} = Server.prototype;
Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => console.log("port", this.address().port)) }`

// Everything runs the reference server over Streamable HTTP until the test ends, and returns its URL.
func Everything(t *testing.T) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), "node", "--import", onLoopback, EverythingScript(t), "streamableHttp")
	output, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if port, found := strings.CutPrefix(lines.Text(), "port "); found {
			return "http://127.0.0.1:" + port + "/mcp"
		}
	}
	t.Fatal("the reference server did not start")
	return ""
}

// Guarded puts a sign-in, which grants access at once, in front of the server at a URL, and returns the new URL.
func Guarded(t *testing.T, server string) string {
	t.Helper()
	const token = "granted-0123456789"
	upstream, err := url.Parse(server)
	must(t, err)
	routes := http.NewServeMux()
	guard := httptest.NewServer(routes)
	t.Cleanup(guard.Close)
	answer := func(route string, status int, value map[string]any) {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(value) //nolint:errchkjson // The client would fail.
		})
	}
	answer("GET /.well-known/oauth-authorization-server", http.StatusOK, map[string]any{
		"issuer": guard.URL, "authorization_endpoint": guard.URL + "/authorize", "token_endpoint": guard.URL + "/token", "registration_endpoint": guard.URL + "/register",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
	})
	answer("POST /register", http.StatusCreated, map[string]any{"client_id": "bobbin", "redirect_uris": []string{guard.URL}, "token_endpoint_auth_method": "none"})
	answer("POST /token", http.StatusOK, map[string]any{"access_token": token, "token_type": "Bearer"})
	routes.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"granted"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	})
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = upstream, "" }}
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+token {
			proxy.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	return guard.URL + "/mcp"
}
