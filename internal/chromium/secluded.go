package chromium

import "github.com/chromedp/chromedp"

// Secluded is a headless browser that can resolve only localhost, names under .localhost, and 127.0.0.1.
var Secluded = []chromedp.ExecAllocatorOption{
	chromedp.Flag("headless", true),
	chromedp.DisableGPU,
	chromedp.WindowSize(1280, 900),
	chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1"),
	chromedp.Flag("no-proxy-server", true),
	chromedp.Flag("disable-background-networking", true),
	chromedp.Flag("disable-component-update", true),
	chromedp.Flag("disable-dev-shm-usage", true),
	chromedp.Flag("password-store", "basic"),
	chromedp.Flag("use-mock-keychain", true),
}
