package companion_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// httpsServer gives its URL, and the environment in which a host trusts it.
func httpsServer(t *testing.T, handler http.HandlerFunc) (url string, trust []string) {
	if runtime.GOOS != "linux" {
		t.Skip("Only Linux takes a certificate from the environment.")
	}
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	certificate := filepath.Join(t.TempDir(), "server.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server.URL, []string{"SSL_CERT_FILE=" + certificate}
}

func TestRequestsThroughTheProxyNeedTheJWTOfAccess(t *testing.T) {
	t.Parallel()
	keys := map[string]*rsa.PrivateKey{"first": must(rsa.GenerateKey(rand.Reader, 2048)), "second": must(rsa.GenerateKey(rand.Reader, 2048))}
	var published atomic.Value
	published.Store("first")
	team, trust := httpsServer(t, func(w http.ResponseWriter, r *http.Request) {
		if id := published.Load().(string); r.URL.Path == "/cdn-cgi/access/certs" {
			fmt.Fprintf(w, `{"keys":[{"kid":%q,"kty":"RSA","alg":"RS256","use":"sig","e":"AQAB","n":%q}],"public_certs":[]}`, id, base64.RawURLEncoding.EncodeToString(keys[id].N.Bytes()))
		}
	})
	h := serveWith(t, trust, t.TempDir(), "--public-origin", "https://bobbin.test", "--access-team", team+"/", "--access-aud", "tag ")
	c := h.client()
	signed := func(method jwt.SigningMethod, id string, key any, claim string, value any) string {
		claims := jwt.MapClaims{"iss": team, "aud": []string{"tag"}, "exp": time.Now().Add(time.Hour).Unix()}
		if claims[claim] = value; value == nil {
			delete(claims, claim)
		}
		token := jwt.NewWithClaims(method, claims)
		token.Header["kid"] = id
		return must(token.SignedString(key))
	}
	with := func(claim string, value any) string {
		return signed(jwt.SigningMethodRS256, "first", keys["first"], claim, value)
	}
	through := func(c client, status int, path, assertion string) {
		t.Helper()
		c.want(status, http.MethodGet, path, "", "Host", "bobbin.test", "Cf-Access-Jwt-Assertion", assertion)
	}

	through(c, http.StatusOK, "/v1/openapi.json", with("", nil))
	through(client{h, ""}, http.StatusUnauthorized, "/v1/openapi.json", with("", nil))
	for _, wrong := range []string{
		"", "nonsense", with("aud", "other"), with("iss", "https://other.test"), with("exp", time.Now().Add(-time.Hour).Unix()), with("exp", nil),
		signed(jwt.SigningMethodRS256, "first", keys["second"], "", nil),
		signed(jwt.SigningMethodNone, "first", jwt.UnsafeAllowNoneSignatureType, "", nil),
		signed(jwt.SigningMethodHS256, "first", keys["first"].N.Bytes(), "", nil),
	} {
		for _, path := range []string{"/", "/health", "/connect", "/v1/openapi.json"} {
			through(c, http.StatusForbidden, path, wrong)
		}
	}
	c.want(http.StatusForbidden, http.MethodGet, "/health", "", "X-Forwarded-Proto", "https")
	c.want(http.StatusOK, http.MethodGet, "/v1/openapi.json", "")

	published.Store("second")
	through(c, http.StatusOK, "/health", signed(jwt.SigningMethodRS256, "second", keys["second"], "", nil))
	through(c, http.StatusForbidden, "/health", with("", nil))
}
