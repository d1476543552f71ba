package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/enginetest"
)

func TestContractOverTheChannel(t *testing.T) {
	t.Parallel()
	enginetest.Contract(t, browserHost(t, browser.Optimising))
}

func TestCommandsInLinux(t *testing.T) {
	t.Parallel()
	enginetest.Commands(t, browserHost(t))
}

func browserHost(suite *testing.T, options ...chromedp.ExecAllocatorOption) enginetest.Host {
	var b *browser.Browser
	return enginetest.Host{
		Serve:          modelserver.Serve,
		HidesRedirects: true,
		Start: func(t *testing.T) enginetest.Session {
			if b == nil {
				b = browser.Launch(t, options...)
				return b.Connect()
			}
			b.Kill()
			again := b.With(outliving{t, suite})
			again.Start()
			return again.Connect()
		},
	}
}

// outliving leaves its cleanups to the suite, as a check's own cleanups still call the engine.
type outliving struct {
	testing.TB
	suite *testing.T
}

func (o outliving) Cleanup(tidy func()) { o.suite.Cleanup(tidy) }
