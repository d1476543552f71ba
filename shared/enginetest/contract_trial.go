package enginetest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"bobbin/shared/api"
)

// patience is generous because it ends only the waits of tests that fail.
const patience = 3 * time.Minute

// trial is one check of the contract, on an engine that other checks share.
type trial struct {
	*testing.T
	host    Host
	session Session
}

func (t *trial) run(name string, check func(*trial)) {
	t.Run(name, func(sub *testing.T) { check(&trial{T: sub, host: t.host, session: t.session}) })
}

// runAll gives each check a subtest that is named for it.
func (t *trial) runAll(checks []func(*trial)) {
	for _, check := range checks {
		t.run(nameOf(check), check)
	}
}

var allKinds = []api.ConnectionKind{api.KindAnthropic, api.KindChat, api.KindGemini, api.KindOllama, api.KindResponses}

func (t *trial) forEachKind(check func(*trial, api.ConnectionKind)) {
	for _, kind := range allKinds {
		t.run(string(kind), func(t *trial) { check(t, kind) })
	}
}

// Call implements api.Caller. It outlasts the test's context, so that cleanups can use it.
func (t *trial) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return t.session.Call(ctx, method, params)
}

// do runs a method that must succeed.
func do[P, R any](t *trial, method api.Method[P, R], params P) R {
	t.Helper()
	result, err := method.Call(t.Context(), t, params)
	if err != nil {
		t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

// refuse runs a method that must fail with a kind of error, in a message that has the given parts.
func refuse[P, R any](t *trial, kind api.ErrorKind, method api.Method[P, R], params P, says ...string) {
	t.Helper()
	_, err := method.Call(t.Context(), t, params)
	t.wantError(method.Name, err, kind, says...)
}

func (t *trial) wantError(what string, err error, kind api.ErrorKind, says ...string) {
	t.Helper()
	if api.KindOf(err) != kind {
		t.Fatalf("%s: got the kind %q (%v), want %q", what, api.KindOf(err), err, kind)
	}
	t.wantText(err.Error(), says...)
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *trial, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.3000s\nwant %.3000s", what, toJSON(got), toJSON(want))
	}
}

func (t *trial) wantText(text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%.300q is missing from %.3000q", part, text)
		}
	}
}

func (t *trial) wantNoText(text, part string) {
	t.Helper()
	if at := strings.Index(text, part); at >= 0 {
		t.Fatalf("%.300q must not be in …%.600s", part, text[max(at-200, 0):])
	}
}

func (t *trial) eventually(what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func (t *trial) await(what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(patience):
		t.Fatalf("timed out waiting for %s", what)
	}
}

// connect serves model and saves a new connection to it.
func (t *trial) connect(kind api.ConnectionKind, model *Model) api.Connection {
	t.Helper()
	return do(t, api.ConnectionsPut, api.Connection{ID: uniqueWord(), Kind: kind, BaseURL: t.host.Serve(t.T, model)})
}

// change changes the settings until the test ends.
func (t *trial) change(to, back api.SettingsChange) {
	do(t, api.SettingsSet, to)
	t.Cleanup(func() { do(t, api.SettingsSet, back) })
}

func (t *trial) resendUnknown() {
	t.change(api.SettingsChange{ResendUnknown: new(true)}, api.SettingsChange{ResendUnknown: new(false)})
}

func uniqueWord() string { return "w" + strings.ToLower(rand.Text()[:12]) }
