// Package stdiotest is a test's client of a program that serves API v1 on its standard input and output.
package stdiotest

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"bobbin/shared/api"
)

// Session is a client of one run of the program.
type Session struct {
	// Kill ends it with no chance to tidy up.
	Kill  func()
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

// Start runs the program until the test ends.
func Start(t *testing.T, command *exec.Cmd) *Session {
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
	s := &Session{ended: make(chan struct{}), requests: json.NewEncoder(in)}
	s.Kill = sync.OnceFunc(func() {
		// Both fail only to say that the process is dead.
		_ = command.Process.Kill()
		<-s.ended
		_ = command.Wait()
	})
	t.Cleanup(s.Kill)
	go s.receive(out)
	return s
}

func (s *Session) receive(out io.Reader) {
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

// Call implements api.Caller.
func (s *Session) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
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

// Events lists the events received so far.
func (s *Session) Events() []api.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}
