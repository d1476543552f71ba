package native

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"bobbin/shared/api"
)

func (h *Host) putGrantSecret(ctx context.Context, params json.RawMessage) (any, error) {
	given, err := stringFields(params, "prefix", "secret")
	if err != nil {
		return nil, err
	}
	secret, err := tidyKey(given["secret"])
	if err != nil {
		return nil, err
	}
	if len(wordsOf(secret)) == 0 {
		return nil, api.Errorf(api.Invalid, "The secret needs a word of at least %d characters, or it could not be found and removed in replies.", minSecretLength)
	}
	grant, err := api.GrantsGet.Call(ctx, h.engine, api.GrantRef{Prefix: given["prefix"]})
	if err != nil {
		return nil, err
	}
	if grant.Header == "" {
		return nil, api.Errorf(api.Conflict, "The grant names no header to send a secret in. Give it one first.")
	}
	origin, err := originIn(grant.Prefix)
	if err == nil {
		err = h.grants.change(func(secrets map[string]savedKey) { secrets[grant.Prefix] = savedKey{Origin: origin, Key: secret} })
	}
	if err == nil {
		h.engine.AnnounceVault(keyFile)
	}
	return api.Empty{}, err
}

func (h *Host) listGrantSecrets(_ context.Context, params json.RawMessage) (any, error) {
	_, err := stringFields(params)
	h.grants.mu.Lock()
	defer h.grants.mu.Unlock()
	return api.GrantSecretList{Prefixes: append([]string{}, slices.Sorted(maps.Keys(h.grants.keys))...)}, err
}

// changingGrants has the core answer a method that may leave a secret with no use.
func changingGrants(method string) keyMethod {
	return func(h *Host, ctx context.Context, params json.RawMessage) (any, error) {
		result, err := h.engine.Call(ctx, method, params)
		if err != nil {
			return nil, err
		}
		return result, h.dropGrantSecrets()
	}
}

func (h *Host) dropGrantSecrets() error {
	all, err := api.GrantsList.Call(context.Background(), h.engine, api.Empty{})
	if err != nil {
		return err
	}
	return h.grants.change(func(secrets map[string]savedKey) {
		maps.DeleteFunc(secrets, func(prefix string, _ savedKey) bool {
			return !slices.ContainsFunc(all.Grants, func(grant api.HTTPGrant) bool { return grant.Prefix == prefix && grant.Header != "" })
		})
	})
}

func (p httpPort) grantSecret(prefix, origin string) (string, error) {
	if saved, found := p.grants.get(prefix); found && saved.Origin == origin {
		return saved.Key, nil
	}
	return "", fmt.Errorf("the user has saved no secret for the grant %s", prefix)
}
