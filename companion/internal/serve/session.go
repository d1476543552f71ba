package serve

import (
	"net/http"
	"strings"
	"time"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

const (
	// proofHeader must come with the cookie. No other site knows its value, so none can forge a request.
	proofHeader = "Bobbin-Proof"
	// sessionLife is the longest that a browser keeps a cookie.
	sessionLife = 400 * 24 * time.Hour
)

func (s *server) setCookie(w http.ResponseWriter, r *http.Request, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookie, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://") || s.isPublic(r),
	})
}

func (s *server) verifySession(r *http.Request, proof string) (token auth.Token, err error) {
	err = api.Errorf(api.Unauthorized, "This browser is not signed in.")
	// A page on another port can add a cookie of the same name.
	for _, cookie := range r.CookiesNamed(s.cookie) {
		if token, err = s.dir.VerifySession(cookie.Value, proof); err == nil {
			break
		}
	}
	return token, err
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) error {
	grant, err := s.grantFor(w, r, "Web app")
	if err != nil {
		return err
	} else if grant.Scope != api.ScopeFull {
		return api.Errorf(api.Forbidden, "That code was only for the scope %s. Get a new one with `bobbin pair`, and no flag.", grant.Scope)
	}
	cookie, proof, err := s.dir.NewSession(grant)
	if err != nil {
		return err
	}
	s.setCookie(w, r, cookie, sessionLife)
	return reply(w, map[string]string{"proof": proof})
}

func signOut(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := c.dir.Revoke(c.token.ID); err != nil {
		return err
	}
	c.setCookie(w, r, "", -time.Second)
	// The drafts go too.
	w.Header().Set("Clear-Site-Data", `"storage"`)
	return reply(w, api.Empty{})
}

func inSession(next pairedRoute) pairedRoute {
	return func(w http.ResponseWriter, r *http.Request, c caller) error {
		if !c.token.Web {
			return api.Errorf(api.Forbidden, "This route is only for the web app.")
		}
		return next(w, r, c)
	}
}
