package cataloggen

import (
	"encoding/json"
	"slices"

	"bobbin/shared/api"
)

type sourceRates struct {
	Input      *rate `json:"input_mtok"`
	Output     *rate `json:"output_mtok"`
	CacheRead  *rate `json:"cache_read_mtok"`
	CacheWrite *rate `json:"cache_write_mtok"`
}

// rate is a plain number in the data, unless it rises with the size of the input.
type rate struct {
	Base  float64
	Tiers []struct {
		Start int64
		Price float64
	}
}

func (r *rate) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &r.Base)
	}
	type fields rate
	return json.Unmarshal(data, (*fields)(r))
}

// above is the rate for more input tokens than this.
func (r *rate) above(tokens int64) *float64 {
	if r == nil {
		return nil
	}
	value := r.Base
	for _, tier := range r.Tiers {
		if tier.Start <= tokens {
			value = tier.Price
		}
	}
	return &value
}

func (s sourceRates) price() api.Price {
	above := func(tokens int64) api.Rates {
		return api.Rates{Input: *s.Input.above(tokens), Output: *s.Output.above(tokens), CacheRead: s.CacheRead.above(tokens), CacheWrite: s.CacheWrite.above(tokens)}
	}
	var starts []int64
	for _, tier := range slices.Concat(s.Input.Tiers, s.Output.Tiers) {
		starts = append(starts, tier.Start)
	}
	slices.Sort(starts)
	price := api.Price{Rates: above(0)}
	for _, start := range slices.Compact(starts) {
		price.Tiers = append(price.Tiers, api.PriceTier{Rates: above(start), Above: start})
	}
	return price
}
