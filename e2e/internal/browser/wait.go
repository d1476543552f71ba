package browser

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"bobbin/internal/chromium"
)

// patience allows for an emulated command beside other tests.
const patience = 3 * chromium.Timeout

// Eventually repeats check until it returns nil. On a timeout, the test ends with its last error.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("Timed out waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

// Endpoint is a Browser or a Page.
type Endpoint interface {
	endpoint() (testing.TB, context.Context, cdp.Session)
}

// Send runs a DevTools command for which there is no helper.
func Send[P, R any](to Endpoint, command cdp.Command[P, R], params P) R {
	t, _, _ := to.endpoint()
	t.Helper()
	result, err := try(to, command, params)
	if err != nil {
		t.Fatalf("%s: %v", command.Method, err)
	}
	return result
}

func try[P, R any](to Endpoint, command cdp.Command[P, R], params P) (R, error) {
	_, ctx, session := to.endpoint()
	ctx, cancel := context.WithTimeout(ctx, chromium.Timeout)
	defer cancel()
	return cdp.Call(ctx, session, command, params)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
