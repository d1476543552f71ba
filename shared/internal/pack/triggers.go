package pack

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

var sitePattern = lazy.Regexp(`^(?i:https?://)?(?:\*\.)?([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*(?::\d+)?)(/[^\s?#]{0,200})?$`)

// cleanSite gives a host, which covers those under it, and perhaps the start of a path with wildcards.
func cleanSite(written string) (string, error) {
	if parts := sitePattern().FindStringSubmatch(strings.TrimSpace(written)); parts != nil {
		if _, err := path.Match(parts[2], ""); err == nil {
			return strings.ToLower(parts[1]) + strings.TrimRight(parts[2], "/"), nil
		}
	}
	return "", invalid("the site %.200q is not like example.org or example.org/*/issues", written)
}

// IsFor reports whether a page is on one of a pack's sites.
func IsFor(pack api.Pack, address string) bool {
	page, err := url.Parse(address)
	if err != nil || (page.Scheme != "http" && page.Scheme != "https") {
		return false
	}
	folders := strings.Split(page.Path, "/")
	return slices.ContainsFunc(pack.Sites, func(site string) bool {
		host, start, _ := strings.Cut(site, "/")
		has := page.Hostname()
		if strings.Contains(host, ":") {
			has = page.Host
		}
		depth := strings.Count(site, "/")
		if !strings.HasSuffix("."+strings.ToLower(has), "."+host) || depth >= len(folders) {
			return false
		}
		matches, _ := path.Match(start, strings.Join(folders[1:depth+1], "/"))
		return matches
	})
}

// Named is the name after the slash that a message starts with, or empty.
func Named(text string) string {
	const longest = 4*maxNameLength + 2
	for word := range strings.FieldsSeq(transcript.Clip(strings.TrimSpace(text), longest)) {
		if name, slashed := strings.CutPrefix(word, "/"); slashed && !strings.Contains(name, "/") {
			return Name(name)
		}
		break
	}
	return ""
}
