package native

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// hostMethods need the paired host's token, or a key, which the core never holds.
var hostMethods = map[string]keyMethod{
	api.HostsConnect.Name:        (*Host).connectHost,
	api.HostsDisconnect.Name:     (*Host).disconnectHost,
	api.HostsCopyConnection.Name: (*Host).copyConnection,
}

// connectHost keeps the old token until the new one has been accepted.
func (h *Host) connectHost(ctx context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "url", "token")
	if err != nil {
		return nil, err
	}
	token, err := tidyKey(given["token"])
	if err != nil {
		return nil, api.Errorf(api.Invalid, "That is not a token. Paste what `bobbin token new NAME --browser` prints.")
	}
	address, err := api.HostsFind.Call(ctx, h.engine, api.HostAddress{URL: given["url"]})
	if err != nil {
		return nil, err
	}
	var before map[string]savedKey
	if err := h.tokens.change(func(tokens map[string]savedKey) {
		before, tokens[address.URL] = maps.Clone(tokens), savedKey{Origin: address.URL, Key: token}
	}); err != nil {
		return nil, err
	}
	paired, err := api.HostsAttach.Call(ctx, h.engine, address)
	return paired, errors.Join(err, h.tokens.change(func(tokens map[string]savedKey) {
		if clear(tokens); err == nil {
			tokens[address.URL] = savedKey{Origin: address.URL, Key: token}
		} else {
			maps.Copy(tokens, before)
		}
	}))
}

func (h *Host) disconnectHost(ctx context.Context, params json.RawMessage) (any, error) {
	state, err := h.engine.Call(ctx, api.HostsDisconnect.Name, params)
	if err != nil {
		return nil, err
	}
	return state, h.tokens.change(func(tokens map[string]savedKey) { clear(tokens) })
}

func (h *Host) copyConnection(ctx context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "connection")
	if err != nil {
		return nil, err
	}
	ref := api.ConnectionRef{Connection: given["connection"]}
	connection, err := api.ConnectionsGet.Call(ctx, h.engine, ref)
	if err != nil {
		return nil, err
	}
	origin, err := originIn(connection.BaseURL)
	if err != nil {
		return nil, err
	}
	key, err := h.keys.keyFor(connection.ID, origin)
	if err != nil {
		return nil, api.Errorf(api.Conflict, "Nothing was copied: %w.", err)
	}
	if _, err := api.HostsCopyConnection.Call(ctx, h.engine, ref); err != nil || key == "" {
		return api.Empty{}, err
	}
	return api.Empty{}, h.sendKey(ctx, api.KeyParams{Connection: connection.ID, Key: key})
}

func (h *Host) sendKey(ctx context.Context, key api.KeyParams) error {
	paired, err := api.HostsGet.Call(ctx, h.engine, api.Empty{})
	if err != nil {
		return err
	}
	body, err := json.Marshal(key)
	if err != nil {
		return err
	}
	if _, known := h.tokens.get(paired.URL); !known {
		return api.Errorf(api.Unauthorized, "The key was not copied, as there is no token for the host. Connect to it again.")
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	response, err := newHTTPPort(h.keys, h.tokens).Do(ctx, engine.HTTPRequest{
		Method: http.MethodPost, URL: paired.URL + "/v1/" + api.KeysPut.Name, Body: body,
		Secret: &engine.SecretHeader{Host: true, Name: "Authorization", Prefix: "Bearer "},
	})
	if err == nil {
		_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, 4096))
		_ = response.Body.Close()
	}
	// The answer is not passed on, as it could quote the key.
	if err != nil || response.Status != http.StatusOK {
		return api.Errorf(api.Unavailable, "The connection was copied, but the host did not take its key. Copy it again.")
	}
	return nil
}
