package chromium

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/extensions"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Timeout bounds one step. It is long because a busy machine is no fault.
const Timeout = 60 * time.Second

// Session is a running browser.
type Session struct {
	// Context drives the first tab, and ends when the browser does.
	Context context.Context
	// ExtensionID is set by Load.
	ExtensionID string
	// Abort ends the browser at once, and waits for its process.
	Abort func()
}

// Launch starts a browser on a profile. chromedp adds --no-sandbox for root alone.
func Launch(ctx context.Context, program, profile string, options ...chromedp.ExecAllocatorOption) (*Session, error) {
	allocator, release := chromedp.NewExecAllocator(ctx, slices.Concat([]chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(profile),
		chromedp.NoFirstRun,
		chromedp.NoDefaultBrowserCheck,
		chromedp.Flag("hide-crash-restore-bubble", true),
		chromedp.Flag("enable-unsafe-extension-debugging", true),
	}, options)...)
	// chromedp complains of each event that it does not know, and of workers that it did not attach to.
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	session := &Session{Context: ctx, Abort: func() { cancel(); release() }}
	if err := Attach(ctx, release); err != nil {
		session.Abort()
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return session, nil
}

// Attach makes the first call on a chromedp context, and cancels it if that takes too
// long. The call cannot have a deadline, because its context is the target's lifetime.
func Attach(ctx context.Context, cancel func()) error {
	timer := time.AfterFunc(Timeout, cancel)
	err := chromedp.Do(ctx)
	if !timer.Stop() {
		return errors.New("the browser did not answer in time")
	}
	return err
}

// Load loads the unpacked extension in dir, until the browser ends.
func (s *Session) Load(dir string) error {
	ctx, cancel := context.WithTimeout(s.Context, Timeout)
	defer cancel()
	loaded, err := chromedp.CallBrowser(ctx, extensions.LoadUnpacked, extensions.LoadUnpackedParams{Path: dir})
	if err != nil {
		return fmt.Errorf("load the extension: %w", err)
	}
	s.ExtensionID = loaded.ID
	return nil
}

// URL is the address of one of the extension's files.
func (s *Session) URL(file string) string {
	return "chrome-extension://" + s.ExtensionID + "/" + file
}

// Targets lists the targets that match, of any type.
func (s *Session) Targets(match func(*target.Info) bool) ([]*target.Info, error) {
	ctx, cancel := context.WithTimeout(s.Context, Timeout)
	defer cancel()
	all, err := chromedp.CallBrowser(ctx, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{}}})
	return slices.DeleteFunc(all.TargetInfos, func(info *target.Info) bool { return !match(info) }), err
}

// ClickAction clicks the extension's toolbar button, over the tab that shows url.
func (s *Session) ClickAction(url string) error {
	tabs, err := s.Targets(func(info *target.Info) bool { return info.Type == "tab" && info.URL == url })
	if err != nil {
		return err
	}
	if len(tabs) == 0 {
		return fmt.Errorf("no tab shows %s", url)
	}
	ctx, cancel := context.WithTimeout(s.Context, Timeout)
	defer cancel()
	_, err = chromedp.CallBrowser(ctx, extensions.TriggerAction, extensions.TriggerActionParams{ID: s.ExtensionID, TargetID: string(tabs[0].TargetID)})
	return err
}

// Quit closes the browser as its user would.
func (s *Session) Quit() error {
	defer s.Abort()
	ctx, cancel := context.WithTimeout(s.Context, Timeout)
	defer cancel()
	return chromedp.Cancel(ctx)
}
