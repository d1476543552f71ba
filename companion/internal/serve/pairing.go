package serve

import (
	"cmp"
	"encoding/json"
	"net/http"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

const pairingBytes = 8 << 10

func readPairing(w http.ResponseWriter, r *http.Request, into any) error {
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, pairingBytes)).Decode(into); err != nil {
		return api.Errorf(api.Invalid, "The body must be a short JSON object of strings.")
	}
	return nil
}

// redeem refuses even a right code while guesses are over their limit, or the limit would not slow a guesser.
func (s *server) redeem(code string) (api.Scope, error) {
	s.redeeming.Lock()
	defer s.redeeming.Unlock()
	if s.badCodes.Tokens() < 1 {
		return "", errTooManyTries
	}
	scope, err := s.dir.Redeem(code)
	if err != nil {
		s.badCodes.Allow()
	}
	return scope, err
}

// grantFor redeems the pairing code in a request's body.
func (s *server) grantFor(w http.ResponseWriter, r *http.Request, usualName string) (grant auth.Token, err error) {
	var given struct{ Code, Name string }
	if err := readPairing(w, r, &given); err != nil {
		return grant, err
	}
	if grant.Name, err = auth.TidyName(cmp.Or(given.Name, usualName)); err == nil {
		grant.Scope, err = s.redeem(given.Code)
	}
	return grant, err
}

func (s *server) pair(w http.ResponseWriter, r *http.Request) error {
	grant, err := s.grantFor(w, r, "Paired device")
	if err != nil {
		return err
	}
	return s.issue(w, grant)
}

func (s *server) exchangeConsent(w http.ResponseWriter, r *http.Request) error {
	var given struct {
		Code     string `json:"code"`
		Verifier string `json:"code_verifier"`
		Redirect string `json:"redirect_uri"`
	}
	if err := readPairing(w, r, &given); err != nil {
		return err
	}
	grant, err := s.consents.Exchange(given.Code, given.Verifier, given.Redirect)
	if err != nil && !s.badTokens.Allow() {
		return errTooManyTries
	} else if err != nil {
		return err
	}
	return s.issue(w, grant)
}

func (s *server) issue(w http.ResponseWriter, grant auth.Token) error {
	token, err := s.dir.NewToken(grant)
	if err != nil {
		return err
	}
	return reply(w, map[string]any{"token": token, "scope": grant.Scope})
}
