package provider

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
)

const maxURLBytes = 2048

var (
	schemePrefix = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]*:/`)
	slashes      = lazy.Regexp(`/+`)
	// Tailscale and carriers use this range for private networks.
	sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")
)

// SplitURL tidies a server's URL as it was typed, into an origin and a path with no
// slash at its end. Its errors never repeat the URL, which may hold a secret.
func SplitURL(typed string) (origin, path string, err error) {
	typed = strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if typed == "" {
		return "", "", api.Errorf(api.Invalid, "The URL is empty. Give the model server's address, such as https://api.example.com/v1.")
	}
	if len(typed) > maxURLBytes {
		return "", "", api.Errorf(api.Invalid, "The URL is longer than %d bytes. Give only the model server's address.", maxURLBytes)
	}
	if !schemePrefix().MatchString(typed) {
		typed = "//" + strings.TrimPrefix(typed, "//")
	}
	parsed, err := url.Parse(typed)
	switch {
	case err == nil && parsed.Scheme != "" && parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", "", api.Errorf(api.Invalid, "The URL must start with http:// or https://.")
	case err != nil || !hasServer(parsed) || strings.ContainsFunc(typed, unicode.IsSpace):
		return "", "", api.Errorf(api.Invalid, "The URL is not a valid address. Write it like https://api.example.com/v1 or http://localhost:1234, with no space inside.")
	case parsed.User != nil:
		return "", "", api.Errorf(api.Invalid, "The URL holds a user name or password. Remove it, and save the secret as the connection's key.")
	case parsed.RawQuery != "":
		return "", "", api.Errorf(api.Invalid, `The URL has a query. Remove the "?" and what follows; save any secret as the connection's key.`)
	}
	return originOf(parsed), strings.TrimSuffix(slashes().ReplaceAllString(parsed.EscapedPath(), "/"), "/"), nil
}

func hasServer(parsed *url.URL) bool {
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Zone() == ""
	}
	// A host named http is a scheme that lost its colon.
	return host != "" && host != "http" && host != "https" && !strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	})
}

func originOf(parsed *url.URL) string {
	scheme, host := parsed.Scheme, strings.ToLower(parsed.Host)
	if scheme == "" {
		scheme = "https"
		if isNearby(strings.ToLower(parsed.Hostname())) && parsed.Port() != "443" {
			scheme = "http"
		}
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[scheme]
	return scheme + "://" + strings.TrimSuffix(strings.TrimSuffix(host, ":"), usualPort)
}

// isNearby reports whether host is this machine or on its own network, where TLS is rare.
func isNearby(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified() || sharedAddresses.Contains(address)
	}
	switch host[strings.LastIndexByte(host, '.')+1:] {
	case host, "localhost", "local", "lan", "internal":
		return true
	}
	return false
}

// IsPrivate reports whether a connection's URL names this machine or one on its own network.
func IsPrivate(baseURL string) bool {
	host := strings.ToLower(Host(baseURL))
	return host != "" && isNearby(host)
}

// CutEndpoints removes endpoints from the end of path for as long as it ends in one.
func CutEndpoints(path string, endpoints ...string) string {
	for _, endpoint := range endpoints {
		if at := len(path) - len(endpoint); at >= 0 && strings.EqualFold(path[at:], endpoint) {
			return CutEndpoints(path[:at], endpoints...)
		}
	}
	return path
}

// Origin is the scheme, host and port of a connection's URL.
func Origin(baseURL string) string {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return baseURL
	}
	return parsed.Scheme + "://" + parsed.Host
}

// Host is the host name of a connection's URL.
func Host(baseURL string) string {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}
