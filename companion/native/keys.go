package native

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"bobbin/shared/api"
)

const maxKeyBytes = 8192

type keyMethod func(*Host, context.Context, json.RawMessage) (any, error)

// keyMethods are the methods that the host answers, or has a part in.
var keyMethods = map[string]keyMethod{
	api.KeysPut.Name:           (*Host).putKey,
	api.KeysDelete.Name:        (*Host).deleteKey,
	api.KeysList.Name:          (*Host).listKeys,
	api.ConnectionsDelete.Name: (*Host).deleteConnection,

	api.GrantsPut.Name:         changingGrants(api.GrantsPut.Name),
	api.GrantsDelete.Name:      changingGrants(api.GrantsDelete.Name),
	api.GrantsPutSecret.Name:   (*Host).putGrantSecret,
	api.GrantsListSecrets.Name: (*Host).listGrantSecrets,

	api.VaultStatus.Name:           (*Host).vaultStatus,
	api.VaultReset.Name:            (*Host).resetVault,
	api.VaultSetPassphrase.Name:    refuse(noPassphrase, "passphrase", "current"),
	api.VaultRemovePassphrase.Name: refuse(noPassphrase, "passphrase"),
	api.VaultUnlock.Name:           refuse(noPassphrase, "passphrase"),
	api.VaultLock.Name:             refuse(noPassphrase),

	api.SecretsList.Name:   (*Host).listSecrets,
	api.SecretsPut.Name:    refuse(noSecrets, "name", "origin", "secret"),
	api.SecretsDelete.Name: refuse(noSecrets, "name", "origin"),
}

func (h *Host) putKey(ctx context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "connection", "key")
	if err != nil {
		return nil, err
	}
	key, err := tidyKey(given["key"])
	if err != nil {
		return nil, err
	}
	connection, err := api.ConnectionsGet.Call(ctx, h.engine, api.ConnectionRef{Connection: given["connection"]})
	if err != nil {
		return nil, err
	}
	origin, err := originIn(connection.BaseURL)
	if err != nil {
		return nil, err
	}
	return api.Empty{}, h.changeKeys(func(keys map[string]savedKey) {
		keys[connection.ID] = savedKey{Origin: origin, Key: key}
	})
}

func (h *Host) deleteKey(_ context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "connection")
	if err != nil {
		return nil, err
	}
	return api.Empty{}, h.changeKeys(func(keys map[string]savedKey) { delete(keys, given["connection"]) })
}

func (h *Host) listKeys(ctx context.Context, params json.RawMessage) (any, error) {
	if _, err := stringFields(params); err != nil {
		return nil, err
	}
	all, err := api.ConnectionsList.Call(ctx, h.engine, api.Empty{})
	if err != nil {
		return nil, err
	}
	list := api.KeyList{Keys: []api.KeyInfo{}}
	for _, connection := range all.Connections {
		origin, err := originIn(connection.BaseURL)
		if err != nil {
			return nil, err
		}
		if saved, found := h.keys.get(connection.ID); found {
			list.Keys = append(list.Keys, api.KeyInfo{Connection: connection.ID, Origin: saved.Origin})
		} else if variable, found := keyVariable(origin); found {
			list.Keys = append(list.Keys, api.KeyInfo{Connection: connection.ID, Origin: origin, Variable: variable})
		}
	}
	return list, nil
}

// dropOrphans finishes a connections.delete that a crash cut short.
func (h *Host) dropOrphans() error {
	all, err := api.ConnectionsList.Call(context.Background(), h.engine, api.Empty{})
	if err != nil {
		return err
	}
	return h.keys.change(func(keys map[string]savedKey) {
		maps.DeleteFunc(keys, func(id string, _ savedKey) bool {
			return !slices.ContainsFunc(all.Connections, func(connection api.Connection) bool { return connection.ID == id })
		})
	})
}

func (h *Host) deleteConnection(ctx context.Context, params json.RawMessage) (any, error) {
	if _, err := h.engine.Call(ctx, api.ConnectionsDelete.Name, params); err != nil {
		return nil, err
	}
	return h.deleteKey(ctx, params)
}

func tidyKey(pasted string) (string, error) {
	// Copying from a page or a file can bring along marks that have no width.
	key := strings.TrimFunc(pasted, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	switch at := strings.IndexFunc(key, func(r rune) bool { return r < ' ' || r > '~' }); {
	case key == "":
		return "", api.Errorf(api.Invalid, "The key is empty. Paste it again, or remove the saved one with keys.delete.")
	case len(key) > maxKeyBytes:
		return "", api.Errorf(api.Limit, "The key is longer than %d characters. Paste only the key.", maxKeyBytes)
	case at >= 0:
		return "", api.Errorf(api.Invalid, "Character %d of the key is a line break, or is invisible or not ASCII, so it cannot go in a header. Copy the key again.", at+1)
	}
	return key, nil
}
