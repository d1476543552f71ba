// Package cataloggen reduces the data of @pydantic/genai-prices to the engine's table of models.
package cataloggen

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"bobbin/internal/build"
	"bobbin/shared/api"
)

const output = "shared/internal/provider/catalog/models.jsonl"

// providers has the data's name for each preset that needs it. OpenRouter lists its own prices.
var providers = map[string]string{
	"anthropic": "anthropic", "openai": "openai", "gemini": "google",
	"deepseek": "deepseek", "groq": "groq", "mistral": "mistral", "xai": "x-ai",
}

const dump = `import { findProvider } from "@pydantic/genai-prices";
const { models } = findProvider({ providerId: process.argv[1] });
console.log(JSON.stringify(models.map((model) => ({
  ...model, prices: Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }],
}))));`

type sourceModel struct {
	Match   match `json:"match"`
	Context int64 `json:"context_window"`
	Prices  []struct {
		Constraint struct {
			From  string `json:"start_date"`
			Start string `json:"start_time"`
			End   string `json:"end_time"`
		} `json:"constraint"`
		Prices sourceRates `json:"prices"`
	} `json:"prices"`
}

type row struct {
	Preset  string       `json:"preset"`
	Match   string       `json:"match"`
	Context int64        `json:"context,omitempty"`
	Prices  []datedPrice `json:"prices,omitempty"`
}

type datedPrice struct {
	api.Price
	From  string   `json:"from,omitempty"`
	Hours []string `json:"hours,omitempty"`
}

// Write makes the table again from the installed package.
func Write(ctx context.Context, checkout build.Checkout) error {
	if err := checkout.InstallPackages(ctx); err != nil {
		return err
	}
	var table bytes.Buffer
	for _, preset := range slices.Sorted(maps.Keys(providers)) {
		node := checkout.Command(ctx, nil, "node", "--input-type=module", "-e", dump, providers[preset])
		node.Stdout = nil
		data, err := node.Output()
		var models []sourceModel
		if err == nil {
			err = json.Unmarshal(data, &models)
		}
		if err != nil {
			return fmt.Errorf("read the models of %s: %w", preset, err)
		}
		for _, model := range models {
			if err := json.NewEncoder(&table).Encode(reduce(preset, model)); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(checkout.Path(output), table.Bytes(), 0o644)
}

func reduce(preset string, model sourceModel) row {
	reduced := row{Preset: preset, Match: model.Match.pattern(), Context: model.Context}
	for _, dated := range model.Prices {
		// A model that is not priced by text tokens keeps its row, so that no later one claims its name.
		if dated.Prices.Input == nil || dated.Prices.Output == nil {
			continue
		}
		price := datedPrice{Price: dated.Prices.price(), From: dated.Constraint.From}
		if when := dated.Constraint; when.Start != "" {
			price.Hours = []string{strings.TrimSuffix(when.Start, "Z"), strings.TrimSuffix(when.End, "Z")}
		}
		reduced.Prices = append(reduced.Prices, price)
	}
	return reduced
}

type match struct {
	Or       []match `json:"or"`
	And      []match `json:"and"`
	Equals   string  `json:"equals"`
	Starts   string  `json:"starts_with"`
	Ends     string  `json:"ends_with"`
	Contains string  `json:"contains"`
	Regex    string  `json:"regex"`
}

func (m match) pattern() string {
	quote := func(text string) string { return regexp.QuoteMeta(strings.ToLower(text)) }
	switch {
	case m.Equals != "":
		return "^" + quote(m.Equals) + "$"
	case m.Starts != "":
		return "^" + quote(m.Starts)
	case m.Ends != "":
		return quote(m.Ends) + "$"
	case m.Contains != "":
		return quote(m.Contains)
	case m.And != nil:
		// The other clauses only rule out speech models, which no thread can use.
		return m.And[0].pattern()
	case m.Or != nil:
		patterns := make([]string, len(m.Or))
		for i, clause := range m.Or {
			patterns[i] = clause.pattern()
		}
		return strings.Join(patterns, "|")
	}
	return m.Regex
}
