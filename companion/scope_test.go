package companion_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
)

type route struct {
	method, path, body string
	scope              api.Scope
	onThread           bool
}

// routesOn lists every route of the OpenAPI file, aimed at a thread.
func routesOn(c client, thread string) (routes []route) {
	var described struct {
		Paths map[string]map[string]json.RawMessage
	}
	must(0, json.Unmarshal(c.want(http.StatusOK, http.MethodGet, "/v1/openapi.json", "").body, &described))
	for path, operations := range described.Paths {
		for method := range operations {
			r := route{method: strings.ToUpper(method), scope: api.ScopeBrowser, onThread: strings.Contains(path, "{thread}")}
			r.path = strings.NewReplacer("{thread}", thread, "{path}", "a.txt").Replace(path)
			if spec, isMethod := api.Lookup(strings.TrimPrefix(path, "/v1/")); isMethod {
				_, r.onThread = spec.Params.FieldByName("Thread")
				// The unknown field keeps a call that is let through from doing anything.
				r.scope, r.body = spec.Scope, fmt.Sprintf(`{"thread":%q,"unknown":1}`, thread)
			}
			routes = append(routes, r)
		}
	}
	if len(routes) <= len(api.Methods()) {
		c.t.Fatalf("the OpenAPI file has only %d routes", len(routes))
	}
	return append(routes, route{method: http.MethodGet, path: "/v1/openapi.json", scope: api.ScopeRunner})
}

// sessionRoutes are the web app's own, and no part of the API.
var sessionRoutes = []route{
	{method: http.MethodDelete, path: "/session"},
	{method: http.MethodGet, path: "/session/push"}, {method: http.MethodPut, path: "/session/push"}, {method: http.MethodDelete, path: "/session/push"},
}

func (c client) statusOf(r route) int {
	response, err := c.open(c.t.Context(), r.method, r.path, r.body)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestEveryRouteChecksItsToken(t *testing.T) {
	t.Parallel()
	h := serveOn(t, t.TempDir())
	full, owner, other, runner, revoked := h.client(), h.client("--browser"), h.client("--browser"), h.client("--runner"), h.client()
	h.run("token", "revoke", strings.Split(revoked.token, "_")[1])
	thread := call(owner, api.ThreadsCreate, api.CreateParams{}).ID
	owner.want(http.StatusOK, http.MethodPut, "/v1/threads/"+thread+"/files/a.txt", "text")

	session, signedOut := h.signIn(), h.signIn()
	signedOut.want(http.StatusOK, http.MethodDelete, "/session", "")
	cookie, proof, _ := strings.Cut(session.token, " ")
	name, secret, _ := strings.Cut(cookie, "=")
	strangers := []client{
		{h, ""}, revoked, {h, full.token[:len(full.token)-4] + "AAAA"},
		signedOut, {h, cookie + " "}, {h, " " + proof}, {h, cookie + " AAAA"}, {h, secret}, {h, secret + proof}, {h, name + "=" + full.token + " " + proof},
	}

	for _, r := range append(routesOn(full, thread), sessionRoutes...) {
		for _, stranger := range strangers {
			if got := stranger.statusOf(r); got != http.StatusUnauthorized && got != http.StatusTooManyRequests {
				t.Errorf("%s %s with the token %q gives %d", r.method, r.path, stranger.token, got)
			}
		}
		if slices.Contains(sessionRoutes, r) {
			for _, held := range []client{full, owner, runner} {
				held.want(http.StatusForbidden, r.method, r.path, "")
			}
			continue
		}
		for _, held := range []struct {
			client
			scope api.Scope
			owns  bool
		}{{full, api.ScopeFull, true}, {session, api.ScopeFull, true}, {owner, api.ScopeBrowser, true}, {other, api.ScopeBrowser, false}, {runner, api.ScopeRunner, false}} {
			got := held.statusOf(r)
			refused := got == http.StatusForbidden || got == http.StatusUnauthorized
			hidden := r.onThread && got == http.StatusNotFound
			if allowed := held.scope.Covers(r.scope); refused == allowed || (allowed && hidden != (r.onThread && !held.owns)) {
				t.Errorf("%s %s gives %d to the scope %s, which owns the thread: %t", r.method, r.path, got, held.scope, held.owns)
			}
		}
	}
}

func TestABrowserHasOnlyItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h := serveOn(t, dir)
	full, one, other := h.client(), h.client("--browser"), h.client("--browser")
	heard := other.listen("")
	theirs := call(one, api.ThreadsCreate, api.CreateParams{Title: "Theirs"}).ID
	one.want(http.StatusOK, http.MethodPut, "/v1/threads/"+theirs+"/files/a.txt", "text")
	own := call(other, api.ThreadsCreate, api.CreateParams{}).ID
	other.want(http.StatusOK, http.MethodPut, "/v1/threads/"+own+"/files/a.txt", "text")
	for at, event := range heard.await(func(event api.Event) bool { return event.Type == api.EventFiles }) {
		if event.Thread != own || event.Seq != int64(at+1) {
			t.Errorf("event %d is %+v", at+1, event)
		}
	}

	for _, params := range []string{`{"thread":%q,"thread":%q}`, `{"thread":%q,"THREAD":%q}`, `{"thread":%q,"\u0074hread":%q}`} {
		other.want(http.StatusBadRequest, http.MethodPost, "/v1/threads.get", fmt.Sprintf(params, own, theirs))
	}
	download := call(one, api.ThreadsExport, api.ExportParams{Thread: theirs})
	other.want(http.StatusNotFound, http.MethodPost, "/v1/transfers.read", fmt.Sprintf(`{"transfer":%q}`, download.Transfer))

	connection := func(id string) string { return fmt.Sprintf(`{"id":%q,"kind":"chat","baseUrl":"%s/v1"}`, id, h.url) }
	full.want(http.StatusOK, http.MethodPost, "/v1/connections.put", connection("host"))
	one.want(http.StatusOK, http.MethodPost, "/v1/connections.put", connection("one"))
	one.want(http.StatusOK, http.MethodPost, "/v1/keys.put", `{"connection":"one","key":"a-key-of-its-own"}`)

	h.kill()
	h = serveOn(t, dir)
	one.host, other.host = h, h
	for _, id := range []string{"host", "one"} {
		other.want(http.StatusForbidden, http.MethodPost, "/v1/connections.put", connection(id))
		other.want(http.StatusForbidden, http.MethodPost, "/v1/keys.put", fmt.Sprintf(`{"connection":%q,"key":"another-key"}`, id))
		other.want(http.StatusForbidden, http.MethodPost, "/v1/connections.delete", fmt.Sprintf(`{"connection":%q}`, id))
	}
	one.want(http.StatusOK, http.MethodPost, "/v1/connections.delete", `{"connection":"one"}`)
	if listed := call(other, api.ThreadsList, api.Empty{}).Threads; len(listed) != 1 || listed[0].ID != own {
		t.Errorf("after a restart, it lists %+v", listed)
	}

	heard = other.listen("")
	h.run("token", "revoke", strings.Split(other.token, "_")[1])
	call(client{h, full.token}, api.ThreadsDelete, api.ThreadRef{Thread: own})
	if <-heard.ended; len(heard.Events()) > 0 {
		t.Errorf("a revoked token heard %+v", heard.Events())
	}
}

func TestABrowserCannotRedirectTheThreadsOfOthers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h := serveOn(t, dir)
	full, one, other := h.client(), h.client("--browser"), h.client("--browser")
	put := func(c client, status int, id, path string) {
		t.Helper()
		c.want(status, http.MethodPost, "/v1/connections.put", fmt.Sprintf(`{"id":%q,"kind":"chat","baseUrl":"%s/%s/v1"}`, id, h.url, path))
	}
	for _, id := range []string{"shared", "default", "taken", "offline"} {
		put(one, http.StatusOK, id, "first")
		call(one, api.ThreadsCreate, api.CreateParams{Connection: id, Model: "m", ContextTokens: 8192})
		put(one, http.StatusOK, id, "second")
	}
	call(other, api.ThreadsCreate, api.CreateParams{Connection: "shared", Model: "m", ContextTokens: 8192})
	call(full, api.SettingsSet, api.SettingsChange{DefaultModel: &api.ModelRef{Connection: "default", Model: "m"}})
	put(full, http.StatusOK, "taken", "second")
	put(one, http.StatusOK, "shared", "second")

	h.kill()
	h.run("connection", "add", "offline", "--url", h.url+"/second/v1")
	h = serveOn(t, dir)
	one.host, full.host = h, h
	for _, id := range []string{"shared", "default", "taken", "offline"} {
		put(one, http.StatusForbidden, id, "third")
		one.want(http.StatusForbidden, http.MethodPost, "/v1/connections.delete", fmt.Sprintf(`{"connection":%q}`, id))
	}
	call(full, api.ConnectionsDelete, api.ConnectionRef{Connection: "shared"})
	put(one, http.StatusForbidden, "shared", "third")
}
