package serve

import (
	"context"
	"encoding/json"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// claimArrival gives a browser the id of a thread that it moves here, unless the host has a thread with that id.
// A move's last steps may also name a thread that never arrived, or has been deleted.
func (c caller) claimArrival(ctx context.Context, method, id string) error {
	if method != api.MovesStage.Name && method != api.MovesGiveUp.Name && method != api.MovesFinish.Name {
		return nil
	}
	c.arrivals.Lock()
	defer c.arrivals.Unlock()
	if id == "" || api.RootOf(id) != id || len(id) > api.MaxNameBytes || c.owners.Of(auth.Thread(id)) != "" {
		return nil
	}
	if _, err := api.ThreadsGet.Call(ctx, c.engine, api.ThreadRef{Thread: id}); api.KindOf(err) != api.NotFound {
		return nil
	}
	return c.owners.Set(auth.Thread(id), c.token.Device)
}

// checkSpendLimit keeps a browser from giving its thread a limit above the host's.
func (c caller) checkSpendLimit(ctx context.Context, spec api.Spec, params json.RawMessage) error {
	var given struct{ SpendLimit float64 }
	if _, sets := spec.Params.FieldByName("SpendLimit"); !sets || json.Unmarshal(params, &given) != nil {
		return nil //nolint:nilerr // The engine words the fault.
	}
	settings, err := api.SettingsGet.Call(ctx, c.engine, api.Empty{})
	if err == nil && settings.ThreadLimit > 0 && given.SpendLimit > settings.ThreadLimit {
		return api.Errorf(api.Forbidden, "The host allows a thread $%g. Raise that on the host, or bring the thread back.", settings.ThreadLimit)
	}
	return err
}
