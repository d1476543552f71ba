package stdio

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
)

// sleeper takes as many seconds over a call as its params say.
type sleeper struct{ closed bool }

func (s *sleeper) Call(ctx context.Context, _ string, params json.RawMessage) (json.RawMessage, error) {
	var seconds int
	_ = json.Unmarshal(params, &seconds)
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
		return json.RawMessage(`"done"`), nil
	case <-ctx.Done():
		return json.RawMessage(`"cancelled"`), nil
	}
}

func (s *sleeper) Close() error {
	s.closed = true
	return nil
}

func (s *sleeper) open(func(api.Event)) (Engine, error) { return s, nil }

func request(id int, method string, seconds int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%d}`+"\n", id, method, seconds)
}

func wantResponses(t *testing.T, output string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(output) {
		var response struct {
			ID     int
			Result string
		}
		if err := json.Unmarshal([]byte(line), &response); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(response.ID, " ", response.Result))
	}
	if !slices.Equal(got, want) {
		t.Errorf("responses = %q, want %q", got, want)
	}
}

func TestOnlySlowCallsAreOvertaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := request(1, api.ModelsList.Name, 60) + request(2, api.FilesWrite.Name, 9) + request(3, api.FilesRead.Name, 1)
		var out strings.Builder
		if err := Serve(t.Context(), strings.NewReader(in), &out, new(sleeper).open); err != nil {
			t.Fatal(err)
		}
		wantResponses(t, out.String(), "2 done", "3 done", "1 done")
	})
}

func TestShutdownAnswersWhatWasRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		idle, client := io.Pipe()
		defer client.Close()
		sent := request(1, api.ModelsList.Name, 60) + request(2, api.FilesWrite.Name, 2) + request(3, api.FilesWrite.Name, 1) + `{"json`
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var out strings.Builder
		if err := Serve(ctx, io.MultiReader(strings.NewReader(sent), idle), &out, new(sleeper).open); err != nil {
			t.Fatal(err)
		}
		wantResponses(t, out.String(), "1 cancelled", "2 done", "3 done")
	})
}

func TestAStalledReaderCannotHoldUpShutdown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, out := io.Pipe()
		defer unread.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var engine sleeper
		if err := Serve(ctx, strings.NewReader(request(1, api.MetaGet.Name, 0)), out, engine.open); err == nil || !engine.closed {
			t.Errorf("Serve = %v, closed = %v; want an error and a closed engine", err, engine.closed)
		}
	})
}

func TestAStalledReaderLosesOnlyTheOldestEvents(t *testing.T) {
	const events = 100
	box := newOutbox()
	box.addResponse([]byte("first"))
	for seq := range events {
		box.addEvent(fmt.Appendf(nil, "%-1048576d", seq))
	}
	box.addResponse([]byte("last"))
	var out strings.Builder
	go func() { _ = box.writeTo(&out) }()
	if err := box.close(); err != nil {
		t.Fatal(err)
	}
	want := []string{"first"}
	for seq := events - backlogBytes>>20 - 1; seq < events; seq++ {
		want = append(want, fmt.Sprint(seq))
	}
	if got := strings.Fields(out.String()); !slices.Equal(got, append(want, "last")) {
		t.Errorf("lines = %q, want %q and the last response", got, want)
	}
}

func TestResponsesWaitForAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box, added := newOutbox(), 0
		go func() {
			for ; added < 10; added++ {
				box.addResponse(make([]byte, backlogBytes/2))
			}
		}()
		if synctest.Wait(); added != 3 {
			t.Errorf("%d responses are held, want 3", added)
		}
		box.fail(io.ErrClosedPipe)
	})
}

func TestALineIsRefusedOnlyPastTheLimit(t *testing.T) {
	full := strings.Repeat("x", api.MaxLineBytes)
	var parts []io.Reader
	for _, part := range []string{full, "\r\n", full, full, "\nnext"} {
		parts = append(parts, strings.NewReader(part))
	}
	lines := lineReader{in: bufio.NewReader(io.MultiReader(parts...))}
	for _, want := range []struct {
		line string
		err  error
	}{{line: full}, {err: errTooLong}, {line: "next"}, {err: io.EOF}} {
		if line, err := lines.next(); string(line) != want.line || !errors.Is(err, want.err) {
			t.Fatalf("next = %d bytes, %v; want %d bytes, %v", len(line), err, len(want.line), want.err)
		}
	}
}
