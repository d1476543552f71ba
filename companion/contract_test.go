// Package companion_test runs the API contract against the built program.
package companion_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"bobbin/internal/build"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"

	// The program is built by another process, so only this makes a change to it void a cached result.
	_ "bobbin/companion/internal/cli"
)

var program string

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "bobbin-companion-"))
	defer os.RemoveAll(dir)
	program = must(must(build.Find(context.Background())).Companion(context.Background(), dir))
	m.Run()
}

func TestContractOverHTTP(t *testing.T) {
	t.Parallel()
	dir, kill := t.TempDir(), func() {}
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			c := serveOn(t, dir).client()
			kill = c.kill
			return c.listen(call(c, api.MetaGet, api.Empty{}).Stream + ":0")
		},
	})
}

func TestContractOverStdio(t *testing.T) {
	t.Parallel()
	dir, kill := t.TempDir(), func() {}
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			session := start(t, exec.CommandContext(t.Context(), program, "--dir", dir, "api"))
			kill = session.kill
			return session
		},
	})
}

// session is a client of one run of "bobbin api".
type session struct {
	kill  func()
	ended chan struct{}

	writing  sync.Mutex
	requests *json.Encoder

	mu sync.Mutex
	// answers has a channel for each request, whose id is its index.
	answers []chan message
	events  []api.Event
}

type message struct {
	ID     int
	Event  *api.Event `json:"params"`
	Result json.RawMessage
	Error  *struct {
		Message string
		Data    struct{ Kind api.ErrorKind }
	}
}

func start(t *testing.T, command *exec.Cmd) *session {
	t.Helper()
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	s := &session{ended: make(chan struct{}), requests: json.NewEncoder(in)}
	s.kill = sync.OnceFunc(func() {
		// Both fail only to say that the process is dead.
		_ = command.Process.Kill()
		<-s.ended
		_ = command.Wait()
	})
	t.Cleanup(s.kill)
	go s.receive(out)
	return s
}

func (s *session) receive(out io.Reader) {
	defer close(s.ended)
	for decoder := json.NewDecoder(out); ; {
		var next message
		if decoder.Decode(&next) != nil {
			return
		}
		s.mu.Lock()
		if next.Event != nil {
			s.events = append(s.events, *next.Event)
		} else {
			s.answers[next.ID] <- next
		}
		s.mu.Unlock()
	}
}

func (s *session) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	answered := make(chan message, 1)
	s.mu.Lock()
	id := len(s.answers)
	s.answers = append(s.answers, answered)
	s.mu.Unlock()

	s.writing.Lock()
	err := s.requests.Encode(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	s.writing.Unlock()
	if err != nil {
		return nil, err
	}
	select {
	case answer := <-answered:
		if answer.Error != nil {
			return nil, &api.Error{Kind: answer.Error.Data.Kind, Message: answer.Error.Message}
		}
		return answer.Result, nil
	case <-s.ended:
		return nil, io.ErrUnexpectedEOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) Events() []api.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}
