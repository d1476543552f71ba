package serve

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bobbin/shared/api"
)

// ExtensionID follows from the key in the extension's manifest.
const ExtensionID = "fhgcddficdiijgcpcfdoiohjlgjnefke"

// localURL is where this machine reaches an address that is listened on.
func localURL(address net.Addr) string {
	if host, port, _ := net.SplitHostPort(address.String()); net.ParseIP(host).IsUnspecified() {
		return "http://127.0.0.1:" + port
	}
	return "http://" + address.String()
}

func originsOf(address net.Addr, public string) ([]string, error) {
	_, port, err := net.SplitHostPort(address.String())
	origins := []string{"http://" + address.String(), "http://localhost:" + port, "http://127.0.0.1:" + port, "http://[::1]:" + port}
	if public = strings.TrimSpace(public); public == "" {
		return origins, err
	}
	parsed, err := url.Parse(strings.ToLower(strings.TrimRight(public, "/")))
	if err != nil || parsed.Host == "" || parsed.String() != "https://"+parsed.Host {
		return nil, api.Errorf(api.Invalid, "The public origin %.100q must be https:// and a host, with no path.", public)
	}
	return append(origins, strings.TrimSuffix(parsed.String(), ":443")), nil
}

// fromOwnOrigin keeps web pages out: by Origin, and by Host one whose name has been pointed at this machine.
func (s *server) fromOwnOrigin(next http.Handler) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		host, origin := strings.ToLower(r.Host), r.Header.Get("Origin")
		switch {
		case !slices.Contains(s.origins, "http://"+host) && !slices.Contains(s.origins, "https://"+host):
			return api.Errorf(api.Forbidden, "This host does not answer to the name %.100q. Behind a proxy, give that as --public-origin.", r.Host)
		case origin != "" && origin != "chrome-extension://"+ExtensionID && !slices.Contains(s.origins, origin):
			return api.Errorf(api.Forbidden, "Pages of %.100q may not call this host.", origin)
		}
		next.ServeHTTP(w, r)
		return nil
	}
}
