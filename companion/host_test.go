package companion_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/shared/api"
)

// host is one run of "bobbin serve".
type host struct {
	t        *testing.T
	dir, url string
	process  *exec.Cmd
	log      *bytes.Buffer
	kill     func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serveOn(t *testing.T, dir string, flags ...string) *host {
	return serveWith(t, nil, dir, flags...)
}

// serveWith adds to the host's environment.
func serveWith(t *testing.T, env []string, dir string, flags ...string) *host {
	h := &host{t: t, dir: dir, log: new(bytes.Buffer)}
	h.process = exec.CommandContext(t.Context(), program, append([]string{"--dir", dir, "serve", "--listen", "127.0.0.1:0"}, flags...)...)
	h.process.Stderr, h.process.Env = h.log, append(h.process.Environ(), env...)
	out := must(h.process.StdoutPipe())
	must(0, h.process.Start())
	h.kill = sync.OnceFunc(func() {
		_ = h.process.Process.Kill()
		_ = h.process.Wait()
	})
	t.Cleanup(h.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if h.url = strings.TrimSpace(line); err != nil {
		h.kill()
		t.Fatalf("serve printed no URL: %s", h.log)
	}
	return h
}

// run gives the one line that a command prints.
func (h *host) run(args ...string) string {
	return strings.TrimSuffix(string(must(exec.CommandContext(h.t.Context(), program, append([]string{"--dir", h.dir}, args...)...).Output())), "\n")
}

// client calls a host with a token. That of a session is its cookie, a space and its proof.
type client struct {
	*host
	token string
}

func (h *host) client(flags ...string) client {
	return client{h, h.run(append([]string{"token", "new", "test"}, flags...)...)}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// open sends a request with headers given as names and values in turn.
func (c client) open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	request := must(http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body)))
	if cookie, proof, inSession := strings.Cut(c.token, " "); inSession {
		request.Header.Set("Cookie", cookie)
		request.Header.Set("Bobbin-Proof", proof)
	} else if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	return noRedirects.Do(request)
}

func (c client) send(ctx context.Context, method, path, body string, headers ...string) (answer, error) {
	response, err := c.open(ctx, method, path, body, headers...)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, content}, err
}

// want sends a request that must be answered with a status.
func (c client) want(status int, method, path, body string, headers ...string) answer {
	c.t.Helper()
	got := must(c.send(c.t.Context(), method, path, body, headers...))
	if got.status != status {
		c.t.Fatalf("%s %s with %.100s gives %d, want %d: %.300s", method, path, body, got.status, status, got.body)
	}
	return got
}

func (c client) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	got, err := c.send(ctx, http.MethodPost, "/v1/"+method, string(params))
	if err != nil || got.status == http.StatusOK {
		return got.body, err
	}
	var failure struct{ Error *api.Error }
	must(0, json.Unmarshal(got.body, &failure))
	return nil, failure.Error
}

func call[P, R any](c client, method api.Method[P, R], params P) R {
	c.t.Helper()
	result, err := method.Call(c.t.Context(), c, params)
	if err != nil {
		c.t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

// listener is a client that follows the events. A reset is kept as an event of that type.
type listener struct {
	client
	ended chan struct{}

	mu     sync.Mutex
	events []api.Event
}

func (c client) listen(lastID string) *listener {
	l := &listener{client: c, ended: make(chan struct{})}
	response := must(c.open(c.t.Context(), http.MethodGet, "/v1/events", "", "Last-Event-ID", lastID)) //nolint:bodyclose // The goroutine does.
	go func() {
		defer close(l.ended)
		defer response.Body.Close()
		var event api.Event
		for lines := bufio.NewReader(response.Body); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
			case "event":
				event.Type = api.EventType(value)
			case "data":
				must(0, json.Unmarshal([]byte(value), &event))
				l.mu.Lock()
				l.events, event = append(l.events, event), api.Event{}
				l.mu.Unlock()
			}
		}
	}()
	return l
}

func (l *listener) Events() []api.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

// await returns the events up to the first that matches.
func (l *listener) await(matches func(api.Event) bool) []api.Event {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		events := l.Events()
		if at := slices.IndexFunc(events, matches); at >= 0 {
			return events[:at+1]
		}
	}
	l.t.Fatalf("no such event is among %+v", l.Events())
	return nil
}
