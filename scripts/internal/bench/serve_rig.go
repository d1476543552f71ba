package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"bobbin/shared/api"
)

// served is a run of "bobbin serve", and a full token for it.
type served struct {
	ctx          context.Context
	url, token   string
	client       *http.Client
	program, dir string
	pid          int
}

func (s *stage) serve() *served {
	dir := s.folder()
	program, err := s.checkout.Companion(s.ctx, dir)
	must(err)
	token, err := exec.CommandContext(s.ctx, program, "--dir", dir, "token", "new", "bench").Output()
	must(err)
	h := &served{ctx: s.ctx, token: strings.TrimSpace(string(token)), client: &http.Client{Transport: new(http.Transport)}, program: program, dir: dir}
	s.startServing(h)
	return h
}

// startServing runs the host until the stage is closed.
func (s *stage) startServing(h *served) {
	process := exec.CommandContext(s.ctx, h.program, "--dir", h.dir, "serve", "--listen", "127.0.0.1:0")
	out, err := process.StdoutPipe()
	must(err)
	must(process.Start())
	s.onClose(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	url, err := bufio.NewReader(out).ReadString('\n')
	must(err)
	h.url, h.pid = strings.TrimSpace(url), process.Process.Pid
}

func (h *served) open(ctx context.Context, method, route string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, h.url+"/v1/"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := h.client.Do(request)
	if err != nil {
		return nil, err
	} else if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		failure, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s", route, failure)
	}
	return response.Body, nil
}

func (h *served) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	body, err := h.open(ctx, http.MethodPost, method, params)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

func callServed[P, R any](h *served, method api.Method[P, R], params P) R {
	result, err := method.Call(h.ctx, h, params)
	must(err)
	return result
}

// eventsIn reads a stream until hear returns false. A reset is an event with no type.
func eventsIn(stream io.Reader, hear func(api.Event) bool) error {
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		var event api.Event
		if data, found := bytes.CutPrefix(line, []byte("data: ")); found {
			if err := json.Unmarshal(data, &event); err != nil || !hear(event) {
				return err
			}
		}
	}
}
