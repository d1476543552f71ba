package reach

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// served is the engine of a running "bobbin serve".
type served struct {
	host   auth.Running
	client *http.Client
}

// Served reaches the engine only if a host is running.
func Served(dir string) (_ Engine, found bool) {
	host, found := auth.Dir(dir).Announced()
	// This transport knows no proxy, which must not see the secret.
	return served{host, &http.Client{Transport: new(http.Transport)}}, found
}

func lost(cause error) error {
	return api.Errorf(api.Unavailable, "The connection to `bobbin serve` was lost (%w). Check what took effect before you repeat it.", cause)
}

func (s served) send(ctx context.Context, method, route string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.host.URL+"/v1/"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.host.Secret)
	response, err := s.client.Do(request)
	if err != nil {
		return nil, lost(err)
	} else if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var failure struct{ Error api.Error }
	if err := json.NewDecoder(response.Body).Decode(&failure); err != nil {
		return nil, lost(err)
	}
	return nil, &failure.Error
}

func (s served) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	body, err := s.send(ctx, http.MethodPost, method, params)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	result, err := io.ReadAll(body)
	if err != nil {
		return nil, lost(err)
	}
	return result, nil
}

func (s served) Follow(ctx context.Context, thread string) (*Feed, error) {
	body, err := s.send(ctx, http.MethodGet, "events", nil)
	if err != nil {
		return nil, err
	}
	feed := newFeed(thread)
	go func() {
		defer body.Close()
		err := readEvents(bufio.NewReader(body), feed)
		feed.change(func() { feed.ended = lost(err) })
	}()
	return feed, nil
}

func readEvents(lines *bufio.Reader, into *Feed) error {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		if data, found := bytes.CutPrefix(line, []byte("data: ")); found {
			// Only a reset has no type of its own.
			event := api.Event{Type: Missed}
			if err := json.Unmarshal(data, &event); err != nil {
				return err
			}
			into.add(event)
		}
	}
}

func (served) Lasts() bool { return true }

func (s served) Close() error {
	s.client.CloseIdleConnections()
	return nil
}
