package serve

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// connectionFields names the field that holds the connection which a method changes.
var connectionFields = map[string]string{
	api.ConnectionsPut.Name: "id", api.ConnectionsDelete.Name: "connection",
	api.KeysPut.Name: "connection", api.KeysDelete.Name: "connection", api.ModelsSet.Name: "connection",
}

// claimConnection settles who owns a connection before it is changed. One that does not exist yet is its maker's,
// and one to which the host's user gives an address or a key is the host's.
func (c caller) claimConnection(ctx context.Context, spec api.Spec, id string, given map[string]string) error {
	if c.token.Scope == api.ScopeFull {
		if !auth.TakesConnection(spec.Name) {
			return nil
		}
		return c.owners.Set(auth.Connection(id), "")
	}
	puts := spec.Name == api.ConnectionsPut.Name
	stored, err := api.ConnectionsGet.Call(ctx, c.engine, api.ConnectionRef{Connection: id})
	switch missing := api.KindOf(err) == api.NotFound; {
	case missing && puts:
	case err != nil:
		return err
	case c.owners.Of(auth.Connection(id)) != c.token.Device:
		return api.Errorf(api.Forbidden, "The connection %.80q is not this browser's, so it can use it but not change it.", id)
	}
	moves := given["kind"] != string(stored.Kind) || strings.TrimRight(given["baseurl"], "/") != stored.BaseURL
	if (puts && moves) || spec.Name == api.ConnectionsDelete.Name {
		if err := c.checkUnshared(ctx, id); err != nil {
			return err
		}
	}
	return c.owners.Set(auth.Connection(id), c.token.Device)
}

// checkUnshared keeps a browser from choosing the server to which the threads of others are sent.
func (c caller) checkUnshared(ctx context.Context, id string) error {
	settings, settingsErr := api.SettingsGet.Call(ctx, c.engine, api.Empty{})
	list, listErr := api.ThreadsList.Call(ctx, c.engine, api.Empty{})
	if err := cmp.Or(settingsErr, listErr); err != nil {
		return err
	}
	ofAnother := func(thread api.ThreadSummary) bool { return thread.Connection == id && !c.ownsThread(thread.ID) }
	if model := settings.DefaultModel; (model != nil && model.Connection == id) || slices.ContainsFunc(list.Threads, ofAnother) {
		return api.Errorf(api.Forbidden, "Others on the host use the connection %.80q. Change it there, with `bobbin connection`, or use another id.", id)
	}
	return nil
}
