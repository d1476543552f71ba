package enginetest

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// site is a server for scripts. What it does depends on the last segment of the path.
type site struct {
	t      *trial
	origin string
	// held keeps the answer to "wait" back.
	held *Gate

	mu   sync.Mutex
	seen []string
}

func (t *trial) site() *site {
	s := &site{t: t, held: NewGate()}
	s.origin = t.host.Serve(t, &Model{Site: s.answer})
	return s
}

// grant allows a path until the check ends, since every thread would be told of it.
func (s *site) grant(path, header string, methods ...string) api.HTTPGrant {
	s.t.Helper()
	granted := do(s.t, api.GrantsPut, api.HTTPGrant{Prefix: s.origin + path, Methods: methods, Header: header})
	s.t.Cleanup(func() { // The check may have withdrawn it.
		_, _ = api.GrantsDelete.Call(context.Background(), s.t.session, api.GrantRef{Prefix: granted.Prefix})
	})
	return granted
}

// wantSeen checks every request so far, each as its method, its URL, and any cookie and secret.
func (s *site) wantSeen(want ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	same(s.t, "what the site has seen", slices.Clone(s.seen), want)
}

// fetching is a script that gives the text of a path's response.
func (s *site) fetching(path, options string) string {
	return fmt.Sprintf("return (await fetch(%q, {%s})).text()", s.origin+path, options)
}

func (s *site) answer(ctx context.Context, request port.HTTPRequest) (port.HTTPResponse, error) {
	secret := request.Header["Authorization"]
	s.mu.Lock()
	s.seen = append(s.seen, strings.Join(strings.Fields(fmt.Sprintln(request.Method, request.URL, request.Header["Cookie"], secret)), " "))
	s.mu.Unlock()
	address, err := url.Parse(request.URL)
	if err != nil {
		return port.HTTPResponse{}, err
	}
	switch query := address.Query(); address.Path[strings.LastIndexByte(address.Path, '/')+1:] {
	case "echo":
		return wholeResponse(201, map[string]string{"X-Note": request.Header["X-Note"], "Set-Cookie": "visit=1; Path=/"}, string(request.Body)), nil
	case "leak":
		_, key, _ := strings.Cut(secret, " ")
		return wholeResponse(401, map[string]string{"X-Leak": key}, secret+"|"+key+"|"+url.QueryEscape(key)), nil
	case "redirect":
		return wholeResponse(307, map[string]string{"Location": query.Get("to")}, ""), nil
	case "bytes":
		count, err := strconv.Atoi(query.Get("count"))
		return wholeResponse(200, map[string]string{"Content-Type": "text/plain; charset=ISO-8859-1"}, strings.Repeat("\xe9", count)), err
	case "drop":
		return port.HTTPResponse{}, io.ErrUnexpectedEOF
	case "wait":
		err = s.held.wait(ctx)
	}
	return wholeResponse(200, nil, "fine"), err
}
