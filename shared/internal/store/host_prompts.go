package store

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
)

// Prompt returns one saved prompt.
func (h *Host) Prompt(id string) (prompt api.Prompt, err error) {
	err = h.read(func() error {
		found, err := h.db.Get("SELECT id, name, text FROM prompts WHERE id = ?", []any{id}, &prompt.ID, &prompt.Name, &prompt.Text)
		if err == nil && !found {
			return api.Errorf(api.NotFound, "There is no saved prompt %.80q. Use an id from prompts.list.", id)
		}
		return err
	})
	return prompt, err
}

// Prompts lists the saved prompts, oldest first.
func (h *Host) Prompts() ([]api.Prompt, error) {
	prompts := []api.Prompt{}
	err := h.read(func() error {
		return h.db.Query("SELECT id, name, text FROM prompts ORDER BY rowid", nil, func(row sqlitedb.Row) error {
			var prompt api.Prompt
			err := row.Scan(&prompt.ID, &prompt.Name, &prompt.Text)
			prompts = append(prompts, prompt)
			return err
		})
	})
	return prompts, err
}

// PutPrompt adds or replaces a prompt.
func (h *Host) PutPrompt(prompt api.Prompt) error {
	return h.exec("INSERT INTO prompts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name, text = excluded.text",
		prompt.ID, prompt.Name, prompt.Text)
}

// DeletePrompt removes a prompt, if it exists.
func (h *Host) DeletePrompt(id string) error { return h.exec("DELETE FROM prompts WHERE id = ?", id) }
