package grant

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"bobbin/shared/api"
)

const mostRedirects = 5

// IsRedirect reports whether a status is one that fetch would follow.
func IsRedirect(status int) bool { return slices.Contains([]int{301, 302, 303, 307, 308}, status) }

// Follow gives the request that a redirect asks for, if the same grant allows it. Its error says why not, in a clause.
func (r Request) Follow(status int, location string) (Request, error) {
	switch {
	case r.refusesRedirect:
		return r, errors.New("the script asked for that to be an error")
	case location == "":
		return r, errors.New("it does not show where it leads, as none does in a browser")
	case r.Secret != nil:
		return r, errors.New("a secret is never sent across one")
	case r.Redirects == mostRedirects:
		return r, fmt.Errorf("%d came before it", mostRedirects)
	}
	to, err := resolveLocation(r.URL, location)
	if err != nil {
		return r, fmt.Errorf("its URL cannot be used: %w", err)
	}
	// The Fetch standard says which become a GET.
	if (status == 303 && r.Method != "HEAD") || (status < 303 && r.Method == "POST") { //nolint:usestdlibvars // The core has no net/http.
		r.Method, r.Body, r.Header = "GET", nil, maps.Clone(r.Header)
		maps.DeleteFunc(r.Header, func(name, _ string) bool { return strings.HasPrefix(name, "content-") })
	}
	if _, found := find([]api.HTTPGrant{r.grant}, r.Method, to); !found {
		return r, fmt.Errorf("the grant %s does not allow a %s there", r.grant.Prefix, r.Method)
	}
	r.URL, r.Redirects = to.String(), r.Redirects+1
	return r, nil
}

func resolveLocation(from, location string) (address, error) {
	base, err := url.Parse(from)
	if err == nil {
		base, err = base.Parse(location)
	}
	if err != nil {
		return address{}, errors.New("it is malformed")
	}
	return parse(base.String())
}
