// Package grant decides which HTTP requests a script may send.
package grant

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/provider"
)

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// Tidy gives a grant, as it was typed, the form in which it is stored.
func Tidy(typed api.HTTPGrant) (tidy api.HTTPGrant, err error) {
	if tidy.Prefix, err = TidyPrefix(typed.Prefix); err != nil {
		return tidy, err
	}
	wanted := map[string]bool{}
	for _, method := range typed.Methods {
		if method = strings.ToUpper(trim(method)); !slices.Contains(methods, method) {
			return tidy, api.Errorf(api.Invalid, "The method %.20q cannot be granted. Choose from %s.", method, strings.Join(methods, ", "))
		}
		wanted[method] = true
	}
	if tidy.Methods = slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return !wanted[method] }); len(wanted) == 0 {
		return tidy, api.Errorf(api.Invalid, "Allow at least one method, such as GET.")
	}
	switch tidy.Header = strings.TrimSuffix(trim(typed.Header), ":"); {
	case tidy.Header == "":
	case !headerName().MatchString(tidy.Header):
		// It is not quoted, as the secret may have been pasted with it.
		return tidy, api.Errorf(api.Invalid, "Give only the header's name, such as Authorization or X-API-Key. Its value is the secret.")
	case isReserved(tidy.Header):
		return tidy, api.Errorf(api.Invalid, "The header %s cannot be set. Choose one such as Authorization or X-API-Key.", tidy.Header)
	}
	return tidy, nil
}

var hasScheme = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]*:/`)

// TidyPrefix gives the name of the grant for a URL as it was typed. It has no slash at its end.
func TidyPrefix(typed string) (string, error) {
	switch typed = strings.TrimSuffix(trim(typed), "/*"); {
	case typed == "":
		return "", api.Errorf(api.Invalid, "The URL is empty. Give one such as https://api.example.org/v1.")
	case hasScheme().MatchString(typed):
	case provider.IsPrivate("//" + typed):
		typed = "http://" + typed
	default:
		typed = "https://" + typed
	}
	parsed, err := parse(typed)
	prefix := strings.TrimRight(parsed.String(), "/")
	switch {
	case strings.Contains(typed, "*"):
		return "", api.Errorf(api.Invalid, "A grant takes no wildcard. It covers one host, and all below its path.")
	case err != nil:
		return "", api.Errorf(api.Invalid, "The URL cannot be granted: %w. Give one such as https://api.example.org/v1.", err)
	case parsed.query != "" || strings.Contains(typed, "#"):
		return "", api.Errorf(api.Invalid, `A grant covers every query. Remove the "?" or "#" and what follows.`)
	case len(prefix) > api.MaxNameBytes:
		return "", api.Errorf(api.Limit, "The URL is longer than %d bytes. Give only its start.", api.MaxNameBytes)
	}
	return prefix, nil
}

// find gives the grant with the longest prefix among those that allow a request.
func find(grants []api.HTTPGrant, method string, to address) (best api.HTTPGrant, found bool) {
	for _, grant := range grants {
		prefix, err := parse(grant.Prefix)
		if err == nil && slices.Equal(prefix.segments, []string{""}) {
			prefix.segments = nil
		}
		if err == nil && prefix.covers(to) && slices.Contains(grant.Methods, method) && len(grant.Prefix) > len(best.Prefix) {
			best, found = grant, true
		}
	}
	return best, found
}

// List words the grants for a model, in about so many bytes.
func List(grants []api.HTTPGrant, most int) string {
	var lines []string
	for at, grant := range grants {
		line := strings.Join(grant.Methods, ",") + " " + grant.Prefix
		if grant.Header != "" {
			line += " (Bobbin adds the header " + grant.Header + ")"
		}
		if most -= len(line); most < 0 {
			lines = append(lines, fmt.Sprintf("and %d more, which a denied request lists", len(grants)-at))
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Note tells a model of the grants. It is empty if there are none.
func Note(grants []api.HTTPGrant) string {
	const listBytes = 3000
	if len(grants) == 0 {
		return ""
	}
	return "In code, `await fetch(url, {method, headers, body})` reaches these URLs and those below them, and no others. " +
		"It sends no cookies, and a redirect may be an error. The response has ok, status, headers.get(), text(), json() and bytes().\n" + List(grants, listBytes)
}
