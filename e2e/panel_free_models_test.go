package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"sync/atomic"

	"bobbin/e2e/internal/browser"
	"bobbin/e2e/internal/puppet"
	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// serveOpenRouter serves the scene's model, and hands out its key by PKCE as OpenRouter documents it.
func (s *panelScene) serveOpenRouter() string {
	var challenge atomic.Value
	routes := http.NewServeMux()
	routes.Handle("/api/", http.StripPrefix("/api", modelserver.Handler(s.model)))
	routes.HandleFunc("GET /auth", func(w http.ResponseWriter, r *http.Request) {
		challenge.Store(r.FormValue("code_challenge_method") + " " + r.FormValue("code_challenge"))
		_, _ = fmt.Fprintf(w, `<!doctype html><title>Sign in</title><a href="%[1]s?code=granted">Authorize</a> <a href="%[1]s?code=stale">Late</a> <a href="%[1]s">Deny</a>`,
			html.EscapeString(r.FormValue("callback_url")))
	})
	routes.HandleFunc("POST /api/v1/auth/keys", func(w http.ResponseWriter, r *http.Request) {
		var asked map[string]string
		_ = json.NewDecoder(r.Body).Decode(&asked)
		digest := sha256.Sum256([]byte(asked["code_verifier"]))
		if asked["code"] != "granted" || len(asked["code_verifier"]) < 43 || challenge.Load() != "S256 "+base64.RawURLEncoding.EncodeToString(digest[:]) {
			http.Error(w, `{"error":{"message":"Invalid code or code_verifier"}}`, http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, `{"key":"`+s.model.Key+`"}`)
	})
	return s.serve(routes)
}

func panelSignIn(s *panelScene) {
	tools := []transcript.Feature{transcript.FeatureTools}
	s.model.Key, s.model.Models = "sk-or-granted", []string{"atlas/large", "wren/small:free"}
	s.model.Traits = map[string]api.Traits{
		"atlas/large":     {ContextTokens: 200_000, Has: tools, Price: &api.Price{Rates: api.Rates{Input: 3, Output: 15}}},
		"wren/small:free": {ContextTokens: 131_072, Has: tools, Price: &api.Price{}},
	}
	s.model.SetScript(sayOK)
	root := s.serveOpenRouter()
	s.open("")
	s.Click("I have no model")
	s.look("setup-no-model")
	s.Click("Use a free model on OpenRouter")
	s.WaitText("train on it")
	s.look("setup-sign-in")
	s.Click("Use another address")
	s.Type("Server URL", root+"/api/v1/")
	signIn := func(answer func(window *browser.Page)) {
		browser.Eventually(s.t, "the last sign-in to close", func() error {
			if s.browser.Count(root+"/auth") > 0 {
				return io.ErrNoProgress
			}
			return nil
		})
		s.Click("Sign in with OpenRouter")
		window := s.browser.Attach(root + "/auth")
		window.WaitText("Authorize")
		answer(window)
	}
	// The window closes with the click, so that is left to the page.
	follow := func(link string) func(*browser.Page) {
		return func(window *browser.Page) {
			window.Run(`void setTimeout(() => [...document.links].find((it) => it.text === ` + browser.Literal(link) + `).click(), 100)`)
		}
	}
	signIn(follow("Deny"))
	s.wantError("did not grant access")
	signIn(follow("Late"))
	s.wantError("Invalid code")
	signIn((*browser.Page).Close)
	s.wantError("did not finish")
	s.wantKeys(0)

	signIn(follow("Authorize"))
	s.wantTexts(".options strong", "wren/small:free", "atlas/large")
	s.ClickCSS(".options button")
	s.WaitText("train on it")
	s.look("setup-free-models")
	s.Click("Test and use")
	s.ask("Hello", "OK")
	s.wantKeys(1)
}

func panelLocalServers(s *panelScene) {
	s.model.SetScript(sayOK)
	root, silent := modelserver.Serve(s.t, s.model), s.serveNothing()
	s.open("")
	s.Click("Where to look")
	s.Type("Addresses", silent)
	s.Click("Look for local servers")
	s.WaitText("No server answered")
	s.Type("Addresses", silent+", "+root)
	s.Click("Look for local servers")
	s.wantTexts("form .link-row strong", "Ollama")
	s.look("setup-local")
	s.ClickCSS("form .link-row")
	s.wantPicked(enginetest.ModelName)
	s.Click("Test and use")
	s.ask("Hello", "OK")
	if kind := s.lastRequest().Kind; kind != api.KindOllama {
		s.t.Errorf("The server was asked as %s.", kind)
	}
}

func panelPull(s *panelScene) {
	cancelled, finished := enginetest.NewGate(), enginetest.NewGate()
	s.model.Models = []string{}
	s.model.SetScript(sayOK)
	s.model.Pull = func(name string) enginetest.Reply {
		return map[string]enginetest.Reply{"qwen3:8b": {Pause: cancelled}, "qwen3:4b": {Pause: finished}, "typo": {Error: "file does not exist"}}[name]
	}
	s.open("")
	s.Click("I have no model")
	s.Click("Run a model here with Ollama")
	s.Type("Server URL", s.serveNothing())
	s.Click("Connect")
	s.wantError("Start Ollama")
	s.look("setup-ollama")
	s.Type("Server URL", modelserver.Serve(s.t, s.model))
	s.Click("Connect")

	s.Type("Another model", "typo")
	s.Click("Download")
	s.wantError("does not exist")
	s.Click("Dismiss typo")
	s.WaitNoText("does not exist")
	s.Click("Download qwen3:8b")
	awaitSignal(s.t, "the download", cancelled.Reached())
	s.Click("Cancel the download of qwen3:8b")
	awaitSignal(s.t, "the download to be cancelled", cancelled.Cancelled())
	s.wantTexts("progress, .error-note")

	s.Click("Download qwen3:4b")
	awaitSignal(s.t, "the download", finished.Reached())
	s.Close()
	s.open("")
	s.WaitText("1.5 kB of 3.0 kB")
	s.look("setup-pull")
	finished.Open()
	s.wantPicked("qwen3:4b")
	s.Click("Test and use")
	s.ask("Hello", "OK")
}

// A new user's way to a finished task, with nothing scripted but the model's weights.
func panelRealOllama(s *panelScene) {
	server := puppet.StartOllama(s.t)
	s.open("")
	s.Click("Where to look")
	s.Type("Addresses", server.URL)
	s.Click("Look for local servers")
	s.ClickCSS("form .link-row")
	s.wantPicked(puppet.Model + ":latest")
	s.WaitText("cannot see images")
	s.look("setup-real-ollama")
	s.Click("Test and use")
	s.ask("Note the weather.", puppet.Answer)
	s.wantFile(puppet.Path, puppet.Content)
}
