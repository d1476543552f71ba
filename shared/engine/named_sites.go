package engine

import (
	"slices"
	"strings"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

// mostSites bounds what each commit of a thread carries.
const mostSites = 48

var (
	writtenURL  = lazy.Regexp(`(?i)^.*?(https?://)(?:[^/@\s]*@)?([\pL\pN.:\[\]-]*[\pL\pN\]])`)
	writtenHost = lazy.Regexp(`(?i)^[^\pL\pN@/]*((?:localhost|(?:\d{1,3}\.){3}\d{1,3}|(?:[\pL\pN-]+\.)+(\pL{2,}))(?::\d+)?)(?:[^\pL\pN@]*$|[/?#])`)
	// These are top-level domains too, and anyone can register notes.md.
	fileEndings = []string{"md", "py", "sh", "rs", "zip", "mov", "java", "cc", "so", "ps", "txt", "csv", "json", "pdf", "html", "js", "ts", "go"}
)

// withNamedSites adds the sites that a user's message names or shares, as hosts or origins.
func withNamedSites(sites []string, message transcript.Message) []string {
	add := func(word string) {
		if site := siteIn(word); site != "" {
			sites = withSites(sites, []string{site})
		}
	}
	for word := range strings.FieldsSeq(message.Text()) {
		if strings.ContainsAny(word, ".:") || word == "localhost" {
			add(word)
		}
	}
	if message.Tab != nil {
		add(message.Tab.URL)
	}
	for _, mention := range message.Mentions {
		if mention.Tab != nil {
			add(mention.Tab.URL)
		}
	}
	return sites
}

func withSites(sites, newer []string) []string {
	for _, site := range newer {
		sites = withOnce(sites, site)
	}
	return sites[max(0, len(sites)-mostSites):]
}

func siteIn(word string) string {
	const longestHost = 260
	word = strings.ToLower(transcript.Clip(word, 2*longestHost))
	if found := writtenURL().FindStringSubmatch(word); found != nil && len(found[2]) <= longestHost {
		return found[1] + found[2]
	}
	found := writtenHost().FindStringSubmatch(word)
	if found == nil || len(found[1]) > longestHost || (slices.Contains(fileEndings, found[2]) && !strings.HasPrefix(found[1], "www.")) {
		return ""
	}
	return found[1]
}
