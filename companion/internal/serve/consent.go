package serve

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

var (
	//go:embed consent.html
	consentHTML string
	consentPage = template.Must(template.New("").Parse(consentHTML))

	redirectForm  = regexp.MustCompile(`^(https://[^/]+)/[\w/-]{0,64}$`)
	challengeForm = regexp.MustCompile(`^[\w-]{43}$`)
	// Longer than a token's id, which is the device of a token that names none.
	deviceForm = regexp.MustCompile(`^([\w-]{20,64})?$`)
)

// redirectOrigin is the one whose redirects the browser hands to the extension, and to nobody else.
func (s *server) redirectOrigin() string { return "https://" + s.extension + ".chromiumapp.org" }

// consentIn reads what the extension asks for. A bad request is never redirected.
func (s *server) consentIn(query url.Values) (consent auth.Consent, err error) {
	consent.Redirect, consent.Challenge = query.Get("redirect_uri"), query.Get("code_challenge")
	consent.Grant = auth.Token{Scope: api.Scope(cmp.Or(query.Get("scope"), string(api.ScopeBrowser))), Device: query.Get("device")}
	switch redirect := redirectForm.FindStringSubmatch(consent.Redirect); {
	case redirect == nil || redirect[1] != s.redirectOrigin():
		return consent, api.Errorf(api.Forbidden,
			"Only Bobbin's extension can connect this way, and the redirect_uri is not its own. If you have it from a store, give its id to `bobbin serve --extension-id`.")
	case query.Get("code_challenge_method") != "S256" || !challengeForm.MatchString(consent.Challenge):
		return consent, api.Errorf(api.Invalid, "Give a code_challenge, with the code_challenge_method S256.")
	case consent.Grant.Scope != api.ScopeBrowser && consent.Grant.Scope != api.ScopeRunner:
		return consent, api.Errorf(api.Invalid, "The scope must be browser or runner.")
	case !deviceForm.MatchString(consent.Grant.Device):
		return consent, api.Errorf(api.Invalid, "The device must be 20 to 64 random letters, digits, hyphens and underscores.")
	}
	consent.Grant.Name, err = auth.TidyName(cmp.Or(query.Get("name"), "Browser"))
	return consent, err
}

func (s *server) askConsent(w http.ResponseWriter, r *http.Request) error {
	consent, err := s.consentIn(r.URL.Query())
	if err != nil {
		return err
	}
	return s.showConsent(w, r, consent, nil)
}

func (s *server) showConsent(w http.ResponseWriter, r *http.Request, consent auth.Consent, failure error) error {
	meta, err := api.MetaGet.Call(r.Context(), s.engine, api.Empty{})
	if err != nil {
		return err
	}
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; style-src 'nonce-"+nonce+"'; script-src 'nonce-"+nonce+"'; frame-ancestors 'none'; base-uri 'none'; form-action 'self' "+s.redirectOrigin())
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if failure != nil {
		w.WriteHeader(http.StatusForbidden)
	}
	return consentPage.Execute(w, map[string]any{
		"Grant": consent.Grant, "Sandboxed": slices.Contains(meta.Capabilities, "sandbox"), "Failure": failure, "Nonce": nonce,
	})
}

// consenter is the scope of whoever has pressed the button.
func (s *server) consenter(r *http.Request) (api.Scope, error) {
	proof := r.PostFormValue("proof")
	if proof == "" {
		return s.redeem(r.PostFormValue("code"))
	}
	session, err := s.verifySession(r, proof)
	if err != nil && !s.badTokens.Allow() {
		return "", errTooManyTries
	} else if err != nil {
		return "", api.Errorf(api.Unauthorized, "This browser is no longer signed in. Enter a pairing code.")
	}
	return session.Scope, nil
}

// takeConsent wants a pairing code or a session of the web app, since any program on this machine can open the page and press its button.
func (s *server) takeConsent(w http.ResponseWriter, r *http.Request) error {
	consent, err := s.consentIn(r.URL.Query())
	if err != nil {
		return err
	}
	r.Body = http.MaxBytesReader(w, r.Body, pairingBytes)
	answer := url.Values{"state": {r.URL.Query().Get("state")}}
	if r.PostFormValue("answer") == "allow" {
		scope, err := s.consenter(r)
		if err == nil && !scope.Covers(consent.Grant.Scope) {
			err = api.Errorf(api.Forbidden, "That code was only for the scope %s. Get a new one with `bobbin pair`.", scope)
		}
		if err != nil {
			return s.showConsent(w, r, consent, err)
		}
		answer.Set("code", s.consents.Give(consent))
	} else {
		answer.Set("error", "access_denied")
	}
	http.Redirect(w, r, consent.Redirect+"?"+answer.Encode(), http.StatusSeeOther)
	return nil
}
