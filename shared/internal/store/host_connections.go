package store

import "bobbin/shared/api"

// Connection returns one connection.
func (h *Host) Connection(id string) (connection api.Connection, err error) {
	err = h.read(func() error {
		found, err := h.loadConnection(id, &connection)
		if err == nil && !found {
			return NoSuchConnection(id)
		}
		return err
	})
	return connection, err
}

func (h *Host) loadConnection(id string, into *api.Connection) (found bool, err error) {
	return h.db.Get("SELECT body FROM connections WHERE id = ?", []any{id}, asJSON(into))
}

// NoSuchConnection is the error for a connection that does not exist.
func NoSuchConnection(id string) error {
	return api.Errorf(api.NotFound, "There is no connection %.80q. Add it, or choose another model.", id)
}

// Connections lists the connections, oldest first.
func (h *Host) Connections() ([]api.Connection, error) {
	return listed[api.Connection](h, "SELECT body FROM connections ORDER BY rowid")
}

// PutConnection adds or replaces a connection. What another server said of its models is forgotten.
func (h *Host) PutConnection(connection api.Connection) error {
	return h.write(func() error {
		same, err := h.pointsAt(connection)
		if err == nil && !same {
			err = h.db.Exec("UPDATE models SET listed = NULL, described = NULL, lacks = NULL WHERE connection = ?", connection.ID)
		}
		if err != nil {
			return err
		}
		return h.db.Exec("INSERT INTO connections VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body", connection.ID, asJSON(connection))
	})
}

// DeleteConnection removes a connection, if it exists, with what is known of its models.
func (h *Host) DeleteConnection(id string) error {
	return h.write(func() error {
		if err := h.db.Exec("DELETE FROM models WHERE connection = ?", id); err != nil {
			return err
		}
		return h.db.Exec("DELETE FROM connections WHERE id = ?", id)
	})
}
