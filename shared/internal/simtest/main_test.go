package simtest

import (
	"runtime/debug"
	"testing"

	"bobbin/shared/internal/filestest"
)

func TestMain(m *testing.M) {
	filestest.WarmCodecs()
	debug.SetGCPercent(1000) // A run keeps little and copies much.
	m.Run()
}
