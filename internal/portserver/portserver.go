// Package portserver serves the behaviours that enginetest.HTTPFixture describes.
package portserver

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/shared/enginetest"
)

// Start serves on loopback until the test ends. The caller sets the fixture's Open.
func Start(t testing.TB) enginetest.HTTPFixture {
	t.Helper()
	open := httptest.NewServer(&server{seen: map[string][]enginetest.HTTPSeen{}})
	t.Cleanup(func() {
		open.CloseClientConnections()
		open.Close()
	})
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	return enginetest.HTTPFixture{Server: open.URL, Closed: closed.URL}
}

type server struct {
	mu   sync.Mutex
	seen map[string][]enginetest.HTTPSeen
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	seen := s.record(r)
	send := func(text string) {
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	switch r.URL.Path {
	case "/echo":
		_ = json.NewEncoder(w).Encode(seen[len(seen)-1])
	case "/seen":
		_ = json.NewEncoder(w).Encode(seen)
	case "/busy":
		w.Header().Set("Retry-After", "7")
		w.Header().Set("Set-Cookie", "session=1")
		w.WriteHeader(http.StatusTooManyRequests)
		send("slow down")
	case "/redirect":
		http.Redirect(w, r, "/echo?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
	case "/drop":
		panic(http.ErrAbortHandler)
	case "/hang":
		<-r.Context().Done()
	case "/stream":
		send("first")
		<-r.Context().Done()
	case "/break":
		send("first")
		panic(http.ErrAbortHandler)
	case "/leak":
		secret := r.Header.Get("Authorization")
		w.Header().Set("X-Leak", secret)
		w.WriteHeader(http.StatusUnauthorized)
		for piece := range slices.Chunk([]byte("<"+secret+"|"+secret+">"+secret[:min(10, len(secret))]), 5) {
			send(string(piece))
			time.Sleep(5 * time.Millisecond)
		}
	default:
		http.NotFound(w, r)
	}
}

// record returns the requests so far that had r's query.
func (s *server) record(r *http.Request) []enginetest.HTTPSeen {
	request := enginetest.HTTPSeen{Method: r.Method, Path: r.URL.Path, Header: map[string]string{}}
	request.Body, _ = io.ReadAll(r.Body)
	for name := range r.Header {
		request.Header[strings.ToLower(name)] = r.Header.Get(name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.URL.Path != "/seen" {
		s.seen[r.URL.RawQuery] = append(s.seen[r.URL.RawQuery], request)
	}
	return s.seen[r.URL.RawQuery]
}
