package native

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"bobbin/shared/api"
)

const maxKeyBytes = 8192

// keyMethods are the methods that the host answers, or has a part in.
var keyMethods = map[string]func(*Host, context.Context, json.RawMessage) (any, error){
	api.KeysPut.Name:           (*Host).putKey,
	api.KeysDelete.Name:        (*Host).deleteKey,
	api.KeysList.Name:          (*Host).listKeys,
	api.ConnectionsDelete.Name: (*Host).deleteConnection,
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
	address, err := url.Parse(connection.BaseURL)
	if err != nil {
		return nil, err
	}
	return api.Empty{}, h.keys.put(connection.ID, savedKey{Origin: originOf(address), Key: key})
}

func (h *Host) deleteKey(_ context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "connection")
	if err != nil {
		return nil, err
	}
	return api.Empty{}, h.keys.remove(given["connection"])
}

func (h *Host) listKeys(_ context.Context, params json.RawMessage) (any, error) {
	_, err := stringFields(params)
	return h.keys.list(), err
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

// stringFields reads params that are exactly the named strings. Its errors quote no value, as one may be a key.
func stringFields(params json.RawMessage, names ...string) (map[string]string, error) {
	var given map[string]json.RawMessage
	if len(params) > 0 && json.Unmarshal(params, &given) != nil {
		return nil, api.Errorf(api.Invalid, "The params must be a JSON object.")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, api.Errorf(api.Invalid, "The field %.80q is unknown. Leave it out.", name)
		}
	}
	values := map[string]string{}
	for _, name := range names {
		var value *string
		if json.Unmarshal(given[name], &value) != nil || value == nil {
			return nil, api.Errorf(api.Invalid, "The field %q must be given, as a string.", name)
		}
		values[name] = *value
	}
	return values, nil
}
