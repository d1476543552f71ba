package native

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// mcpMethods wait for other servers, so they take no turn among the host's calls.
var mcpMethods = map[string]func(*Host, context.Context, json.RawMessage) (json.RawMessage, error){
	api.MCPAdd.Name: withStrings(func(h *Host, ctx context.Context, given map[string]string) (any, error) {
		return h.mcp.Add(ctx, h.engine, given["config"])
	}, "config"),
	api.MCPStartSignIn.Name: withStrings(func(h *Host, ctx context.Context, given map[string]string) (any, error) {
		return h.mcp.SignIn(ctx, h.engine, api.MCPSignInParams{Server: given["server"], Redirect: given["redirect"]})
	}, "server", "redirect"),
	api.MCPFinishSignIn.Name: withStrings(func(h *Host, ctx context.Context, given map[string]string) (any, error) {
		return h.mcp.FinishSignIn(ctx, h.engine, api.MCPSignIn{Server: given["server"], URL: given["url"]})
	}, "server", "url"),
}

func withStrings(
	answer func(*Host, context.Context, map[string]string) (any, error), names ...string,
) func(*Host, context.Context, json.RawMessage) (json.RawMessage, error) {
	return func(h *Host, ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
		given, err := stringFields(params, names...)
		if err != nil {
			return nil, err
		}
		result, err := answer(h, ctx, given)
		if err != nil {
			return nil, api.AsError(err)
		}
		return json.Marshal(result)
	}
}

// dropServerSecrets finishes an mcp.add or an mcp.remove that a crash cut short.
func (h *Host) dropServerSecrets() error {
	all, err := api.MCPList.Call(context.Background(), h.engine, api.Empty{})
	if err != nil {
		return err
	}
	return h.servers.change(func(saved map[string]savedKey) {
		maps.DeleteFunc(saved, func(key string, _ savedKey) bool {
			return !slices.ContainsFunc(all.Servers, func(server api.MCPServer) bool { return server.Key == key })
		})
	})
}

// browserOwns keeps a browser's threads from the host's own servers while no `bobbin serve` runs.
func browserOwns(dir string) (func(thread string) bool, error) {
	owners, err := auth.Dir(dir).OpenOwners()
	return func(thread string) bool { return owners.Of(auth.Thread(thread)) != "" }, err
}

// serverVault is mcpclient.Vault on a keyring.
type serverVault struct{ ring *keyring }

func (v serverVault) Get(key string) (string, bool) {
	saved, found := v.ring.get(key)
	return saved.Key, found
}

func (v serverVault) Put(key, text string) error {
	return v.ring.change(func(saved map[string]savedKey) { saved[key] = savedKey{Key: text} })
}

func (v serverVault) Delete(key string) error {
	return v.ring.change(func(saved map[string]savedKey) { delete(saved, key) })
}

func (serverVault) Blanker(secrets []string) func(string) string {
	var spellings blanker
	for _, secret := range secrets {
		spellings = append(spellings, newBlanker(secret)...)
	}
	// Once a part is blanked, the whole no longer matches.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(spellings).inText
}
