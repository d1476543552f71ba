package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ModelsList, (*Engine).listModels)
	handle(api.ModelsGet, (*Engine).getModel)
	handle(api.ModelsSet, (*Engine).overrideModel)
}

func (e *Engine) listModels(ctx context.Context, params api.ModelsParams) (api.ModelList, error) {
	limit, err := pageSize(params.Limit, 100, 1000)
	if err != nil {
		return api.ModelList{}, err
	}
	if params.Offset < 0 {
		return api.ModelList{}, api.Errorf(api.Invalid, "The offset is %d; it cannot be negative.", params.Offset)
	}
	connection, err := e.host.Connection(params.Connection)
	if err != nil {
		return api.ModelList{}, err
	}
	records, err := e.listed(ctx, connection, params.Cached)
	if err != nil {
		return api.ModelList{}, err
	}
	models, words := []api.Model{}, strings.Fields(strings.ToLower(params.Query))
	for _, record := range records {
		names := strings.ToLower(record.Listed.ID + " " + record.Listed.Name)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(names, word) }) {
			models = append(models, e.combine(connection, record.Listed.ID, record))
		}
	}
	if params.FreeFirst {
		slices.SortStableFunc(models, func(a, b api.Model) int { return cmp.Compare(freeRank(a), freeRank(b)) })
	}
	page := models[min(params.Offset, len(models)):]
	return api.ModelList{Models: page[:min(limit, len(page))], Total: len(models)}, nil
}

func freeRank(model api.Model) int {
	if isFree(model.Price) && model.Can(transcript.FeatureTools) {
		return 0
	}
	return 1
}

// listed asks a server for its models, unless cached allows its last answer.
func (e *Engine) listed(ctx context.Context, connection api.Connection, cached bool) ([]store.ModelRecord, error) {
	if cached {
		if records, err := e.host.ListedModels(connection.ID); err != nil || len(records) > 0 {
			return records, err
		}
	}
	err := e.within(ctx, listTime, connection, func(ctx context.Context) error {
		models, err := e.broker.Models(ctx, connection)
		if err != nil {
			return err
		}
		return e.host.NoteList(connection, models)
	})
	if err != nil {
		return nil, err
	}
	e.showModels()
	return e.host.ListedModels(connection.ID)
}

// describe asks a server all that it can say of a model.
func (e *Engine) describe(ctx context.Context, connection api.Connection, model string) error {
	defer e.showModels()
	return e.within(ctx, listTime, connection, func(ctx context.Context) error {
		_, _ = e.listed(ctx, connection, true) // Some servers have no list.
		traits, err := e.broker.Describe(ctx, connection, model)
		if err != nil {
			return err
		}
		return e.host.NoteDescription(connection, model, traits)
	})
}

func (e *Engine) getModel(ctx context.Context, params api.ModelParams) (api.ModelDetail, error) {
	connection, err := e.checkModel(&params.ModelRef)
	if err == nil && !params.Cached {
		err = e.describe(ctx, connection, params.Model)
	}
	if err != nil {
		return api.ModelDetail{}, err
	}
	return e.detail(params.ModelRef)
}

func (e *Engine) detail(ref api.ModelRef) (api.ModelDetail, error) {
	m, err := e.findModel(ref)
	if err != nil {
		return api.ModelDetail{}, err
	}
	return m.ModelDetail, nil
}

func (e *Engine) overrideModel(_ context.Context, params api.OverrideParams) (api.ModelDetail, error) {
	_, err := e.checkModel(&params.ModelRef)
	if err = cmp.Or(err, checkWindow(params.ContextTokens), checkPrice(params.Price)); err == nil {
		err = e.host.SetOverride(params.ModelRef, params.ModelOverride)
	}
	if err != nil {
		return api.ModelDetail{}, err
	}
	e.showModels()
	return e.detail(params.ModelRef)
}

func checkWindow(tokens int64) error {
	if tokens != 0 && (tokens < leastWindow || tokens > mostWindow) {
		return api.Errorf(api.Invalid, "A context of %d tokens cannot work; give contextTokens from %d to %d.", tokens, leastWindow, mostWindow)
	}
	return nil
}

func checkPrice(price *api.Price) error {
	if price == nil {
		return nil
	}
	above := int64(-1)
	for _, tier := range append([]api.PriceTier{{Rates: price.Rates}}, price.Tiers...) {
		if tier.Above <= above {
			return api.Errorf(api.Invalid, "A price's tiers must be in rising order of above, which starts over 0.")
		}
		above = tier.Above
		for _, rate := range []*float64{&tier.Input, &tier.Output, tier.CacheRead, tier.CacheWrite} {
			if err := checkDollars("price", *cmp.Or(rate, &tier.Input)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkModel tidies a model's name, and returns its connection.
func (e *Engine) checkModel(ref *api.ModelRef) (api.Connection, error) {
	ref.Model = strings.TrimSpace(ref.Model)
	if err := checkName("model's name", ref.Model); err != nil {
		return api.Connection{}, err
	}
	return e.host.Connection(ref.Connection)
}
