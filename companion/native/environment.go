package native

import (
	"fmt"
	"os"
	"strings"

	"bobbin/shared/api"
)

// keyVariable names the environment variable that holds a key for a provider's own origin.
func keyVariable(origin string) (name string, found bool) {
	preset, _ := api.PresetAt(origin)
	for _, name := range preset.KeyVariables {
		if strings.TrimSpace(os.Getenv(name)) != "" {
			return name, true
		}
	}
	return "", false
}

// environmentKey is the key that the environment has for an origin, or else empty.
func environmentKey(origin string) (string, error) {
	name, found := keyVariable(origin)
	if !found {
		return "", nil
	}
	key, err := tidyKey(os.Getenv(name))
	if err != nil {
		return "", fmt.Errorf("%s does not hold a usable key. %s", name, strings.TrimSuffix(err.Error(), "."))
	}
	return key, nil
}
