package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// caller is the engine as one token may use it. Every route goes through one, so none has rules of its own.
type caller struct {
	*server
	token auth.Token
	// stamp is the api.StampHeader of a call of a method.
	stamp string
}

type pairedRoute func(http.ResponseWriter, *http.Request, caller) error

func (s *server) withToken(next pairedRoute) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		token, err := s.verify(r)
		if api.KindOf(err) == api.Unauthorized && !s.badTokens.Allow() {
			return errTooManyTries
		} else if err != nil {
			return err
		}
		w.(*exchange).token = token.ID
		return next(w, r, caller{server: s, token: token})
	}
}

// bearer is empty for a request that has no such token.
func bearer(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return secret
	}
	return ""
}

// localID stands for the token of the commands that reach a running host.
const localID = "local"

func (s *server) verify(r *http.Request) (auth.Token, error) {
	switch secret, proof := bearer(r), r.Header.Get(proofHeader); {
	case s.running.Is(secret):
		return auth.Token{ID: localID, Scope: api.ScopeFull, Device: localID}, nil
	case secret != "":
		return s.dir.Verify(secret)
	case proof != "":
		return s.verifySession(r, proof)
	}
	return auth.Token{}, api.Errorf(api.Unauthorized, "Send a token as `Authorization: Bearer TOKEN`. `bobbin token new NAME` makes one.")
}

// Call implements api.Caller.
func (c caller) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	spec, known := api.Lookup(method)
	switch {
	case !known:
		return c.engine.Call(ctx, method, params)
	case !c.token.Scope.Covers(spec.Scope):
		return nil, api.Errorf(api.Forbidden, "%s needs a token of the scope %s, and this one's is %s.", method, spec.Scope, c.token.Scope)
	case strings.HasPrefix(method, "runner."):
		return c.callRunner(ctx, method, params)
	}
	return c.callOwned(ctx, spec, params)
}

func callMethod(w http.ResponseWriter, r *http.Request, c caller) error {
	content, err := body(w, r, api.MaxLineBytes)
	if err != nil {
		return err
	}
	params, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	c.stamp = r.Header.Get(api.StampHeader)
	result, err := c.Call(r.Context(), r.PathValue("method"), withoutBOM(params))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_, err = w.Write(result)
	return err
}

func withoutBOM(params []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(params, []byte("\uFEFF")))
}
