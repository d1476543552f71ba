package companion_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func (h *host) askForSession(status int, code string, headers ...string) answer {
	return client{h, ""}.want(status, http.MethodPost, "/session", fmt.Sprintf(`{"code":%q}`, code), headers...)
}

func (h *host) signIn() client {
	var issued struct{ Proof string }
	got := h.askForSession(http.StatusOK, h.run("pair"))
	must(0, json.Unmarshal(got.body, &issued))
	cookie, _, _ := strings.Cut(got.header.Get("Set-Cookie"), ";")
	return client{h, cookie + " " + issued.Proof}
}

func TestSigningIn(t *testing.T) {
	t.Parallel()
	h := serveOn(t, t.TempDir(), "--public-origin", "https://bobbin.test")
	h.askForSession(http.StatusUnauthorized, "AAAA-AAAA-AAAA")
	h.askForSession(http.StatusForbidden, h.run("pair", "--browser"))
	code := h.run("pair")
	h.askForSession(http.StatusForbidden, code, "Origin", "https://other.test")
	got := h.askForSession(http.StatusOK, code, "Host", "bobbin.test", "Origin", "https://bobbin.test")
	cookie := must(http.ParseSetCookie(got.header.Get("Set-Cookie")))
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode || bytes.Contains(got.body, []byte(cookie.Value)) {
		t.Errorf("the cookie is %v, and the body %s", cookie, got.body)
	}
	h.askForSession(http.StatusUnauthorized, code)

	session := h.signIn()
	session.want(http.StatusForbidden, http.MethodPost, "/v1/threads.list", "{}", "Origin", "http://127.0.0.1:1")
	call(client{h, strings.Replace(session.token, "=", "=planted;"+cookie.Name+"=", 1)}, api.ThreadsList, api.Empty{})
	for line := range strings.Lines(h.run("token", "list")) {
		h.run("token", "revoke", strings.Fields(line)[0])
	}
	session.want(http.StatusUnauthorized, http.MethodPost, "/v1/threads.list", "{}")
}

// decryptPush is a browser's part of RFC 8291.
func decryptPush(body []byte, own *ecdh.PrivateKey, auth []byte) string {
	salt, sender, sealed := body[:16], body[21:86], body[86:]
	shared := must(own.ECDH(must(ecdh.P256().NewPublicKey(sender))))
	material := must(hkdf.Key(sha256.New, shared, auth, "WebPush: info\x00"+string(slices.Concat(own.PublicKey().Bytes(), sender)), 32))
	derive := func(what string, size int) []byte {
		return must(hkdf.Key(sha256.New, material, salt, "Content-Encoding: "+what+"\x00", size))
	}
	opener := must(cipher.NewGCM(must(aes.NewCipher(derive("aes128gcm", 16)))))
	return strings.TrimRight(string(must(opener.Open(nil, derive("nonce", 12), sealed, nil))), "\x00\x02")
}

func TestTheEndOfATurnIsPushed(t *testing.T) {
	t.Parallel()
	own, auth, pushed := must(ecdh.P256().GenerateKey(rand.Reader)), []byte("sixteen bytes..."), make(chan string, 4)
	service, trust := httpsServer(t, func(w http.ResponseWriter, r *http.Request) {
		_, key, _ := strings.Cut(r.Header.Get("Authorization"), "k=")
		pushed <- fmt.Sprint(r.URL.Path, " ", key, " ", decryptPush(must(io.ReadAll(r.Body)), own, auth))
		w.WriteHeader(http.StatusCreated)
	})
	h := serveWith(t, trust, t.TempDir())
	phone, gone, urlSafe := h.signIn(), h.signIn(), base64.RawURLEncoding.EncodeToString
	subscription := func(endpoint string) string {
		return fmt.Sprintf(`{"endpoint":%q,"keys":{"p256dh":%q,"auth":%q}}`, endpoint, urlSafe(own.PublicKey().Bytes()), urlSafe(auth))
	}
	phone.want(http.StatusBadRequest, http.MethodPut, "/session/push", subscription(h.url))
	phone.want(http.StatusOK, http.MethodPut, "/session/push", subscription(service+"/phone"))
	gone.want(http.StatusOK, http.MethodPut, "/session/push", subscription(service+"/gone"))
	gone.want(http.StatusOK, http.MethodDelete, "/session", "")
	var signer struct{ Key string }
	must(0, json.Unmarshal(phone.want(http.StatusOK, http.MethodGet, "/session/push", "").body, &signer))

	held := enginetest.Reply{Text: []string{"Sun."}, Hold: enginetest.NewGate()}
	model := enginetest.NewModel(enginetest.Sequence(enginetest.Say("First."),
		enginetest.Call("code", `{"source":"return model.ask('Weather?')"}`), enginetest.Say("Rain."), enginetest.Say("Second."), held))
	call(phone, api.ConnectionsPut, api.Connection{ID: "test", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
	thread := call(phone, api.ThreadsCreate, api.CreateParams{Connection: "test", Model: enginetest.ModelName, Title: "Job"}).ID
	for _, reply := range []string{"First.", "Second."} {
		call(phone, api.TurnSend, api.SendParams{Thread: thread, Text: "Go."})
		if got, want := <-pushed, fmt.Sprintf(`/phone %s {"thread":%q,"title":"Job","status":"idle","text":%q}`, signer.Key, thread, reply); got != want {
			t.Errorf("it pushed %s, want %s", got, want)
		}
	}

	saved := call(phone, api.ScriptsSave, api.SaveParams{Name: "Forecast", Thread: thread})
	call(phone, api.ScriptsRun, api.ScriptRef{Script: saved.ID})
	<-held.Hold.Reached()
	h.kill()
	serveWith(t, trust, h.dir)
	if got := <-pushed; !strings.Contains(got, `"title":"Forecast","status":"unknown"`) {
		t.Errorf("after a kill in mid-run, it pushed %s", got)
	}
}
