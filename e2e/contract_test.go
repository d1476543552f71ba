package e2e

import (
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/modelserver"
	"bobbin/shared/enginetest"
)

func TestContractOverTheChannel(t *testing.T) {
	var b *browser.Browser
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			if b == nil {
				b = browser.Launch(t)
				return b.Connect()
			}
			b.Kill()
			again := b.With(t)
			again.Start()
			return again.Connect()
		},
	})
}
