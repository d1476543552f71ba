package enginetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"bobbin/shared/engine"
)

const (
	httpConnection = "main"
	httpKey        = "sk-0123456789/abcdefghij"
)

// HTTP checks an adapter of the HTTP port.
func HTTP(t *testing.T, fixture HTTPFixture) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(httpTest)
	}{
		{"SendsTheRequestWithItsKey", httpTest.sendsTheRequestWithItsKey},
		{"SendsNoKeyUnlessAskedAndSaved", httpTest.sendsNoKeyUnlessAskedAndSaved},
		{"RefusesAKeyOfAnotherOrigin", httpTest.refusesAKeyOfAnotherOrigin},
		{"ReturnsARefusalAndKeepsNoCookie", httpTest.returnsARefusalAndKeepsNoCookie},
		{"FollowsNoRedirect", httpTest.followsNoRedirect},
		{"RefusedConnectionIsNotSent", httpTest.refusedConnectionIsNotSent},
		{"DroppedRequestIsUnknownAndSentOnce", httpTest.droppedRequestIsUnknownAndSentOnce},
		{"BrokenBodyFails", httpTest.brokenBodyFails},
		{"CancelEndsTheWait", httpTest.cancelEndsTheWait},
		{"StreamsUntilCancelled", httpTest.streamsUntilCancelled},
		{"BlanksTheKey", httpTest.blanksTheKey},
		{"LeavesAPlaceholderKey", httpTest.leavesAPlaceholderKey},
	} {
		t.Run(test.name, func(t *testing.T) {
			adapter := fixture.Open(t, httpConnection, fixture.Server, httpKey)
			test.run(httpTest{T: t, fixture: fixture, adapter: adapter, query: "?" + rand.Text()})
		})
	}
}

type httpTest struct {
	*testing.T
	fixture HTTPFixture
	adapter engine.HTTP
	query   string
}

func (t httpTest) sendsTheRequestWithItsKey() {
	request := t.post("/echo")
	request.Body = bytes.Repeat([]byte("wörld\x00\xff"), 200_000)
	seen := t.echo(request)
	if seen.Method != request.Method || !bytes.Equal(seen.Body, request.Body) {
		t.Errorf("the server got %s with %d bytes, want POST with %d", seen.Method, len(seen.Body), len(request.Body))
	}
	if seen.Header["authorization"] != "Bearer "+httpKey || seen.Header["content-type"] != "application/json" {
		t.Errorf("the server got the headers %v", seen.Header)
	}
}

func (t httpTest) sendsNoKeyUnlessAskedAndSaved() {
	for _, secret := range []*engine.SecretHeader{nil, {Connection: "other", Name: "Authorization", Prefix: "Bearer "}} {
		seen := t.echo(engine.HTTPRequest{Method: "GET", URL: t.url("/echo"), Secret: secret})
		if value, sent := seen.Header["authorization"]; sent {
			t.Errorf("with the secret %v, the server got Authorization: %q", secret, value)
		}
	}
}

func (t httpTest) refusesAKeyOfAnotherOrigin() {
	for _, origin := range []string{t.fixture.Closed, strings.Replace(t.fixture.Server, "http:", "https:", 1)} {
		_, err := t.fixture.Open(t.T, httpConnection, origin, httpKey).Do(t.Context(), t.post("/echo"))
		if !errors.Is(err, engine.ErrNotSent) || !strings.Contains(err.Error(), origin) || strings.Contains(err.Error(), httpKey) {
			t.Errorf("Do = %v, want ErrNotSent that names %s and not the key", err, origin)
		}
	}
	t.wantSeen(0)
}

func (t httpTest) returnsARefusalAndKeepsNoCookie() {
	response, body := t.fetch(t.post("/busy"))
	if response.Status != 429 || response.Header["retry-after"] != "7" || body != "slow down" {
		t.Errorf("got %d %v %q", response.Status, response.Header, body)
	}
	t.wantSeen(1)
	if cookie := t.echo(t.post("/echo")).Header["cookie"]; cookie != "" {
		t.Errorf("the next request had the cookie %q", cookie)
	}
}

func (t httpTest) followsNoRedirect() {
	if response, _ := t.fetch(t.post("/redirect")); response.Status/100 != 3 {
		t.Errorf("status = %d, want a redirect", response.Status)
	}
	t.wantSeen(1)
}

func (t httpTest) refusedConnectionIsNotSent() {
	_, err := t.adapter.Do(t.Context(), engine.HTTPRequest{Method: "POST", URL: t.fixture.Closed + "/echo", Body: []byte("{}")})
	if !errors.Is(err, engine.ErrNotSent) {
		t.Errorf("Do = %v, want ErrNotSent", err)
	}
}

func (t httpTest) droppedRequestIsUnknownAndSentOnce() {
	// HTTP clients like to resend what fails on a connection that they have used before.
	t.fetch(t.post("/busy"))
	if _, err := t.adapter.Do(t.Context(), t.post("/drop")); err == nil || errors.Is(err, engine.ErrNotSent) {
		t.Errorf("Do = %v, want an error other than ErrNotSent", err)
	}
	t.wantSeen(2)
}

func (t httpTest) brokenBodyFails() {
	response, err := t.adapter.Do(t.Context(), t.post("/break"))
	if err == nil {
		_, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
	}
	if err == nil || errors.Is(err, engine.ErrNotSent) {
		t.Errorf("the broken response gave %v, want an error other than ErrNotSent", err)
	}
}

func (t httpTest) cancelEndsTheWait() {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := t.adapter.Do(ctx, t.post("/hang"))
		done <- err
	}()
	for len(done) == 0 && len(t.seen()) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) || errors.Is(err, engine.ErrNotSent) {
		t.Errorf("Do = %v, want context.Canceled and not ErrNotSent", err)
	}
}

func (t httpTest) streamsUntilCancelled() {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	response, err := t.adapter.Do(ctx, t.post("/stream"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	first := make([]byte, len("first"))
	if _, err := io.ReadFull(response.Body, first); err != nil || string(first) != "first" {
		t.Fatalf("read %q, %v", first, err)
	}
	time.AfterFunc(10*time.Millisecond, cancel)
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("a cancelled body ended as if it were complete")
	}
}

func (t httpTest) blanksTheKey() {
	response, body := t.fetch(t.post("/leak"))
	for _, text := range []string{body, response.Header["x-leak"]} {
		if strings.Contains(text, httpKey[3:9]) || !strings.Contains(text, "Bearer ") {
			t.Errorf("got %q, want only the key blanked", text)
		}
	}
	if !strings.HasPrefix(body, "<Bearer ") || !strings.Contains(body, "|Bearer ") || !strings.HasSuffix(body, ">Bearer sk-") {
		t.Errorf("the text around the key changed: %q", body)
	}
}

func (t httpTest) leavesAPlaceholderKey() {
	t.adapter = t.fixture.Open(t.T, httpConnection, t.fixture.Server, "ollama")
	if _, body := t.fetch(t.post("/leak")); body != "<Bearer ollama|Bearer ollama>Bearer oll" {
		t.Errorf("body = %q, want it unchanged", body)
	}
}

func (t httpTest) url(path string) string { return t.fixture.Server + path + t.query }

func (t httpTest) post(path string) engine.HTTPRequest {
	return engine.HTTPRequest{
		Method: "POST",
		URL:    t.url(path),
		Header: map[string]string{"Content-Type": "application/json"},
		Secret: &engine.SecretHeader{Connection: httpConnection, Name: "Authorization", Prefix: "Bearer "},
		Body:   []byte("{}"),
	}
}

func (t httpTest) fetch(request engine.HTTPRequest) (engine.HTTPResponse, string) {
	t.Helper()
	response, err := t.adapter.Do(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		t.Fatal(err)
	}
	return response, string(body)
}

// echo asks again without the secret, because the answer to the request itself has the key blanked.
func (t httpTest) echo(request engine.HTTPRequest) HTTPSeen {
	t.Helper()
	if response, body := t.fetch(request); response.Status != 200 || !json.Valid([]byte(body)) {
		t.Fatalf("status %d, with %d bytes that should be JSON", response.Status, len(body))
	}
	seen := t.seen()
	return seen[len(seen)-1]
}

func (t httpTest) seen() []HTTPSeen {
	t.Helper()
	_, body := t.fetch(engine.HTTPRequest{Method: "GET", URL: t.url("/seen")})
	var seen []HTTPSeen
	if err := json.Unmarshal([]byte(body), &seen); err != nil {
		t.Fatal(err)
	}
	return seen
}

func (t httpTest) wantSeen(want int) {
	t.Helper()
	if got := len(t.seen()); got != want {
		t.Errorf("the server got %d requests, want %d", got, want)
	}
}
