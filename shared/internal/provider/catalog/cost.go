package catalog

import (
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Cost is what a request costs, in US dollars.
func Cost(price api.Price, usage transcript.Usage) float64 {
	rates := price.Rates
	for _, tier := range price.Tiers {
		if usage.Input > tier.Above {
			rates = tier.Rates
		}
	}
	orInput := func(rate *float64) float64 {
		if rate == nil {
			return rates.Input
		}
		return *rate
	}
	fresh := max(0, usage.Input-usage.CacheRead-usage.CacheWrite)
	return (float64(fresh)*rates.Input + float64(usage.Output)*rates.Output +
		float64(usage.CacheRead)*orInput(rates.CacheRead) + float64(usage.CacheWrite)*orInput(rates.CacheWrite)) / 1e6
}
