package serve

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"bobbin/shared/api"
)

// Access names the Cloudflare Access application in front of a host.
type Access struct {
	// Team is the team's name, its domain, or the HTTPS origin of that.
	Team string
	// Audience is the application's AUD tag.
	Audience string
}

// accessCheck verifies the JWT that Access adds to each request which it has let through.
type accessCheck struct {
	keys   keyfunc.Keyfunc
	parser *jwt.Parser
}

// newAccessCheck is nil if none is wanted. While the keys cannot be fetched, it refuses everyone.
func newAccessCheck(ctx context.Context, access Access, public string, log *slog.Logger) (*accessCheck, error) {
	team, audience := strings.TrimSpace(access.Team), strings.TrimSpace(access.Audience)
	switch {
	case access == Access{}:
		return nil, nil
	case team == "" || audience == "" || public == "":
		return nil, api.Errorf(api.Invalid, "Give --access-team and --access-aud together, and with --public-origin.")
	case !strings.ContainsAny(team, ".:/"):
		team = "https://" + team + ".cloudflareaccess.com"
	case !strings.Contains(team, "://"):
		team = "https://" + team
	}
	issuer, err := httpsOrigin("Access team", team)
	if err != nil {
		return nil, err
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{issuer + "/cdn-cgi/access/certs"}, keyfunc.Override{
		HTTPTimeout: 10 * time.Second, RateLimitWaitMax: 5 * time.Second, RefreshUnknownKID: rate.NewLimiter(rate.Every(time.Minute), 2),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				log.Warn("The keys of Cloudflare Access could not be fetched.", "cause", err)
			}
		},
	})
	return &accessCheck{keys, jwt.NewParser(
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(issuer), jwt.WithAudience(audience), jwt.WithExpirationRequired(), jwt.WithLeeway(30*time.Second),
	)}, err
}

// A proxy may be set to name the host as localhost, but it adds one of these.
var proxyHeaders = []string{"Cf-Ray", "Cf-Connecting-Ip", "Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"}

// checkAccess passes what this machine sends straight to the host, and what Access has let through. Both still need a token.
func (s *server) checkAccess(r *http.Request) error {
	if s.access == nil || s.running.Is(bearer(r)) {
		return nil
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	proxied := slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Get(name) != "" })
	if peer.Addr().IsLoopback() && !proxied && !s.isPublic(r) {
		return nil
	}
	if _, err := s.access.parser.Parse(r.Header.Get("Cf-Access-Jwt-Assertion"), s.access.keys.KeyfuncCtx(r.Context())); err != nil {
		return api.Errorf(api.Forbidden, "The request has no valid JWT of Cloudflare Access. Sign in there again.")
	}
	return nil
}
