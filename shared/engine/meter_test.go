package engine

import (
	"strings"
	"testing"

	"bobbin/shared/internal/provider"
)

func TestRateLeavesOutTheWaitForTheFirstPiece(t *testing.T) {
	var m meter
	m.add(provider.Piece{Text: strings.Repeat("x", 4000)}, 9000)
	m.add(provider.Piece{Reasoning: strings.Repeat("x", 80)}, 9100)
	if rate := m.rate(); rate != 0 {
		t.Errorf("after a moment: got %d tokens a second", rate)
	}
	m.add(provider.Piece{Arguments: strings.Repeat("x", 320)}, 11_000)
	if m.rate() != 50 || m.millis() != 2000 {
		t.Errorf("got %d tokens a second over %d ms", m.rate(), m.millis())
	}
}

func TestSmallAmountsKeepTheirDigits(t *testing.T) {
	for amount, want := range map[float64]string{0: "$0.00", 12.5: "$12.50", 0.05: "$0.05", 0.0432: "$0.043", 0.0999: "$0.10", 0.000012: "$0.000012"} {
		if got := inDollars(amount); got != want {
			t.Errorf("%v: got %s, want %s", amount, got, want)
		}
	}
}
