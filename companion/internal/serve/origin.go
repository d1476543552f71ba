package serve

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"bobbin/shared/api"
)

// ExtensionID follows from the key in the extension's manifest.
const ExtensionID = "fhgcddficdiijgcpcfdoiohjlgjnefke"

var extensionIDForm = regexp.MustCompile(`^[a-p]{32}$`)

// extensionID tidies an id that the user gave. A store gives the extension an id of its own.
func extensionID(given string) (string, error) {
	id := cmp.Or(strings.ToLower(strings.TrimSpace(given)), ExtensionID)
	if !extensionIDForm.MatchString(id) {
		return "", api.Errorf(api.Invalid, "The extension id %.100q must be 32 letters from a to p, as chrome://extensions shows it.", given)
	}
	return id, nil
}

// LocalURL is where this machine reaches an address that is listened on.
func LocalURL(address net.Addr) string {
	if host, port, _ := net.SplitHostPort(address.String()); net.ParseIP(host).IsUnspecified() {
		return "http://127.0.0.1:" + port
	}
	return "http://" + address.String()
}

// httpsOrigin tidies an origin that the user gave.
func httpsOrigin(what, given string) (string, error) {
	parsed, err := url.Parse(strings.ToLower(strings.TrimRight(strings.TrimSpace(given), "/")))
	if err != nil || parsed.Host == "" || parsed.String() != "https://"+parsed.Host {
		return "", api.Errorf(api.Invalid, "The %s %.100q must be https:// and a host, with no path.", what, given)
	}
	return strings.TrimSuffix(parsed.String(), ":443"), nil
}

func (s *server) isPublic(r *http.Request) bool {
	return s.public == "https://"+strings.TrimSuffix(strings.ToLower(r.Host), ":443")
}

// isDirect reports whether an origin is the address that a request came to, or that port on this machine.
func isDirect(r *http.Request, origin string) bool {
	address := r.Context().Value(http.LocalAddrContextKey).(net.Addr).String()
	_, port, _ := net.SplitHostPort(address)
	return slices.ContainsFunc([]string{address, "localhost:" + port, "127.0.0.1:" + port, "[::1]:" + port}, func(host string) bool {
		return origin == "http://"+host || origin == "http://"+strings.TrimSuffix(host, ":80")
	})
}

// fromOwnOrigin keeps web pages out: by Origin, and by Host one whose name has been pointed at this machine.
func (s *server) fromOwnOrigin(next http.Handler) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		switch origin := r.Header.Get("Origin"); {
		case !isDirect(r, "http://"+strings.ToLower(r.Host)) && !s.isPublic(r):
			return api.Errorf(api.Forbidden, "This host does not answer to the name %.100q. Behind a proxy, give that as --public-origin.", r.Host)
		case origin != "" && origin != "chrome-extension://"+s.extension && origin != s.public && !isDirect(r, origin):
			return api.Errorf(api.Forbidden, "Pages of %.100q may not call this host.", origin)
		}
		err := s.checkAccess(r)
		if err == nil {
			next.ServeHTTP(w, r)
		}
		return err
	}
}
