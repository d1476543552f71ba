package store

import "bobbin/shared/api"

// Grants lists the HTTP grants by prefix.
func (h *Host) Grants() ([]api.HTTPGrant, error) {
	return listed[api.HTTPGrant](h, "SELECT body FROM grants ORDER BY prefix")
}

// PutGrant adds a grant, or replaces the one with its prefix.
func (h *Host) PutGrant(grant api.HTTPGrant) error {
	return h.write(func() error {
		var others int64
		if _, err := h.db.Get("SELECT count(*) FROM grants WHERE prefix != ?", []any{grant.Prefix}, &others); err != nil {
			return err
		} else if others >= api.MaxHTTPGrants {
			return api.Errorf(api.Limit, "There are %d grants already, which is the limit. Remove one first.", api.MaxHTTPGrants)
		}
		return h.db.Exec("INSERT OR REPLACE INTO grants VALUES (?, ?)", grant.Prefix, asJSON(grant))
	})
}

// DeleteGrant removes a grant, if it exists.
func (h *Host) DeleteGrant(prefix string) error {
	return h.exec("DELETE FROM grants WHERE prefix = ?", prefix)
}
