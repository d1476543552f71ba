// Package remote is API v1 as a client speaks it to a paired host, over the HTTP port.
package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

// Client reaches one host. It sends each request once.
type Client struct {
	HTTP   port.HTTP
	Clock  port.Clock
	Origin string
}

// Origin tidies a host's address as it was typed.
func Origin(typed string) (string, error) {
	origin, _, err := provider.SplitURL(typed)
	switch {
	case err != nil:
		return "", api.Errorf(api.Invalid, "That is not a host's address. Give the first line that `bobbin serve` prints, such as http://127.0.0.1:7457.")
	case origin[len("http")] != 's' && !provider.IsPrivate(origin):
		return "", api.Errorf(api.Invalid, "%s would get your token and threads unencrypted. Put an HTTPS proxy in front of the host, and give that address.", origin)
	}
	return origin, nil
}

// Find checks, without a token, that what answers is a host.
func (c Client) Find(ctx context.Context) error {
	response, err := c.HTTP.Do(ctx, port.HTTPRequest{Method: "GET", URL: c.Origin + "/health"})
	if err != nil {
		return c.Outage(errors.Join(port.ErrNotSent, err))
	}
	defer response.Body.Close()
	var health struct {
		API   int
		Error *api.Error
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&health) // Anything else is no host.
	switch {
	case health.Error != nil && health.Error.Kind == api.Forbidden:
		return health.Error
	case health.API != 1:
		return api.Errorf(api.Invalid, "Something answers at %s, but it is not a Bobbin host. Give the first line that `bobbin serve` prints.", c.Origin)
	}
	return nil
}

// Call runs a method. Its error is the host's own, or else an *OutageError.
func (c Client) Call(ctx context.Context, stamp, method string, params json.RawMessage) (json.RawMessage, error) {
	header := map[string]string{"Content-Type": "application/json"}
	if stamp != "" {
		header[api.StampHeader] = stamp
	}
	body, err := c.open(ctx, port.HTTPRequest{Method: "POST", URL: c.Origin + "/v1/" + method, Header: header, Body: params})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	result, err := io.ReadAll(io.LimitReader(body, api.MaxLineBytes))
	// Whoever takes the result parses it, so it is not scanned here too.
	if err != nil || !bytes.HasSuffix(bytes.TrimSpace(result), []byte("}")) {
		return nil, c.Outage(err)
	}
	return result, nil
}

func (c Client) open(ctx context.Context, request port.HTTPRequest) (io.ReadCloser, error) {
	const ok, unauthorized, tooManyTries = 200, 401, 429
	request.Secret = &port.SecretHeader{Host: true, Name: "Authorization", Prefix: "Bearer "}
	response, err := c.HTTP.Do(ctx, request)
	if err != nil {
		return nil, c.Outage(err)
	}
	if response.Status == ok {
		return response.Body, nil
	}
	defer response.Body.Close()
	var answer struct{ Error *api.Error }
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer)
	switch {
	case err != nil || answer.Error == nil || answer.Error.Kind == "":
		return nil, c.Outage(err) // A proxy has answered in the host's place.
	case response.Status == unauthorized, response.Status == tooManyTries:
		return nil, c.Outage(errRefused)
	}
	return nil, answer.Error
}

// silence is how long a stream of events may go without a byte. A host sends one every 15 seconds.
const silence = 40 * time.Second

// Follow passes on the host's events from now, until the stream breaks. It calls missed
// once the stream is open, and whenever the host has dropped some events.
func (c Client) Follow(ctx context.Context, hear func(api.Event), missed func()) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watched := &watchedReader{expect: func() func() { return c.Clock.AfterFunc(silence, cancel) }}
	heard := watched.expect()
	body, err := c.open(ctx, port.HTTPRequest{Method: "GET", URL: c.Origin + "/v1/events"})
	if heard(); err != nil {
		return
	}
	defer body.Close()
	missed()
	watched.from = body
	for lines := bufio.NewReader(watched); ; {
		var event api.Event
		if data, err := provider.SSE.Next(lines); err != nil || json.Unmarshal(data, &event) != nil {
			return
		}
		if event.Type == "" {
			missed()
		} else {
			hear(event)
		}
	}
}

type watchedReader struct {
	from   io.Reader
	expect func() (heard func())
}

func (w *watchedReader) Read(into []byte) (int, error) {
	defer w.expect()()
	return w.from.Read(into)
}
