package grant

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/strictjson"
)

const maxHeaderBytes = 32 << 10

// Call is the arguments of a script's fetch.
type Call struct {
	URL      string            `json:"url"`
	Method   string            `json:"method,omitempty"`
	Redirect string            `json:"redirect,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Body     string            `json:"body,omitempty"`
	Data     []byte            `json:"data,omitempty"`
}

// Request is one that a grant allows.
type Request struct {
	port.HTTPRequest
	// TakesRedirect means that the script wants a redirect as a response.
	TakesRedirect bool
	// Redirects counts those that have led to it.
	Redirects int

	grant           api.HTTPGrant
	refusesRedirect bool
}

// Check reads a script's call. Its error is for the script, and Forbidden if no grant allows the request.
func Check(grants []api.HTTPGrant, arguments string) (request Request, err error) {
	var call Call
	if err := strictjson.Decode([]byte(arguments), &call); err != nil {
		return request, api.Errorf(api.Invalid, "its arguments are bad: %w", err)
	}
	to, err := parse(call.URL)
	if err != nil {
		return request, api.Errorf(api.Invalid, "the URL cannot be used: %w", err)
	}
	method := strings.ToUpper(cmp.Or(call.Method, "GET"))
	grant, found := find(grants, method, to)
	if !found {
		return request, denial(grants, method, to)
	}
	request.HTTPRequest = port.HTTPRequest{Method: method, URL: to.String(), Body: append(call.Data, call.Body...), Alone: true}
	request.grant, request.TakesRedirect, request.refusesRedirect = grant, call.Redirect == "manual", call.Redirect == "error"
	if grant.Header != "" {
		request.Secret = &port.SecretHeader{Grant: grant.Prefix, Name: grant.Header}
	}
	switch {
	case len(request.Body) > api.MaxHTTPRequestBytes:
		return request, api.Errorf(api.Limit, "its body is over the limit of %d MiB", api.MaxHTTPRequestBytes>>20)
	case len(request.Body) > 0 && (method == "GET" || method == "HEAD"):
		return request, api.Errorf(api.Invalid, "a %s request cannot have a body", method)
	}
	request.Header, err = checkHeaders(call.Headers, grant)
	return request, err
}

func denial(grants []api.HTTPGrant, method string, to address) error {
	have := "There are no grants."
	if len(grants) > 0 {
		have = "The grants are:\n" + List(grants, api.MaxHTTPGrants*2*api.MaxNameBytes)
	}
	return api.Errorf(api.Forbidden, "No grant allows %.20s %.300s. Only the user can add one, in Settings or with `bobbin grant add`. %s", method, to, have)
}

var (
	headerName  = lazy.Regexp("^[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}$")
	headerValue = lazy.Regexp(`^[\t -~]*$`)
	// A browser would drop the first kind in silence. With the second, a server may serve another method, host or path.
	reserved = lazy.Regexp(`^(accept-(charset|encoding)|access-control-request-.*|connection|content-length|cookie2?|date|dnt|expect|host|` +
		`keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|via|proxy-.*|sec-.*|` +
		`forwarded|destination|x-(forwarded-.*|host|http-method.*|method-override|original-.*|rewrite-url))$`)
)

// isReserved takes an underscore for a hyphen, as servers of the CGI kind do.
func isReserved(name string) bool {
	return reserved().MatchString(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
}

func checkHeaders(given map[string]string, grant api.HTTPGrant) (map[string]string, error) {
	headers, size := map[string]string{}, 0
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, lower := strings.TrimSpace(given[name]), strings.ToLower(name)
		switch size += len(name) + len(value); {
		case size > maxHeaderBytes:
			return nil, api.Errorf(api.Limit, "its headers are over the limit of %d KiB", maxHeaderBytes>>10)
		case !headerName().MatchString(name) || !headerValue().MatchString(value):
			return nil, api.Errorf(api.Invalid, "the header %.40q has a line break, or another character that a header cannot carry", name)
		case isReserved(name):
			return nil, api.Errorf(api.Invalid, "a script cannot set the header %s", name)
		case strings.EqualFold(name, grant.Header):
			return nil, api.Errorf(api.Invalid, "Bobbin adds the header %s itself; leave it out", name)
		case grant.Header != "" && strings.HasSuffix(lower, "range") && lower != "content-range":
			// A piece of an echoed secret would not be recognised.
			return nil, api.Errorf(api.Invalid, "the header %s cannot be used where a secret is sent", name)
		}
		headers[lower] = value
	}
	return headers, nil
}
