package grant

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"bobbin/shared/internal/lazy"
)

const maxURLBytes = 16 << 10

// address is a URL in a form that no parser will change: what is checked is what is sent.
type address struct {
	origin string
	// segments has no dot segment. A trailing slash makes the last one empty.
	segments []string
	// query starts with its question mark.
	query string
}

func (a address) String() string { return a.origin + "/" + strings.Join(a.segments, "/") + a.query }

// covers compares whole segments, so /api does not cover /api-keys.
func (a address) covers(other address) bool {
	return a.origin == other.origin && len(a.segments) <= len(other.segments) && slices.Equal(a.segments, other.segments[:len(a.segments)])
}

func trim(typed string) string {
	return strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// parse gives errors that do not repeat the URL, which may hold a password.
func parse(text string) (parsed address, err error) {
	if len(text) > maxURLBytes {
		return parsed, fmt.Errorf("it is longer than %d KiB", maxURLBytes>>10)
	}
	text, _, _ = strings.Cut(trim(text), "#")
	if strings.ContainsFunc(text, unicode.IsControl) {
		return parsed, errors.New("it has a line break or another control character")
	}
	text, query, _ := strings.Cut(text, "?")
	if query != "" {
		parsed.query = "?" + escape(query, "!$&()*+,;=:@/?[]%")
	}
	scheme, rest, found := strings.Cut(text, "://")
	if scheme = strings.ToLower(scheme); !found || (scheme != "http" && scheme != "https") {
		return parsed, errors.New("it does not start with http:// or https://")
	}
	if strings.Contains(rest, `\`) {
		return parsed, errors.New("it has a backslash, which some take for a slash")
	}
	authority, path, _ := strings.Cut(rest, "/")
	if parsed.origin, err = originOf(scheme, authority); err == nil {
		parsed.segments, err = resolve(path)
	}
	return parsed, err
}

var (
	hostName  = lazy.Regexp(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?$`)
	endsInNum = lazy.Regexp(`(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
	asBrowser = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

func originOf(scheme, authority string) (string, error) {
	if strings.Contains(authority, "@") {
		return "", errors.New("it holds a user name or password")
	}
	parsed, err := url.Parse("//" + authority)
	if err != nil {
		return "", errors.New("its host or port is not valid")
	}
	host, err := tidyHost(parsed.Hostname(), strings.HasPrefix(authority, "["))
	if err != nil || parsed.Port() == "" {
		return scheme + "://" + host, err
	}
	port, err := strconv.ParseUint(parsed.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("its port is not from 1 to 65535")
	}
	if port != map[string]uint64{"http": 80, "https": 443}[scheme] {
		host += fmt.Sprint(":", port)
	}
	return scheme + "://" + host, nil
}

func tidyHost(host string, bracketed bool) (string, error) {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Zone() == "" && ip.Is6() == bracketed {
		if bracketed {
			return "[" + ip.String() + "]", nil
		}
		return ip.String(), nil
	}
	// A browser reads a name such as 0x7f.1 as an address, and a resolver need not.
	name, err := asBrowser.ToASCII(host)
	if err != nil || bracketed || !hostName().MatchString(name) || endsInNum().MatchString(name) {
		return "", errors.New("its host is not one name, or an address in the usual form")
	}
	return name, nil
}

func resolve(path string) (segments []string, _ error) {
	parts := strings.Split(path, "/")
	for at, part := range parts {
		switch part = tidySegment(part); {
		case part == "." || part == "..":
			if part == ".." && len(segments) > 0 {
				segments = segments[:len(segments)-1]
			}
			if at == len(parts)-1 {
				segments = append(segments, "")
			}
		case mayClimb(part):
			return nil, errors.New(`its path hides a ".." that a server could follow`)
		default:
			segments = append(segments, part)
		}
	}
	return segments, nil
}

var escaped = lazy.Regexp(`%([0-9A-Fa-f]{2})?`)

// tidySegment gives one spelling to the ways of writing the same segment.
func tidySegment(segment string) string {
	return escape(escaped().ReplaceAllStringFunc(segment, func(code string) string {
		if len(code) == 1 {
			return "%25"
		}
		return escape(unescape(code), "")
	}), "!$&'()*+,;=:@%")
}

// mayClimb reports whether a server that decodes before it resolves, or drops a segment's parameters, would find "..".
func mayClimb(segment string) bool {
	const mostDecodings = 4
	for range mostDecodings {
		segment = unescape(segment)
	}
	pieces := strings.FieldsFunc(segment, func(r rune) bool { return strings.ContainsRune("/\\;?#\x00", r) })
	return segment != unescape(segment) || slices.ContainsFunc(pieces, func(piece string) bool {
		return strings.Join(strings.Fields(piece), "") == ".."
	})
}

func unescape(text string) string {
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		if decoded, err := url.PathUnescape(code); err == nil {
			return decoded
		}
		return code
	})
}

// escape leaves only the unreserved characters, and those that are kept.
func escape(text, kept string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if lower := b | 0x20; ('a' <= lower && lower <= 'z') || ('0' <= b && b <= '9') || strings.IndexByte("-._~"+kept, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}
