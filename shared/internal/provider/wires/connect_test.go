package wires_test

import (
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider/wires"
)

func TestUnknownKindListsTheKinds(t *testing.T) {
	_, err := wires.For("openai")
	equal(t, "kind", api.KindOf(err), api.Invalid)
	contains(t, err.Error(), `"openai"`, "anthropic, chat, gemini, ollama, responses")
}

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for kind, cases := range map[api.ConnectionKind]map[string][]string{
		chat: {
			"https://a.test/v1":                         {" https://a.test/v1/ \r\n", "\uFEFFa.test\u00a0", "HTTPS://A.test:443//V1", "a.test/v1/chat/completions/", "a.test/v1/v1", "a.test/v1/models#top"},
			"https://a.test/api/v1":                     {"a.test/api"},
			"https://a.test/v1beta/openai":              {"a.test/v1beta/openai/"},
			"https://a.test/inference/chat/completions": {"a.test/inference/chat/completions"},
			"https://openrouter.ai/api/v1":              {"openrouter.ai", "openrouter.ai/v1", "openrouter.ai/api", "openrouter.ai/api/v1/chat/completions"},
			"https://api.groq.com/openai/v1":            {"api.groq.com/"},
			"http://localhost:9/v1":                     {"localhost:9"},
			"http://192.168.1.4:9/v1":                   {"192.168.1.4:9/v1"},
			"http://[::1]:9/v1":                         {"[::1]:9"},
		},
		responses: {
			"https://api.openai.com/v1":   {"api.openai.com", "https://api.openai.com/v1/responses/", "api.openai.com/v1/chat/completions"},
			"https://a.test/ai/responses": {"a.test/ai/responses"},
		},
		anthropic: {
			"https://api.anthropic.com/v1":        {"api.anthropic.com", "https://api.anthropic.com/", "api.anthropic.com/v1/", "api.anthropic.com/v1/messages", "api.anthropic.com/v1/v1/models"},
			"https://a.test/v1/team/anthropic/v1": {"a.test/v1/team/anthropic"},
		},
		gemini: {
			"https://a.test/v1beta": {"a.test", "a.test/v1/", "a.test/v1beta/models", "a.test/v1beta/openai/", "a.test/v1beta/models/gemini-3.5-flash", "a.test/v1/models/gemini-3.5-flash:generateContent",
				"https://a.test/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse\n"},
			"https://a.test/google/v1beta": {"a.test/google/"},
		},
		ollama: {
			"http://127.0.0.1:9":    {"127.0.0.1:9/", "http://127.0.0.1:9/v1", "127.0.0.1:9/api", "127.0.0.1:9/api/chat", "127.0.0.1:9/v1/chat/completions"},
			"http://desk.local:9":   {"desk.local:9"},
			"https://a.test/ollama": {"a.test/ollama/api/tags"},
		},
	} {
		for want, typed := range cases {
			for _, text := range append(typed, want) {
				if got, err := wireOf(t, kind).BaseURL(text); got != want {
					t.Errorf("%s: %q gave %q, %v; want %q", kind, text, got, err, want)
				}
			}
		}
	}
}

func TestBadURLsAreRefusedWithoutBeingRepeated(t *testing.T) {
	for typed, says := range map[string]string{
		" ":                           "empty",
		"ftp://a.test":                "http://",
		"file:///SECRET":              "http://",
		"javascript:alert(1)":         "not a valid address",
		"https://me:SECRET@a.test":    "password",
		"me:SECRET@a.test":            "password",
		"https://a.test?key=SECRET":   "query",
		"https://a.test/v1 SECRET":    "no space",
		"http//a.test":                "not a valid address",
		"http:/a.test":                "not a valid address",
		"http://":                     "not a valid address",
		"a.test:99999":                "not a valid address",
		strings.Repeat("SECRET", 400): "longer",
	} {
		for _, kind := range wires.Kinds() {
			_, err := wireOf(t, kind).BaseURL(typed)
			if api.KindOf(err) != api.Invalid || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%s: %.40q gave %v, want an error that says %q", kind, typed, err, says)
			}
		}
	}
}

func FuzzBaseURL(f *testing.F) {
	f.Add("a.test/v1/chat/completions/")
	f.Add(" HTTP://[::1]:80/api/%41#x")
	f.Fuzz(func(t *testing.T, typed string) {
		for _, kind := range wires.Kinds() {
			tidy, err := wireOf(t, kind).BaseURL(typed)
			if err != nil || len(typed) > 500 {
				continue
			}
			if again, err := wireOf(t, kind).BaseURL(tidy); again != tidy || !strings.HasPrefix(tidy, "http") {
				t.Fatalf("%s: %q gave %q, and that %q, %v", kind, typed, tidy, again, err)
			}
		}
	})
}
