package native

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// httpPort is the HTTP port on net/http. It uses a Transport and no Client,
// which is what would follow redirects and keep cookies.
type httpPort struct {
	keys, tokens *keyring
	grants       *keyring
	transport    *http.Transport
}

func newHTTPPort(keys, tokens *keyring) httpPort {
	// net/http resends by itself only over HTTP/2 or a reused connection. A new one
	// for each request also means that a stale one never makes an outcome unknown.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return httpPort{keys: keys, tokens: tokens, transport: &http.Transport{
		Protocols:           &protocols,
		DisableKeepAlives:   true,
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
	}}
}

func (p httpPort) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	outgoing, hidden, err := p.prepare(ctx, request)
	if err != nil {
		return engine.HTTPResponse{}, fmt.Errorf("%w: %w", engine.ErrNotSent, err)
	}
	response, err := p.transport.RoundTrip(outgoing) //nolint:bodyclose // The engine closes it.
	if err != nil {
		if !connected.Load() {
			err = fmt.Errorf("%w: %w", engine.ErrNotSent, err)
		}
		return engine.HTTPResponse{}, hidden.inError(err)
	}
	header := make(map[string]string, len(response.Header))
	for name, values := range response.Header {
		header[strings.ToLower(name)] = hidden.inText(strings.Join(values, ", "))
	}
	return engine.HTTPResponse{Status: response.StatusCode, Header: header, Body: hidden.inBody(response.Body)}, nil
}

func (p httpPort) prepare(ctx context.Context, request engine.HTTPRequest) (*http.Request, blanker, error) {
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return nil, nil, err
	}
	outgoing.Header.Set("User-Agent", "Bobbin/"+api.Version)
	for name, value := range request.Header {
		outgoing.Header.Set(name, value)
	}
	if request.Secret == nil {
		return outgoing, nil, nil
	}
	key, err := p.secretFor(*request.Secret, originOf(outgoing.URL))
	if key == "" {
		return outgoing, nil, err
	}
	outgoing.Header.Set(request.Secret.Name, request.Secret.Prefix+key)
	return outgoing, newBlanker(key), nil
}

func (p httpPort) secretFor(secret engine.SecretHeader, origin string) (string, error) {
	if secret.Grant != "" {
		return p.grantSecret(secret.Grant, origin)
	}
	if secret.Host {
		token, _ := p.tokens.get(origin)
		return token.Key, nil
	}
	return p.keys.keyFor(secret.Connection, origin)
}

func originIn(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	return originOf(parsed), nil
}

// originOf writes an origin as a browser does.
func originOf(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}
