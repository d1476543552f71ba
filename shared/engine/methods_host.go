package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider/wires"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.MetaGet, (*Engine).meta)
	handle(api.SettingsGet, (*Engine).settings)
	handle(api.SettingsSet, (*Engine).setSettings)
	handle(api.PresetsList, (*Engine).presets)
	handle(api.ConnectionsPut, (*Engine).putConnection)
	handle(api.ConnectionsGet, (*Engine).connection)
	handle(api.ConnectionsList, (*Engine).connections)
	handle(api.ConnectionsDelete, (*Engine).deleteConnection)
}

func (e *Engine) meta(context.Context, api.Empty) (api.Meta, error) {
	meta := api.Meta{API: 1, Version: api.Version, Schema: store.Format, Stream: e.events.stream, Store: e.storeID, Limits: api.CurrentLimits()}
	for _, kind := range wires.Kinds() {
		meta.Capabilities = append(meta.Capabilities, "kind:"+string(kind))
	}
	if e.ports.Folders != nil {
		meta.Capabilities = append(meta.Capabilities, "folders")
	}
	if e.ports.Runner != nil && noSandbox(e.ports.Runner) == "" {
		meta.Capabilities = append(meta.Capabilities, "sandbox")
	}
	for _, tool := range slices.Concat(e.tools, e.appTools) {
		meta.Capabilities = append(meta.Capabilities, "tool:"+tool.Name)
	}
	return meta, nil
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

func (e *Engine) presets(context.Context, api.Empty) (api.PresetList, error) {
	return api.PresetList{Presets: api.Presets()}, nil
}

const mostStallSeconds = 24 * 60 * 60

func (e *Engine) putConnection(_ context.Context, connection api.Connection) (api.Connection, error) {
	if err := checkName("connection's id", connection.ID); err != nil {
		return connection, err
	}
	if connection.Name = strings.TrimSpace(connection.Name); connection.Name != "" {
		if err := checkName("connection's name", connection.Name); err != nil {
			return connection, err
		}
	}
	if stall := connection.StallSeconds; stall < 0 || stall > mostStallSeconds {
		return connection, api.Errorf(api.Invalid, "stallSeconds is %d; give 1 to %d, or leave it out.", stall, mostStallSeconds)
	}
	wire, err := wires.For(connection.Kind)
	if err != nil {
		return connection, err
	}
	if connection.BaseURL, err = wire.BaseURL(connection.BaseURL); err != nil {
		return connection, err
	}
	if err := e.host.PutConnection(connection); err != nil {
		return connection, err
	}
	e.events.emit(api.Event{Type: api.EventConnections})
	e.showModels()
	return connection, nil
}

func (e *Engine) connection(_ context.Context, ref api.ConnectionRef) (api.Connection, error) {
	return e.host.Connection(ref.Connection)
}

func (e *Engine) connections(context.Context, api.Empty) (api.ConnectionList, error) {
	connections, err := e.host.Connections()
	return api.ConnectionList{Connections: connections}, err
}

func (e *Engine) deleteConnection(_ context.Context, ref api.ConnectionRef) (api.Empty, error) {
	if _, err := e.host.Connection(ref.Connection); err != nil {
		return api.Empty{}, err
	}
	_, err := e.changeSettings(func(settings *api.Settings) {
		if settings.DefaultModel != nil && settings.DefaultModel.Connection == ref.Connection {
			settings.DefaultModel = nil
		}
	})
	if err == nil {
		err = e.host.DeleteConnection(ref.Connection)
	}
	if err == nil {
		e.events.emit(api.Event{Type: api.EventConnections})
	}
	return api.Empty{}, err
}
