// Package e2e tests the built extension in a real Chromium.
package e2e

import (
	"testing"

	"bobbin/e2e/internal/browser"
)

func TestMain(m *testing.M) { browser.Main(m) }
