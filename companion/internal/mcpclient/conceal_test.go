package mcpclient

import (
	"strings"
	"testing"
)

func TestOnlyTheProgramOfACommandIsShown(t *testing.T) {
	t.Parallel()
	concealed, _ := conceal(`{"command": ["npx", "--api-key", "the-secret"]}`)
	if !strings.Contains(concealed, "npx") || strings.Contains(concealed, "the-secret") {
		t.Errorf("the core gets %s", concealed)
	}
}
