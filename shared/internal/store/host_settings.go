package store

import "bobbin/shared/api"

// Settings returns the settings. Their slices are shared, and must not be changed.
func (h *Host) Settings() (settings api.Settings, err error) {
	err = h.read(func() error {
		if h.settings == nil {
			var loaded api.Settings
			if err := h.loadSettings(&loaded); err != nil {
				return err
			}
			h.settings = &loaded
		}
		settings = *h.settings
		return nil
	})
	return settings, err
}

func (h *Host) loadSettings(settings *api.Settings) error {
	settings.Approval = api.ApprovalAuto
	_, err := h.db.Get("SELECT body FROM settings", nil, asJSON(settings))
	return err
}

// ChangeSettings applies change, and returns the settings as stored.
func (h *Host) ChangeSettings(change func(*api.Settings)) (settings api.Settings, err error) {
	err = h.write(func() error {
		if err := h.loadSettings(&settings); err != nil {
			return err
		}
		change(&settings)
		return h.db.Exec("INSERT OR REPLACE INTO settings VALUES (1, ?)", asJSON(settings))
	})
	return settings, err
}
