package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/gofrs/flock"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
)

func start(ctx context.Context, checkout build.Checkout) error {
	profile, err := profileDir()
	if err != nil {
		return err
	}
	// This comes before the build, which would replace the files of a Bobbin that is running.
	owner := flock.New(filepath.Join(profile, "bobbin.lock"))
	if owned, err := owner.TryLock(); err != nil {
		return err
	} else if !owned {
		return fmt.Errorf("Bobbin is already running on the profile %s.\nUse its window or close it, or set BOBBIN_PROFILE to another folder.", profile)
	}
	defer owner.Close()

	program, err := ensureBrowser(ctx, checkout)
	if err != nil {
		return err
	}
	fmt.Println("Building the extension. The first time takes a minute or two.")
	extension := checkout.Path(extensionDir)
	if err := checkout.Extension(ctx, extension); err != nil {
		return err
	}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return fmt.Errorf("The extension is built, but there is no display to open a browser on.\n"+
			"Run this in a desktop session or under xvfb-run, or use a browser of your own.\n%s", loadByHand(extension))
	}
	session, err := chromium.Launch(context.WithoutCancel(ctx), program, profile, chromedp.ModifyCmdFunc(letFinish))
	if err != nil {
		return fmt.Errorf("%w\nIf a browser is already open on the profile %s, close it and try again.", err, profile)
	}
	defer session.Abort()
	if err := show(session, extension); err != nil {
		return fmt.Errorf("%w\n%s", err, loadByHand(extension))
	}
	fmt.Printf("Bobbin is open in %s, and its toolbar button shows or hides the panel.\n", filepath.Base(program))
	fmt.Printf("Your threads are kept in %s. Close the browser, or press Ctrl+C, to stop.\n", profile)
	select {
	case <-session.Context.Done():
	case <-ctx.Done():
		// A terminal sends Ctrl+C to the browser too, so it may be gone already.
		_ = session.Quit()
	}
	return nil
}

func profileDir() (string, error) {
	dir := os.Getenv("BOBBIN_PROFILE")
	if dir == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("%w: set BOBBIN_PROFILE to a folder for the browser's profile", err)
		}
		dir = filepath.Join(config, "bobbin", "browser")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func loadByHand(extension string) string {
	return "To load it by hand, open chrome://extensions, turn on Developer mode, choose Load unpacked and pick " + extension
}

// letFinish gives the browser time to save its profile. It exits by itself once its pipe closes.
func letFinish(command *exec.Cmd) {
	command.Cancel = nil
	command.WaitDelay = 10 * time.Second
}

func show(session *chromium.Session, extension string) error {
	// After one load, a profile that has had an earlier build still runs that build's service worker.
	for range 2 {
		if err := session.Load(extension); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(session.Context, chromium.Timeout)
	defer cancel()
	// The first tab is the user's from here on.
	first := chromedp.FromContext(ctx).Target.SessionID
	if _, err := chromedp.CallBrowser(ctx, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: first}); err != nil {
		return err
	}
	if openSidePanel(session) {
		return nil
	}
	_, err := chromedp.CallBrowser(ctx, target.CreateTarget, target.CreateTargetParams{URL: session.URL("panel.html")})
	return err
}

// openSidePanel clicks more than once, as the button does nothing until the service worker has run.
func openSidePanel(session *chromium.Session) bool {
	for range 5 {
		if session.ClickAction("about:blank") != nil {
			return false
		}
		for range 20 {
			time.Sleep(100 * time.Millisecond)
			if open, _ := session.Targets(func(info *target.Info) bool { return info.URL == session.URL("panel.html") }); len(open) > 0 {
				return true
			}
		}
	}
	return false
}
