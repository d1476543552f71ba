package tools

import (
	"cmp"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

const maxPageURLBytes = 32 << 10

var pageOpen = Tool{
	Spec: transcript.ToolSpec{
		Name:        "page_open",
		Description: "Open a URL in a new background tab, or in the given tab, and read it. That becomes the current tab.",
		Schema:      `{"type":"object","properties":{"url":{"type":"string"},` + tabSchema + `,` + viewSchema + `},"required":["url"]}`,
	},
	Outside: pageCall("page_open", (*pageOpenArgs).clean),
}

type pageOpenArgs struct {
	URL  string `json:"url"`
	Tab  int64  `json:"tab,omitempty"`
	View string `json:"view,omitempty"`
}

func (args *pageOpenArgs) clean(frame *pageFrame) error {
	args.URL, frame.Keep = strings.TrimSpace(args.URL), isKept(args.View)
	return cmp.Or(checkPageURL(args.URL), checkTab(args.Tab), checkView(args.View))
}

// checkPageURL leaves the parsing to the browser, whose reading of a URL is the one that counts.
func checkPageURL(url string) error {
	if len(url) > maxPageURLBytes {
		return api.Errorf(api.Invalid, "the URL is longer than %d KiB", maxPageURLBytes>>10)
	}
	scheme, rest, _ := strings.Cut(url, "://")
	if rest == "" || !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		return api.Errorf(api.Invalid, "%.80q is not a web address; give a whole URL that starts with https:// or http://", url)
	}
	return nil
}
