package mcpclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

var errOversized = &engine.MCPError{Fault: engine.MCPOversized}

// RoundTrip adds a server's headers. The SDK follows a redirect only within its origin.
func (s *session) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	response, token, err := s.send(request)
	// A server that answers 401 has done nothing.
	if err == nil && response.StatusCode == http.StatusUnauthorized && s.client.renew(ctx, s.key, token) {
		_ = response.Body.Close()
		response, _, err = s.send(request)
	}
	if err != nil {
		return nil, err
	}
	if status := response.StatusCode; request.Method != http.MethodPost || status < 300 || staysWithin(request, response) {
		response.Body = &limitedBody{ReadCloser: response.Body, ctx: ctx}
		return response, nil
	}
	defer response.Body.Close()
	return nil, fail(ctx, s.refusal(response))
}

func staysWithin(request *http.Request, response *http.Response) bool {
	to, err := response.Location()
	keepsMethod := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
	return err == nil && keepsMethod && to.Scheme == request.URL.Scheme && to.Host == request.URL.Host
}

func (s *session) send(request *http.Request) (_ *http.Response, token string, err error) {
	saved, err := s.client.read(s.key)
	if err != nil {
		return nil, "", fail(request.Context(), err)
	}
	outgoing := request.Clone(request.Context())
	if request.GetBody != nil {
		if outgoing.Body, err = request.GetBody(); err != nil {
			return nil, "", err
		}
	}
	for name, value := range saved.Headers {
		if outgoing.Header.Get(name) == "" {
			outgoing.Header.Set(name, value)
		}
	}
	if saved.Grant != nil {
		token = saved.Grant.Token.AccessToken
		outgoing.Header.Set("Authorization", "Bearer "+token)
	}
	// The SDK tells only its own, untapped, connection of the version.
	if agreed, is := s.agreed.Load().(string); is {
		outgoing.Header.Set("Mcp-Protocol-Version", agreed)
	}
	response, err := s.client.web.RoundTrip(outgoing)
	return response, token, err
}

func (s *session) refusal(response *http.Response) error {
	const mostRead, mostQuoted = 64 << 10, 300
	said, _ := io.ReadAll(io.LimitReader(response.Body, mostRead))
	fault := &engine.MCPError{Detail: fmt.Sprintf("HTTP %d", response.StatusCode)}
	if text := strings.TrimSpace(s.blanker()(string(said))); text != "" && text[0] != '<' {
		fault.Detail += fmt.Sprintf(": %.*s", mostQuoted, text)
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		fault.Fault = engine.MCPUnauthorized
		// Without it, a sign-in looks in the usual places.
		_ = s.client.edit(s.key, func(saved *record) { saved.Challenge = response.Header.Values("WWW-Authenticate") })
	case status < 400:
		fault.Detail = "it redirects; give the URL that it leads to"
	case status < 500:
		fault.Fault = engine.MCPRefused
	}
	return fault
}

type limitedBody struct {
	io.ReadCloser
	ctx  context.Context //nolint:containedctx // Its request's.
	read int
}

func (b *limitedBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	if b.read += count; b.read > api.MaxMCPResultBytes {
		return 0, fail(b.ctx, errOversized)
	}
	return count, err
}
