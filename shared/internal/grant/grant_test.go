package grant_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/grant"
)

// Nothing here sends a request.

var grants = []api.HTTPGrant{
	{Prefix: "https://api.example.org/v1", Methods: []string{"GET", "POST"}},
	{Prefix: "https://api.example.org/v1/caf%C3%A9", Methods: []string{"GET"}, Header: "X-Key"},
	{Prefix: "http://open.example.org:8080", Methods: []string{"GET"}},
}

func check(call grant.Call) (grant.Request, error) {
	arguments, _ := json.Marshal(call)
	return grant.Check(grants, string(arguments))
}

func TestWhatIsSentIsWhatWasMatched(t *testing.T) {
	const v1, pasted = "https://api.example.org/v1", " HTTPS://API.Example.ORG:443/%761/x\r\n"
	for given, want := range map[string]string{
		v1: v1, v1 + "/": v1 + "/", v1 + "?a=b c&d=é#top": v1 + "?a=b%20c&d=%C3%A9",
		pasted:                              v1 + "/x",
		v1 + "/a/./b/%2E%2e/c/..":           v1 + "/a/",
		"https://api.example.org/x/../v1/y": v1 + "/y",
		v1 + "/group%2fproject/100%":        v1 + "/group%2Fproject/100%25",
		v1 + "/a..b/...?up=../..":           v1 + "/a..b/...?up=../..",
		"http://open.example.org:08080":     "http://open.example.org:8080/",
	} {
		if request, err := check(grant.Call{URL: given}); err != nil || request.URL != want {
			t.Errorf("%q gave %q, %v; want %q", given, request.URL, err, want)
		}
	}
}

func TestURLsOutsideTheGrants(t *testing.T) {
	for given := range strings.FieldsSeq(`
		https://api.example.org https://api.example.org/v10 https://api.example.org/v1-admin https://api.example.org/V1
		https://api.example.org//v1 https://api.example.org/v1%2Fx https://api.example.org/v1;x https://api.example.org/?/v1 https://api.example.org#/v1
		https://api.example.org/v1/.. https://api.example.org/v1/%2e%2e/x https://api.example.org/v1/.%2E/x https://api.example.org/v1/a/../../x
		https://api.example.org/v1/..%2fx https://api.example.org/v1/..%5Cx https://api.example.org/v1/..\x https://api.example.org/v1/..;/x
		https://api.example.org/v1/%252e%252e/x https://api.example.org/v1/%%32e%%32e/x https://api.example.org/v1/.%09./x https://api.example.org/v1/..%00/x
		https://api.example.org/v1/%25252525252e%25252525252e/x
		http://api.example.org/v1 https://api.example.org:444/v1 https://api.example.org./v1 https://api.example.org.example.net/v1 https://x.api.example.org/v1
		https://api.example.org@example.net/v1 https://me:pw@api.example.org/v1 https://example.net\@api.example.org/v1
		http://open.example.org http://open.example.org:80800 //api.example.org/v1 /v1 https:api.example.org/v1 ftp://api.example.org/v1 data:,x`) {
		if request, err := check(grant.Call{URL: given}); err == nil {
			t.Errorf("%s would go to %s", given, request.URL)
		}
	}
	if _, err := check(grant.Call{URL: "https://api.example.org/v1/.\t./x"}); err == nil {
		t.Error("a tab, which a browser drops, was let through")
	}
}

func TestNoSpellingOfAPathLeavesTheGrant(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"/", "/", ".", "..", "%2e", "%2F", "%5c", "%25", "%", "2e", "2f", "a", "v1", ";", "?", "#", " ", "é"})
	rapid.Check(t, func(t *rapid.T) {
		request, err := check(grant.Call{URL: "https://api.example.org/v1" + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "path"), "")})
		if err != nil {
			return
		}
		sent, err := url.Parse(request.URL)
		if err != nil || sent.String() != request.URL {
			t.Fatalf("%s is sent as %s, %v", request.URL, sent, err)
		}
		// A lax server decodes again, and takes a backslash for a slash.
		for served := sent.Path; err == nil; {
			if !strings.HasPrefix(path.Clean(strings.ReplaceAll(served, `\`, "/"))+"/", "/v1/") {
				t.Fatalf("%s reaches %s", request.URL, served)
			} else if !strings.Contains(served, "%") {
				break
			}
			served, err = url.PathUnescape(served)
		}
	})
}

func TestTheSecretGoesOnlyWithItsOwnGrant(t *testing.T) {
	for _, c := range []struct {
		method, path string
		secret       bool
	}{{"get", "/café/x", true}, {"GET", "/caf%c3%a9", true}, {"POST", "/café", false}, {"GET", "/cafés", false}, {"GET", "/café/../x", false}} {
		if request, err := check(grant.Call{Method: c.method, URL: grants[0].Prefix + c.path}); err != nil || (request.Secret != nil) != c.secret {
			t.Errorf("%s %s has the secret %+v, %v", c.method, c.path, request.Secret, err)
		}
	}
}

func TestCallsThatAreRefused(t *testing.T) {
	for says, call := range map[string]grant.Call{
		"No grant allows DELETE":  {Method: "DELETE"},
		"cannot have a body":      {Body: "x"},
		"limit of 4 MiB":          {Method: "POST", Data: make([]byte, api.MaxHTTPRequestBytes+1)},
		"header Cookie":           {Headers: map[string]string{"Cookie": "a=b"}},
		"header host":             {Headers: map[string]string{"host": "example.net"}},
		"header Accept-Encoding":  {Headers: map[string]string{"Accept-Encoding": "gzip"}},
		"X_HTTP_Method_Override":  {Headers: map[string]string{"X_HTTP_Method_Override": "DELETE"}},
		"a line break":            {Headers: map[string]string{"A": "b\r\nCookie: c"}},
		"adds the header x-key":   {Headers: map[string]string{"x-key": "mine"}},
		"where a secret is sent":  {Headers: map[string]string{"Range": "bytes=0-3"}},
		"over the limit of 32 Ki": {Headers: map[string]string{"A": strings.Repeat("b", 40_000)}},
	} {
		call.URL = grants[1].Prefix
		if _, err := check(call); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
}

func TestPrefixesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"\uFEFF API.example.org/v1/ \r\n": "https://api.example.org/v1", "https://example.org:443/a/*": "https://example.org/a",
		"localhost:3000/": "http://localhost:3000", "http://[0:0::1]:80//": "http://[::1]", "https://Bücher.example/é": "https://xn--bcher-kva.example/%C3%A9",
		"": "", "*.example.org": "", "example.org/?key=1": "", "https://a:b@example.org": "", "file:///tmp": "", "http://0x7f.1": "", "http://": "", "a b": "",
	} {
		got, err := grant.TidyPrefix(typed)
		if again, _ := grant.TidyPrefix(got); got != want || again != got || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestRedirects(t *testing.T) {
	const v1 = "https://api.example.org/v1"
	get, post := grant.Call{URL: v1 + "/a/b"}, grant.Call{Method: "POST", URL: v1 + "/a", Body: "x", Headers: map[string]string{"Content-Type": "text/plain"}}
	for _, c := range []struct {
		call           grant.Call
		status         int
		location, want string
	}{
		{get, 301, "../é?q=1#top", "GET " + v1 + "/%C3%A9?q=1  0"},
		{post, 308, v1 + "/b", "POST " + v1 + "/b x 1"},
		{post, 302, "/v1/b", "GET " + v1 + "/b  0"},
		{post, 303, "b", "GET " + v1 + "/b  0"},
		{get, 302, "../../v10", "does not allow a GET"},
		{get, 302, "/v1/%2e%2e/x", "does not allow a GET"},
		{get, 302, "http://api.example.org/v1", "does not allow a GET"},
		{get, 302, "http://open.example.org:8080/", "does not allow a GET"},
		{get, 302, "/v1/..%2Fx", "cannot be used"},
		{get, 302, "//me@api.example.org/v1", "cannot be used"},
		{get, 302, "%", "malformed"},
		{grant.Call{URL: v1, Redirect: "error"}, 302, v1 + "/", "asked for that"},
		{grant.Call{URL: grants[1].Prefix}, 302, grants[1].Prefix + "/", "a secret is never sent"},
	} {
		request, _ := check(c.call)
		next, err := request.Follow(c.status, c.location)
		got := fmt.Sprintf("%s %s %s %d", next.Method, next.URL, next.Body, len(next.Header))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%d to %s gave %q, want %q", c.status, c.location, got, c.want)
		}
	}
	request, err := check(get)
	for range 6 {
		request, err = request.Follow(302, "b")
	}
	if err == nil || request.Redirects != 5 {
		t.Errorf("a loop ended after %d redirects, with %v", request.Redirects, err)
	}
}
