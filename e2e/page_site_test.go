package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// pagePrelude lets a test's page report to its site, and records the input that reaches its elements.
const pagePrelude = `<!doctype html><meta charset="utf-8"><title>Test</title><script>
	const report = (body) => fetch("/report", { method: "POST", body });
	const touched = [];
	for (const type of ["mousedown", "click", "beforeinput", "keydown"]) {
		document.addEventListener(type, ({ target }) => touched.push(type + " " + (target.id || target.localName)), true);
	}
</script>`

// pageSite serves the page cases and a test's own pages, and collects what they post to /report.
type pageSite struct {
	*http.ServeMux
	url string

	mu       sync.Mutex
	reported []string
}

func newPageSite(t *testing.T) *pageSite {
	site := &pageSite{ServeMux: http.NewServeMux()}
	site.Handle("/", http.FileServer(http.Dir("testdata/page-cases")))
	site.HandleFunc("POST /report", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		site.mu.Lock()
		defer site.mu.Unlock()
		site.reported = append(site.reported, string(body))
		w.WriteHeader(http.StatusNoContent)
	})
	server := httptest.NewUnstartedServer(site)
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(server.Close)
	site.url = server.URL
	return site
}

// page serves HTML at a path, and returns its URL.
func (s *pageSite) page(path, html string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, pagePrelude+html)
	})
	return s.url + path
}

// hold keeps requests for a path open until release is called. It signals each one that comes.
func (s *pageSite) hold(path string) (reached <-chan struct{}, release func()) {
	came, released := make(chan struct{}, 100), make(chan struct{})
	s.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
		came <- struct{}{}
		select {
		case <-released:
		case <-r.Context().Done():
		}
	})
	return came, sync.OnceFunc(func() { close(released) })
}

func (s *pageSite) reports() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reported)
}

// file serves content at a path, and returns its URL.
func (s *pageSite) file(path, mediaType, disposition, content string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		if disposition != "" {
			w.Header().Set("Content-Disposition", disposition)
		}
		_, _ = io.WriteString(w, content)
	})
	return s.url + path
}

// across is the same server under a name that the browser takes for another site.
func (*pageSite) across(url string) string { return strings.Replace(url, "127.0.0.1", "localhost", 1) }
