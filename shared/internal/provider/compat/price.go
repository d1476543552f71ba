package compat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"bobbin/shared/api"
)

// listedRates are OpenRouter's: US dollars for one token, as strings.
type listedRates struct {
	Input      string `json:"prompt"`
	Output     string `json:"completion"`
	CacheRead  string `json:"input_cache_read"`
	CacheWrite string `json:"input_cache_write"`
}

// price is nil for a model whose price is not fixed, which OpenRouter lists as -1.
func price(pricing json.RawMessage) *api.Price {
	var listed struct {
		listedRates
		Overrides []struct {
			listedRates
			Above int64 `json:"min_prompt_tokens"`
			// A price for certain hours has no place in a list. The charge that comes with each reply has it.
			Start *int  `json:"utc_start"`
			Days  []any `json:"utc_days"`
		} `json:"overrides"`
	}
	if json.Unmarshal(pricing, &listed) != nil {
		return nil
	}
	base, known := listed.over(listedRates{})
	if !known {
		return nil
	}
	price := &api.Price{Rates: base}
	for _, override := range listed.Overrides {
		if rates, known := override.over(listed.listedRates); known && override.Above > 0 && override.Start == nil && override.Days == nil {
			price.Tiers = append(price.Tiers, api.PriceTier{Rates: rates, Above: override.Above})
		}
	}
	slices.SortStableFunc(price.Tiers, func(a, b api.PriceTier) int { return cmp.Compare(a.Above, b.Above) })
	return price
}

// over gives the rates, with base's for those that are missing.
func (r listedRates) over(base listedRates) (api.Rates, bool) {
	input, output := perMillion(cmp.Or(r.Input, base.Input)), perMillion(cmp.Or(r.Output, base.Output))
	if input == nil || output == nil {
		return api.Rates{}, false
	}
	return api.Rates{Input: *input, Output: *output, CacheRead: perMillion(cmp.Or(r.CacheRead, base.CacheRead)), CacheWrite: perMillion(cmp.Or(r.CacheWrite, base.CacheWrite))}, true
}

func perMillion(perToken string) *float64 {
	rate, err := strconv.ParseFloat(perToken, 64)
	if err != nil || !(rate >= 0 && rate <= 1) {
		return nil
	}
	// Rounding keeps 0.0000001 from becoming 0.09999999999999999.
	rate, _ = strconv.ParseFloat(strconv.FormatFloat(rate*1e6, 'g', 12, 64), 64)
	return &rate
}
