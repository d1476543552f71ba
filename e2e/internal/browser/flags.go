package browser

import (
	"strings"

	"github.com/chromedp/chromedp"
)

// thrifty spares the work that a browser does for a long life, which a test's browser does not have.
var thrifty = []chromedp.ExecAllocatorOption{
	// Optimising the engine takes 7 seconds of a core at each start, and the emulator's code a minute.
	chromedp.Flag("js-flags", "--no-wasm-tier-up --no-wasm-dynamic-tiering"),
	// At a lower priority, the engine starves beside other tests. Hidden pages are still throttled.
	chromedp.Flag("disable-renderer-backgrounding", true),
	Without(),
}

// Optimising lets the browser optimise wasm, as a user's does.
var Optimising = chromedp.Flag("js-flags", false)

// Without turns off features of the browser, beside the address bar's lists, which take a process of their own.
func Without(features ...string) chromedp.ExecAllocatorOption {
	return chromedp.Flag("disable-features", strings.Join(append(features, "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"), ","))
}
