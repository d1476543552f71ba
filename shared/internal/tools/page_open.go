package tools

import (
	"cmp"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const maxPageURLBytes = 32 << 10

var pageOpen = Tool{
	Spec: transcript.ToolSpec{
		Name:        "page_open",
		Description: "Open a URL in a new background tab, or in the given tab, and read it. That becomes the current tab.",
		Schema:      `{"type":"object","properties":{"url":{"type":"string"},` + tabSchema + `,` + viewSchema + `},"required":["url"]}`,
	},
	Outside: openPage,
}

type pageOpenArgs struct {
	URL  string `json:"url"`
	Tab  int64  `json:"tab,omitempty"`
	View string `json:"view,omitempty"`
}

func openPage(app App, arguments string) transcript.Report {
	var args pageOpenArgs
	if err := strictjson.Decode([]byte(arguments), &args); err != nil {
		return badPageCall(err)
	}
	args.URL = strings.TrimSpace(args.URL)
	if err := cmp.Or(checkPageURL(args.URL), checkTab(args.Tab), checkView(args.View)); err != nil {
		return badPageCall(err)
	}
	return markPageText(app.Call("page_open", struct {
		pageOpenArgs
		Room pageRoom `json:"room"`
	}{args, roomFor(app, defaultPageChars)}))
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
