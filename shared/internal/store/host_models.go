package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/transcript"
)

// ModelRecord is what has been found out about a model, by where it came from.
type ModelRecord struct {
	// Listed is its entry in the server's list, and Described the server's answer about it alone.
	Listed    api.Model
	Described api.Traits
	// Lacks is what the server has refused.
	Lacks    []transcript.Feature
	Override api.ModelOverride
}

const modelColumns = "listed, described, lacks, override"

func (r *ModelRecord) targets() []any {
	return []any{asJSON(&r.Listed), asJSON(&r.Described), asJSON(&r.Lacks), asJSON(&r.Override)}
}

// KnownModel is a model's record with its connection. Its slices are shared, and must not be changed.
type KnownModel struct {
	ModelRecord
	// Connection has only its id while it is missing.
	Connection api.Connection
}

// Model returns what is known of a model, which may be nothing.
func (h *Host) Model(ref api.ModelRef) (known KnownModel, err error) {
	err = h.read(func() error {
		var remembered bool
		if known, remembered = h.models[ref]; remembered {
			return nil
		}
		known.Connection.ID = ref.Connection
		_, err := h.loadConnection(ref.Connection, &known.Connection)
		if err == nil {
			_, err = h.db.Get("SELECT "+modelColumns+" FROM models WHERE connection = ? AND model = ?", []any{ref.Connection, ref.Model}, known.targets()...)
		}
		if err == nil {
			h.models[ref] = known
		}
		return err
	})
	return known, err
}

// ListedModels returns the records of the models that a server last listed, by id.
func (h *Host) ListedModels(connection string) (records []ModelRecord, err error) {
	err = h.read(func() error {
		return h.db.Query("SELECT "+modelColumns+" FROM models WHERE connection = ? AND listed IS NOT NULL ORDER BY model", []any{connection}, func(row sqlitedb.Row) error {
			records = append(records, ModelRecord{})
			return row.Scan(records[len(records)-1].targets()...)
		})
	})
	return records, err
}

// NoteList replaces a server's list of models.
func (h *Host) NoteList(server api.Connection, models []api.Model) error {
	return h.noteOf(server, func() error {
		if err := h.db.Exec("UPDATE models SET listed = NULL WHERE connection = ?", server.ID); err != nil {
			return err
		}
		for _, model := range models {
			if err := h.setModel(server.ID, model.ID, "listed", model); err != nil {
				return err
			}
		}
		return h.db.Exec("DELETE FROM models WHERE connection = ? AND coalesce("+modelColumns+") IS NULL", server.ID)
	})
}

// NoteDescription stores what a server says of one model.
func (h *Host) NoteDescription(server api.Connection, model string, traits api.Traits) error {
	return h.noteOf(server, func() error { return h.setModel(server.ID, model, "described", traits) })
}

// NoteLacks replaces what a server is known to refuse for one model.
func (h *Host) NoteLacks(server api.Connection, model string, lacks []transcript.Feature) error {
	return h.noteOf(server, func() error { return h.setModel(server.ID, model, "lacks", lacks) })
}

// SetOverride stores what the user says of a model.
func (h *Host) SetOverride(ref api.ModelRef, override api.ModelOverride) error {
	return h.write(func() error { return h.setModel(ref.Connection, ref.Model, "override", override) })
}

// noteOf drops an answer from a server that the connection no longer points at.
func (h *Host) noteOf(server api.Connection, note func() error) error {
	return h.write(func() error {
		if same, err := h.pointsAt(server); err != nil || !same {
			return err
		}
		return note()
	})
}

func (h *Host) pointsAt(server api.Connection) (bool, error) {
	var stored api.Connection
	_, err := h.loadConnection(server.ID, &stored)
	return stored.Kind == server.Kind && stored.BaseURL == server.BaseURL, err
}

func (h *Host) setModel(connection, model, column string, value any) error {
	return h.db.Exec("INSERT INTO models (connection, model, "+column+") VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "+column+" = excluded."+column,
		connection, model, asJSON(value))
}
