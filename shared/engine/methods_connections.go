package engine

import (
	"context"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider/wires"
)

func init() {
	handle(api.PresetsList, (*Engine).presets)
	handle(api.ConnectionsPut, (*Engine).putConnection)
	handle(api.ConnectionsGet, (*Engine).connection)
	handle(api.ConnectionsList, (*Engine).connections)
	handle(api.ConnectionsDelete, (*Engine).deleteConnection)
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
	return api.Empty{}, e.announce(api.EventConnections, err)
}
