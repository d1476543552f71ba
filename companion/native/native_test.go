package native_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bobbin/companion/native"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

const key = "sk-0123456789abcdef"

func open(t *testing.T, dir string) *native.Host {
	t.Helper()
	host, err := native.Open(dir, func(api.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	return host
}

func call[P, R any](t *testing.T, host api.Caller, method api.Method[P, R], params P) R {
	t.Helper()
	result, err := method.Call(t.Context(), host, params)
	if err != nil {
		t.Fatalf("%s: %v", method.Name, err)
	}
	return result
}

func connect(t *testing.T, host api.Caller) {
	t.Helper()
	model := enginetest.NewModel(func(enginetest.Request) enginetest.Reply { return enginetest.Say("Hello.") })
	model.Key = key
	call(t, host, api.ConnectionsPut, api.Connection{ID: "main", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
}

func TestAFolderHasOneOwner(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "földer with spaces")
	first := open(t, dir)
	if _, err := native.Open(dir, func(api.Event) {}); api.KindOf(err) != api.Locked {
		t.Errorf("a second Open = %v, want locked", err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := api.KeysDelete.Call(t.Context(), first, api.ConnectionRef{Connection: "main"}); api.KindOf(err) != api.Unavailable {
		t.Errorf("a closed host answered with %v, want unavailable", err)
	}
	call(t, open(t, dir), api.MetaGet, api.Empty{})
}

func TestAPastedKeyLastsAsLongAsItsConnection(t *testing.T) {
	dir := t.TempDir()
	host := open(t, dir)
	connect(t, host)
	call(t, host, api.KeysPut, api.KeyParams{Connection: "main", Key: "\uFEFF " + key + "\u00a0\r\n"})
	if err := host.Close(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "keys.json")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v, %v; want mode 0600", info, err)
	}

	host = open(t, dir)
	call(t, host, api.ConnectionsTest, api.ModelRef{Connection: "main", Model: enginetest.ModelName})
	call(t, host, api.ConnectionsDelete, api.ConnectionRef{Connection: "main"})
	if saved, err := os.ReadFile(path); err != nil || strings.Contains(string(saved), key) {
		t.Errorf("after the connection was deleted, the key file holds %q, %v", saved, err)
	}
}

func TestABadKeyIsRefusedWithoutBeingQuoted(t *testing.T) {
	host := open(t, t.TempDir())
	connect(t, host)
	for params, want := range map[string]string{
		`{"connection":"main","key":" \n"}`:                               "empty",
		`{"connection":"main","key":"sk-secret\r\nX-Other: 1"}`:           "Character 10",
		`{"connection":"main","key":"sk-secret…"}`:                        "Character 10",
		`{"connection":"main","key":"` + strings.Repeat("k", 9000) + `"}`: "longer",
		`{"connection":"main","key":["sk-secret"]}`:                       `"key"`,
		`{"connection":"main","apiKey":"sk-secret"}`:                      `"apiKey"`,
		`{"connection":"other","key":"sk-secret"}`:                        "other",
		`"sk-secret"`: "object",
	} {
		_, err := host.Call(t.Context(), api.KeysPut.Name, json.RawMessage(params))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("keys.put %.60s = %v, want an error with %s and without the key", params, err, want)
		}
	}
	if keys := call(t, host, api.KeysList, api.Empty{}).Keys; len(keys) > 0 {
		t.Errorf("keys = %v, want none", keys)
	}
}

func TestADamagedKeyFileIsReportedAndKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "keys.json")
	if err := os.WriteFile(path, []byte(`{"main":`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := native.Open(dir, func(api.Event) {}); api.KindOf(err) != api.Corrupt || !strings.Contains(err.Error(), path) {
		t.Fatalf("Open = %v, want corrupt with the file's path", err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	open(t, dir)
}
