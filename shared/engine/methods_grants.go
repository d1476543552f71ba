package engine

import (
	"context"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/grant"
)

func init() {
	handle(api.GrantsPut, (*Engine).putGrant)
	handle(api.GrantsGet, (*Engine).getGrant)
	handle(api.GrantsList, (*Engine).listGrants)
	handle(api.GrantsDelete, (*Engine).deleteGrant)
}

func (e *Engine) putGrant(_ context.Context, typed api.HTTPGrant) (api.HTTPGrant, error) {
	tidy, err := grant.Tidy(typed)
	if err == nil {
		err = e.host.PutGrant(tidy)
	}
	return tidy, e.announce(api.EventGrants, err)
}

func (e *Engine) getGrant(_ context.Context, ref api.GrantRef) (api.HTTPGrant, error) {
	prefix, err := grant.TidyPrefix(ref.Prefix)
	if err != nil {
		return api.HTTPGrant{}, err
	}
	grants, err := e.host.Grants()
	if at := slices.IndexFunc(grants, func(each api.HTTPGrant) bool { return each.Prefix == prefix }); at >= 0 {
		return grants[at], err
	} else if err == nil {
		err = api.Errorf(api.NotFound, "There is no grant for exactly %s. Use a prefix from the list of grants.", prefix)
	}
	return api.HTTPGrant{}, err
}

func (e *Engine) listGrants(context.Context, api.Empty) (api.GrantList, error) {
	grants, err := e.host.Grants()
	return api.GrantList{Grants: grants}, err
}

// deleteGrant refuses a prefix that names none, so that a mistyped one does not pass for withdrawn.
func (e *Engine) deleteGrant(ctx context.Context, ref api.GrantRef) (api.Empty, error) {
	found, err := e.getGrant(ctx, ref)
	if err == nil {
		err = e.host.DeleteGrant(found.Prefix)
	}
	return api.Empty{}, e.announce(api.EventGrants, err)
}
