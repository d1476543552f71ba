package bench

import (
	"fmt"
	"slices"
)

// A comparison holds times in milliseconds, taken in pairs so that the machine's load weighs on both alike.
type comparison struct{ small, large []float64 }

func (c *comparison) add(large bool, ms float64) {
	if large {
		c.large = append(c.large, ms)
	} else {
		c.small = append(c.small, ms)
	}
}

// interleave takes each sample of a pair first in turn.
func interleave(pairs int, sample func(pair int, large bool)) {
	for pair := range pairs {
		sample(pair, pair%2 == 1)
		sample(pair, pair%2 == 0)
	}
}

// ratio is the median of the pairs' ratios.
func (c *comparison) ratio(measure string, target float64) figure {
	ratios := make([]float64, len(c.small))
	for at := range ratios {
		ratios[at] = c.large[at] / c.small[at]
	}
	return figure{measure, median(ratios), target, fmt.Sprintf("%.2f ms against %.2f ms, %d pairs", median(c.large), median(c.small), len(ratios))}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
