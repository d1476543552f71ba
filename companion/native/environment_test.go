package native

import (
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// The requests are prepared and never sent.
func TestAKeyFromTheEnvironmentGoesOnlyToItsProvider(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", " sk-from-environment\r\n")
	t.Setenv("GROQ_API_KEY", "sk-two\nlines")
	host, err := Open(t.TempDir(), func(api.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	keySentTo := func(url string) (string, error) {
		request := engine.HTTPRequest{Method: "GET", URL: url, Secret: &engine.SecretHeader{Connection: "main", Name: "x-api-key"}}
		prepared, _, err := newHTTPPort(host.keys, &keyring{}).prepare(t.Context(), request)
		if err != nil {
			return "", err
		}
		return prepared.Header.Get("x-api-key"), nil
	}
	for url, want := range map[string]string{
		"https://api.anthropic.com/v1/models":         "sk-from-environment",
		"https://API.anthropic.com:443/v1/models":     "sk-from-environment",
		"http://api.anthropic.com/v1/models":          "",
		"https://api.anthropic.com:8443/v1/models":    "",
		"https://api.anthropic.com.invalid/v1/models": "",
		"http://127.0.0.1:1/v1/models":                "",
	} {
		if got, err := keySentTo(url); got != want || err != nil {
			t.Errorf("%s gets %q, %v; want %q", url, got, err, want)
		}
	}
	if _, err := keySentTo("https://api.groq.com/openai/v1/models"); err == nil || !strings.Contains(err.Error(), "GROQ_API_KEY") || strings.Contains(err.Error(), "sk-two") {
		t.Errorf("a broken key gave %v, want an error that names its variable", err)
	}

	if _, err := api.ConnectionsPut.Call(t.Context(), host, api.Connection{ID: "main", Kind: api.KindChat, BaseURL: "https://api.anthropic.com"}); err != nil {
		t.Fatal(err)
	}
	listed, err := api.KeysList.Call(t.Context(), host, api.Empty{})
	if want := []api.KeyInfo{{Connection: "main", Origin: "https://api.anthropic.com", Variable: "ANTHROPIC_API_KEY"}}; err != nil || !slices.Equal(listed.Keys, want) {
		t.Errorf("keys.list = %v, %v; want %v", listed.Keys, err, want)
	}
	if _, err := api.KeysPut.Call(t.Context(), host, api.KeyParams{Connection: "main", Key: "sk-saved"}); err != nil {
		t.Fatal(err)
	}
	if got, err := keySentTo("https://api.anthropic.com/v1/models"); got != "sk-saved" {
		t.Errorf("with a saved key, the request gets %q, %v", got, err)
	}
}
