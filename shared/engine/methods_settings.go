package engine

import (
	"cmp"
	"context"

	"bobbin/shared/api"
)

func init() {
	handle(api.SettingsGet, (*Engine).settings)
	handle(api.SettingsSet, (*Engine).setSettings)
}

func (e *Engine) settings(context.Context, api.Empty) (api.Settings, error) { return e.host.Settings() }

func (e *Engine) setSettings(_ context.Context, change api.SettingsChange) (api.Settings, error) {
	switch change.Approval {
	case "", api.ApprovalFull, api.ApprovalAuto, api.ApprovalAsk:
	default:
		return api.Settings{}, api.Errorf(api.Invalid, "The approval mode %.40q is not known; use full, auto or ask.", change.Approval)
	}
	if change.DefaultModel != nil {
		if _, err := e.checkModel(change.DefaultModel); err != nil {
			return api.Settings{}, err
		}
	}
	if change.Instructions != nil {
		tidied, err := tidyInstructions("text of the instructions", *change.Instructions)
		if change.Instructions = &tidied; err != nil {
			return api.Settings{}, err
		}
	}
	if change.SearchURL != nil {
		tidied, err := tidySearchURL(*change.SearchURL)
		if change.SearchURL = &tidied; err != nil {
			return api.Settings{}, err
		}
	}
	for _, limit := range []*float64{change.ThreadLimit, change.DayLimit} {
		if err := checkDollars("limit", *cmp.Or(limit, new(0.0))); err != nil {
			return api.Settings{}, err
		}
	}
	settings, err := e.changeSettings(func(settings *api.Settings) {
		assign(&settings.OtherAgents, change.OtherAgents)
		assign(&settings.Instructions, change.Instructions)
		assign(&settings.SearchURL, change.SearchURL)
		assign(&settings.ThreadLimit, change.ThreadLimit)
		assign(&settings.DayLimit, change.DayLimit)
		assign(&settings.PageRead, change.PageRead)
		assign(&settings.PageAct, change.PageAct)
		assign(&settings.ResendUnknown, change.ResendUnknown)
		if change.Approval != "" {
			settings.Approval = change.Approval
		}
		if change.DefaultModel != nil {
			settings.DefaultModel = change.DefaultModel
		}
	})
	if err == nil && change.OtherAgents != nil && !*change.OtherAgents {
		err = e.dismissAgents()
	}
	return settings, err
}

func assign[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func (e *Engine) changeSettings(change func(*api.Settings)) (api.Settings, error) {
	e.settingsOrder.Lock()
	defer e.settingsOrder.Unlock()
	settings, err := e.host.ChangeSettings(change)
	if err == nil {
		e.events.emit(api.Event{Type: api.EventSettings, Settings: &settings})
	}
	return settings, err
}
