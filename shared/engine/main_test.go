package engine_test

import (
	"testing"

	"bobbin/shared/internal/filestest"
)

func TestMain(m *testing.M) {
	filestest.WarmCodecs()
	m.Run()
}
