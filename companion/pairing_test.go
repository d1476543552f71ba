package companion_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/companion/internal/serve"
	"bobbin/shared/api"
)

func (c client) withTokenOf(got answer) client {
	var issued struct{ Token string }
	must(0, json.Unmarshal(got.body, &issued))
	return client{c.host, issued.Token}
}

func TestACodePairsOneDevice(t *testing.T) {
	t.Parallel()
	h := serveOn(t, t.TempDir())
	nobody := client{h, ""}
	pairing := func(code string) string { return fmt.Sprintf(`{"code":%q,"name":"Phone"}`, code) }
	code := h.run("pair")
	paired := nobody.withTokenOf(nobody.want(http.StatusOK, http.MethodPost, "/pair", pairing(" "+strings.ToLower(strings.ReplaceAll(code, "-", " "))+"\r\n")))
	call(paired, api.SettingsGet, api.Empty{})
	if listed := h.run("token", "list"); !strings.Contains(listed, "full") || !strings.HasSuffix(listed, "Phone") {
		t.Errorf("the tokens are %q", listed)
	}
	secret := strings.Split(paired.token, "_")[2]
	must(0, filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
			t.Errorf("%s holds the token", path)
		}
		return nil
	}))

	nobody.want(http.StatusUnauthorized, http.MethodPost, "/pair", pairing(code))
	for range 15 {
		must(nobody.send(t.Context(), http.MethodPost, "/pair", pairing("AAAA-AAAA-AAAA")))
	}
	nobody.want(http.StatusTooManyRequests, http.MethodPost, "/pair", pairing("AAAA-AAAA-AAAA"))
	call(paired, api.SettingsGet, api.Empty{})
}

func TestConnectingByPKCE(t *testing.T) {
	t.Parallel()
	const verifier, redirect = "a-verifier-that-is-at-least-43-characters-long", "https://" + serve.ExtensionID + ".chromiumapp.org/host"
	h := serveOn(t, t.TempDir())
	nobody, digest := client{h, ""}, sha256.Sum256([]byte(verifier))
	page := func(changed ...string) string {
		query := url.Values{
			"redirect_uri": {redirect}, "code_challenge": {base64.RawURLEncoding.EncodeToString(digest[:])}, "code_challenge_method": {"S256"},
			"state": {"a&b"}, "name": {"<b>Chrome"}, "device": {strings.Repeat("d", 32)},
		}
		if len(changed) > 0 {
			query.Set(changed[0], changed[1])
		}
		return "/connect?" + query.Encode()
	}
	submit := func(status int, form string) answer {
		return nobody.want(status, http.MethodPost, page(), form, "Content-Type", "application/x-www-form-urlencoded", "Origin", h.url)
	}
	consent := func() string {
		to := must(url.Parse(submit(http.StatusSeeOther, "answer=allow&code="+h.run("pair")).header.Get("Location")))
		if to.Query().Get("state") != "a&b" || !strings.HasPrefix(to.String(), redirect+"?") {
			t.Fatalf("it leads to %s", to)
		}
		return to.Query().Get("code")
	}
	exchange := func(status int, code, verifier, redirect string) answer {
		return nobody.want(status, http.MethodPost, "/connect/token", fmt.Sprintf(`{"code":%q,"code_verifier":%q,"redirect_uri":%q}`, code, verifier, redirect))
	}

	if shown := string(nobody.want(http.StatusOK, http.MethodGet, page(), "").body); !strings.Contains(shown, "&lt;b&gt;Chrome") {
		t.Errorf("the page is %s", shown)
	}
	for _, foreign := range []string{"https://example.test/", strings.Replace(redirect, ".org", ".org.test", 1), strings.Replace(redirect, "/host", "@a.test/", 1)} {
		nobody.want(http.StatusForbidden, http.MethodGet, page("redirect_uri", foreign), "")
		nobody.want(http.StatusForbidden, http.MethodPost, page("redirect_uri", foreign), "answer=deny")
	}
	nobody.want(http.StatusBadRequest, http.MethodGet, page("code_challenge_method", "plain"), "")
	nobody.want(http.StatusBadRequest, http.MethodGet, page("scope", "full"), "")
	submit(http.StatusForbidden, "answer=allow")
	submit(http.StatusForbidden, "answer=allow&code="+h.run("pair", "--runner"))

	cookie, proof, _ := strings.Cut(h.signIn().token, " ")
	oneClick := func(status int, cookie, proof, origin string) {
		nobody.want(status, http.MethodPost, page(), "answer=allow&proof="+proof, "Content-Type", "application/x-www-form-urlencoded", "Cookie", cookie, "Origin", origin)
	}
	oneClick(http.StatusForbidden, cookie, "", h.url)
	oneClick(http.StatusForbidden, cookie, "AAAA", h.url)
	oneClick(http.StatusForbidden, "", proof, h.url)
	oneClick(http.StatusForbidden, cookie, proof, "http://127.0.0.1:1")
	oneClick(http.StatusSeeOther, cookie, proof, h.url)

	code := consent()
	exchange(http.StatusUnauthorized, code, "another", redirect)
	exchange(http.StatusUnauthorized, code, verifier, redirect)
	exchange(http.StatusUnauthorized, consent(), verifier, redirect+"/other")
	code = consent()
	browser := nobody.withTokenOf(exchange(http.StatusOK, code, verifier, redirect))
	exchange(http.StatusUnauthorized, code, verifier, redirect)
	browser.want(http.StatusForbidden, http.MethodPost, "/v1/settings.set", "{}")

	thread := call(browser, api.ThreadsCreate, api.CreateParams{}).ID
	call(nobody.withTokenOf(exchange(http.StatusOK, consent(), verifier, redirect)), api.ThreadsGet, api.ThreadRef{Thread: thread})
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	t.Parallel()
	c := serveOn(t, t.TempDir(), "--public-origin", "https://Bobbin.test/").client()
	for _, path := range []string{"/health", "/v1/openapi.json"} {
		for _, header := range [][]string{{"Host", "rebound.test"}, {"Origin", "https://other.test"}, {"Origin", "null"}, {"Origin", "http://bobbin.test"}, {"Origin", "http://localhost:1"}} {
			c.want(http.StatusForbidden, http.MethodGet, path, "", header...)
		}
		c.want(http.StatusOK, http.MethodGet, path, "", "Host", "bobbin.test", "Origin", "https://bobbin.test")
		c.want(http.StatusOK, http.MethodGet, path, "", "Origin", "chrome-extension://"+serve.ExtensionID)
	}
}

func TestAnExtensionFromAStoreTakesTheUsualOnesPlace(t *testing.T) {
	t.Parallel()
	fromStore := strings.Repeat("b", 32)
	c := serveOn(t, t.TempDir(), "--extension-id", " "+fromStore).client()
	for id, status := range map[string]int{fromStore: http.StatusOK, serve.ExtensionID: http.StatusForbidden} {
		c.want(status, http.MethodGet, "/health", "", "Origin", "chrome-extension://"+id)
		query := url.Values{"redirect_uri": {"https://" + id + ".chromiumapp.org/"}, "code_challenge_method": {"S256"}, "code_challenge": {strings.Repeat("a", 43)}}
		c.want(status, http.MethodGet, "/connect?"+query.Encode(), "")
	}
}

func TestTheExtensionsIDFollowsFromItsKey(t *testing.T) {
	var manifest struct{ Key []byte }
	must(0, json.Unmarshal(must(os.ReadFile("../extension/manifest.json")), &manifest))
	var id []byte
	for _, pair := range sha256.Sum256(manifest.Key) {
		id = append(id, 'a'+pair>>4, 'a'+pair&15)
	}
	if string(id[:32]) != serve.ExtensionID {
		t.Errorf("the id is %s", id[:32])
	}
}
