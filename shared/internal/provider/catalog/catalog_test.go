package catalog

import (
	"bytes"
	"math"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func TestEveryLineBelongsToAPresetAndHasAPrice(t *testing.T) {
	read := 0
	for preset, entries := range byPreset {
		for _, entry := range entries() {
			if read++; len(entry.Prices) > 0 && !entry.Prices[0].holds(noon.AddDate(-10, 0, 0)) {
				t.Errorf("%s %s: its first price has a condition", preset, entry.Match)
			}
		}
	}
	if lines := bytes.Count(table, []byte("\n")); read != lines {
		t.Errorf("read %d of %d lines", read, lines)
	}
}

func TestOnlyAProvidersOwnOriginIsPriced(t *testing.T) {
	for _, model := range []struct{ url, name string }{
		{"https://api.anthropic.com/v1", "claude-haiku-4-5-20251001"},
		{"https://api.openai.com/v1", "GPT-4o-mini"},
		{"https://generativelanguage.googleapis.com/v1beta", "gemini-2.5-flash"},
	} {
		traits := Lookup(model.url, model.name, noon)
		if price := traits.Price; price == nil || price.Input <= 0 || price.Output <= price.Input || *price.CacheRead >= price.Input {
			t.Errorf("%s: got the price %+v", model.name, price)
		}
		if elsewhere := Lookup("https://proxy.invalid/v1", model.name, noon); elsewhere.Price != nil {
			t.Errorf("%s has a price at another origin", model.name)
		}
	}
	if traits := Lookup("https://api.openai.com/v1", "no-such-model", noon); traits.Price != nil {
		t.Errorf("an unknown model has the price %+v", traits.Price)
	}
}

func TestPriceForTheNightSpansMidnight(t *testing.T) {
	night := datedPrice{Hours: []string{"22:00:00", "02:00:00"}}
	for hours, want := range map[int]bool{0: false, 10: true, 13: true, 14: false} {
		if got := night.holds(noon.Add(time.Duration(hours) * time.Hour)); got != want {
			t.Errorf("%d hours after noon: got %v", hours, got)
		}
	}
}

func TestCost(t *testing.T) {
	price := api.Price{
		Rates: api.Rates{Input: 2, Output: 10, CacheRead: new(0.2), CacheWrite: new(2.5)},
		Tiers: []api.PriceTier{{Above: 200_000, Rates: api.Rates{Input: 4, Output: 15}}},
	}
	for want, usage := range map[float64]transcript.Usage{
		0.002 + 0.01:                 {Input: 1000, Output: 1000, Reasoning: 900},
		0.02 + 0.016 + 0.025:         {Input: 100_000, CacheRead: 80_000, CacheWrite: 10_000},
		0.4:                          {Input: 200_000},
		0.8 + 0.4 + 15*1000/1000000.: {Input: 300_000, CacheRead: 100_000, Output: 1000},
	} {
		if got := Cost(price, usage); math.Abs(got-want) > 1e-12 {
			t.Errorf("%+v: got %v, want %v", usage, got, want)
		}
	}
}
