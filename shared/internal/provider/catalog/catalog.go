// Package catalog knows the context sizes and prices that providers do not list, and what a request costs.
//
// The figures in models.jsonl come from Pydantic's genai-prices (MIT licence), by `go run ./scripts catalog`.
package catalog

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/shared/api"
)

//go:embed models.jsonl
var table []byte

type entry struct {
	// Match is a regular expression for the model's names, in lower case.
	Match   string
	Context int64
	Prices  []datedPrice
	pattern *regexp.Regexp
}

// datedPrice holds from a day on, or between two times of each day, both in UTC.
type datedPrice struct {
	api.Price
	From  string
	Hours []string
}

func (p datedPrice) holds(now time.Time) bool {
	if len(p.Hours) == 0 {
		return now.Format(time.DateOnly) >= p.From
	}
	clock, start, end := now.Format(time.TimeOnly), p.Hours[0], p.Hours[1]
	if start <= end {
		return start <= clock && clock < end
	}
	return start <= clock || clock < end
}

// byPreset reads a provider's entries when they are first needed. Each line starts with its preset's id.
var byPreset = func() map[string]func() []entry {
	readers := map[string]func() []entry{}
	for _, preset := range api.Presets() {
		readers[preset.ID] = sync.OnceValue(func() (entries []entry) {
			for line := range bytes.Lines(table) {
				if bytes.HasPrefix(line, []byte(`{"preset":"`+preset.ID+`"`)) {
					var read entry
					if err := json.Unmarshal(line, &read); err != nil {
						panic(err)
					}
					read.pattern = regexp.MustCompile(read.Match)
					entries = append(entries, read)
				}
			}
			return entries
		})
	}
	return readers
}()

// Lookup gives a model's context size and present price. It knows only a provider's
// own origin, since any other server may charge differently for the same name.
func Lookup(baseURL, model string, now time.Time) api.Traits {
	preset, known := api.PresetAt(baseURL)
	if !known {
		return api.Traits{}
	}
	model = strings.ToLower(model)
	for _, entry := range byPreset[preset.ID]() {
		if !entry.pattern.MatchString(model) {
			continue
		}
		traits := api.Traits{ContextTokens: entry.Context}
		for _, price := range slices.Backward(entry.Prices) {
			if price.holds(now.UTC()) {
				traits.Price = &price.Price
				break
			}
		}
		return traits
	}
	return api.Traits{}
}
