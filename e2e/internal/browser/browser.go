// Package browser drives the built extension in a real, headless Chromium.
//
// A helper that fails ends its test, so call helpers from the test's own
// goroutine. To share a Browser, Page or Engine with a subtest, use its With.
// Every helper waits for what it needs, and every wait has a timeout.
package browser

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
)

// Browser is a profile, and the Chromium that runs on it.
type Browser struct {
	t testing.TB
	*installation
}

type installation struct {
	home    string
	options []chromedp.ExecAllocatorOption
	console consoleLog
	session *chromium.Session
	// extension is the folder to load, if it is not the usual build.
	extension string
}

// Launch starts Chromium with a new profile and the extension, until the test ends.
// It reaches only this machine: by localhost, 127.0.0.1, and names under .localhost and .test.
func Launch(t testing.TB, options ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	return LaunchWith(t, "", options...)
}

// LaunchWith is Launch with the extension in a folder of the test's own.
func LaunchWith(t testing.TB, extension string, options ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	// The path of t.TempDir can be too long for the socket that Chromium makes.
	home, err := os.MkdirTemp("", "bobbin-")
	must(t, err)
	t.Cleanup(func() { Eventually(t, "the profile to be removed", func() error { return os.RemoveAll(home) }) })
	b := (&Browser{installation: &installation{home: home, options: options, extension: extension}}).With(t)
	t.Cleanup(b.Kill)
	b.Start()
	return b
}

// With is the same browser, for a subtest. If that fails, it logs the console.
func (b *Browser) With(t testing.TB) *Browser {
	from := b.console.size()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The browser's console:\n%s", b.console.since(from))
		}
	})
	return &Browser{t: t, installation: b.installation}
}

// Start runs the browser on its profile again, after Kill or Quit. Earlier pages and engines are gone.
func (b *Browser) Start() {
	b.t.Helper()
	program, err := chromium.Find()
	must(b.t, err)
	b.session, err = chromium.Launch(context.Background(), program, b.Profile(), slices.Concat(chromium.Secluded, thrifty, []chromedp.ExecAllocatorOption{
		chromedp.Flag("enable-logging", "stderr"),
		chromedp.CombinedOutput(&b.console),
		chromedp.Env("TMPDIR=" + b.home),
	}, b.options)...)
	must(b.t, err)
	b.Load()
	Send(b, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads()})
}

// Load loads the extension from its folder, which reloads it if it is running.
func (b *Browser) Load() {
	b.t.Helper()
	must(b.t, b.session.Load(cmp.Or(b.extension, Built(b.t))))
}

// Kill ends every process of the browser with SIGKILL.
func (b *Browser) Kill() {
	if b.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(b.session.Context, chromium.Timeout)
	defer cancel()
	// A browser that cannot list its processes is ended by Abort alone.
	running, _ := chromedp.CallBrowser(ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, info := range running.ProcessInfo {
		if process, err := os.FindProcess(int(info.ID)); err == nil {
			_ = process.Kill()
		}
	}
	b.session.Abort()
	b.session = nil
}

// Quit closes the browser as its user would.
func (b *Browser) Quit() {
	b.t.Helper()
	must(b.t, b.session.Quit())
	b.session = nil
}

// Profile is the folder of the browser's profile.
func (b *Browser) Profile() string { return filepath.Join(b.home, "profile") }

// URL is the address of one of the extension's files.
func (b *Browser) URL(file string) string { return b.session.URL(file) }

// Console is all that the consoles of every page and worker have shown.
func (b *Browser) Console() string { return b.console.since(0) }

// Download waits for a finished download of that name, and returns its path.
func (b *Browser) Download(name string) string {
	b.t.Helper()
	path := filepath.Join(b.downloads(), name)
	Eventually(b.t, "the download "+name, func() error {
		_, err := os.Stat(path)
		if _, partial := os.Stat(path + ".crdownload"); partial == nil {
			return errors.New("it has not finished")
		}
		return err
	})
	return path
}

func (b *Browser) downloads() string { return filepath.Join(b.home, "downloads") }

func (b *Browser) endpoint() (testing.TB, context.Context, cdp.Session) {
	return b.t, b.session.Context, chromedp.FromContext(b.session.Context).Browser
}
