package native

import (
	"cmp"
	"context"
	"encoding/json"

	"bobbin/shared/api"
)

var keyFile = api.Vault{State: api.VaultFile}

func (*Host) vaultStatus(_ context.Context, params json.RawMessage) (any, error) {
	_, err := stringFields(params)
	return keyFile, err
}

func (h *Host) resetVault(_ context.Context, params json.RawMessage) (any, error) {
	if _, err := stringFields(params); err != nil {
		return nil, err
	}
	forget := func(keys map[string]savedKey) { clear(keys) }
	if err := cmp.Or(h.tokens.change(forget), h.grants.change(forget), h.servers.change(forget)); err != nil {
		return nil, err
	}
	return keyFile, h.changeKeys(forget)
}

const (
	noPassphrase = "The companion's keys take no passphrase: they are in a file that only your user can read. To store none, give them in environment variables."
	noSecrets    = "The companion has no pages to type a password into. Save it in the extension."
)

// refuse answers a method that only a browser's vault has.
func refuse(reason string, fields ...string) keyMethod {
	return func(_ *Host, _ context.Context, params json.RawMessage) (any, error) {
		if _, err := knownFields(params, fields); err != nil {
			return nil, err
		}
		return nil, api.Errorf(api.Unavailable, "%s", reason)
	}
}

func (*Host) listSecrets(_ context.Context, params json.RawMessage) (any, error) {
	_, err := stringFields(params)
	return api.SecretList{Secrets: []api.Secret{}}, err
}

func (h *Host) changeKeys(edit func(map[string]savedKey)) error {
	if err := h.keys.change(edit); err != nil {
		return err
	}
	h.engine.AnnounceVault(keyFile)
	return nil
}
