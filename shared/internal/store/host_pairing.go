package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
)

// Pairing is the paired host, as it last described itself. Its token is in the vault.
type Pairing struct {
	URL          string    `json:"url"`
	Store        string    `json:"store"`
	Scope        api.Scope `json:"scope"`
	Version      string    `json:"version"`
	Capabilities []string  `json:"capabilities"`
	Origins      []string  `json:"origins,omitempty"`
	// Started rises with each start of the engine, and its calls are numbered from there.
	Started int64 `json:"started"`
}

// ID names this store among all others. One that replaces a damaged store has another.
func (h *Host) ID() (id string, err error) {
	err = h.read(func() error {
		_, err := h.db.Get("SELECT id FROM identity", nil, &id)
		return err
	})
	return id, err
}

// Pairing returns the paired host, or zero, and the threads that were last known to live there.
func (h *Host) Pairing() (pairing Pairing, threads []api.ThreadSummary, err error) {
	err = h.read(func() error {
		if _, err := h.db.Get("SELECT body FROM pairing", nil, asJSON(&pairing)); err != nil {
			return err
		}
		return h.db.Query("SELECT body FROM remote", nil, func(row sqlitedb.Row) error {
			threads = append(threads, api.ThreadSummary{})
			return row.Scan(asJSON(&threads[len(threads)-1]))
		})
	})
	return pairing, threads, err
}

// SetPairing stores the paired host, or with the zero value forgets it. With afresh, its threads are forgotten too.
func (h *Host) SetPairing(pairing Pairing, afresh bool) error {
	return h.write(func() error {
		if afresh {
			if err := h.db.Exec("DELETE FROM remote"); err != nil {
				return err
			}
		}
		return h.db.Exec("INSERT OR REPLACE INTO pairing VALUES (1, ?)", asJSON(pairing))
	})
}

// PutRemote records that threads live on the paired host.
func (h *Host) PutRemote(threads ...api.ThreadSummary) error {
	return h.write(func() error {
		for _, thread := range threads {
			if err := h.db.Exec("INSERT OR REPLACE INTO remote VALUES (?, ?)", thread.ID, asJSON(thread)); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteRemote records that a thread no longer does, and forgets its leave.
func (h *Host) DeleteRemote(thread string) error {
	return h.write(func() error {
		if err := h.db.Exec("DELETE FROM leaves WHERE thread = ?", thread); err != nil {
			return err
		}
		return h.db.Exec("DELETE FROM remote WHERE thread = ?", thread)
	})
}
