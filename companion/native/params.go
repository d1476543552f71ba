package native

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"bobbin/shared/api"
)

// plainName matches a field's name that is safe to quote, as it cannot be a key in the wrong place.
var plainName = regexp.MustCompile(`^[A-Za-z]{1,20}$`)

func knownFields(params json.RawMessage, names []string) (map[string]json.RawMessage, error) {
	var given map[string]json.RawMessage
	if len(params) > 0 && json.Unmarshal(params, &given) != nil {
		return nil, api.Errorf(api.Invalid, "The params must be a JSON object.")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case slices.Contains(names, name):
		case plainName.MatchString(name):
			return nil, api.Errorf(api.Invalid, "The field %q is unknown. Leave it out.", name)
		default:
			return nil, api.Errorf(api.Invalid, "The params have an unknown field. Leave it out.")
		}
	}
	return given, nil
}

// stringFields reads params that are exactly the named strings. Its errors quote no value, as one may be a key.
func stringFields(params json.RawMessage, names ...string) (map[string]string, error) {
	given, err := knownFields(params, names)
	if err != nil {
		return nil, err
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
