package store

import (
	"cmp"

	"bobbin/shared/api"
	"bobbin/shared/internal/schedule"
)

// Script is a saved script, less its call's arguments.
type Script struct {
	ID       string        `json:"id"`
	Name     string        `json:"name"`
	Thread   string        `json:"thread"`
	Saved    int64         `json:"saved"`
	Schedule *api.Schedule `json:"schedule,omitempty"`
	// Slot is the first that has neither begun nor been reported as missed.
	Slot schedule.Slot `json:"slot,omitempty"`
	// Runs is the number of its newest run.
	Runs int64 `json:"runs,omitempty"`
	// Successor is what a thread needs to take the place of Thread, should that be deleted.
	Successor Info `json:"successor"`
}

// Scripts lists the saved scripts, oldest first.
func (h *Host) Scripts() ([]Script, error) {
	return listed[Script](h, "SELECT body FROM scripts ORDER BY rowid")
}

// ScriptArguments returns those of a saved script's code call.
func (h *Host) ScriptArguments(id string) (arguments string, err error) {
	err = h.read(func() error {
		_, err := h.db.Get("SELECT source FROM scripts WHERE id = ?", []any{id}, &arguments)
		return err
	})
	return arguments, err
}

// PutScript adds or replaces a script.
func (h *Host) PutScript(script Script, arguments string) error {
	return h.exec("INSERT INTO scripts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body, source = excluded.source",
		script.ID, asJSON(script), arguments)
}

const updateScript = "UPDATE scripts SET body = ? WHERE id = ?"

// UpdateScript changes all but a script's arguments.
func (h *Host) UpdateScript(script Script) error {
	return h.exec(updateScript, asJSON(script), script.ID)
}

// DeleteScript removes a script with its runs.
func (h *Host) DeleteScript(id string) error {
	return h.write(func() error {
		if err := h.db.Exec("DELETE FROM runs WHERE script = ?", id); err != nil {
			return err
		}
		return h.db.Exec("DELETE FROM scripts WHERE id = ?", id)
	})
}

// PutRun stores a script's newest run together with the script, whose slot it may use up. It forgets the oldest run.
func (h *Host) PutRun(script Script, run api.ScriptRun) error {
	script.Runs = run.Number
	return h.write(func() error {
		if err := h.db.Exec(updateScript, asJSON(script), script.ID); err != nil {
			return err
		}
		return cmp.Or(
			h.db.Exec("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", run.Script, run.Number, openness(run), asJSON(run)),
			h.db.Exec("DELETE FROM runs WHERE script = ? AND number <= ? AND NOT open", run.Script, run.Number-api.MaxRunsKept),
		)
	})
}

// UpdateRun changes a run that is not yet over.
func (h *Host) UpdateRun(run api.ScriptRun) error {
	return h.exec("UPDATE runs SET open = ?, body = ? WHERE script = ? AND number = ? AND open", openness(run), asJSON(run), run.Script, run.Number)
}

func openness(run api.ScriptRun) int64 {
	if run.Status == api.RunRunning || run.Status == api.RunWaiting {
		return 1
	}
	return 0
}

// Runs lists so many of a script's runs, newest first.
func (h *Host) Runs(script string, most int64) ([]api.ScriptRun, error) {
	return listed[api.ScriptRun](h, "SELECT body FROM runs WHERE script = ? ORDER BY number DESC LIMIT ?", script, most)
}

// OpenRuns lists the runs that are not known to be over.
func (h *Host) OpenRuns() ([]api.ScriptRun, error) {
	return listedOpen[api.ScriptRun](h, "runs", "script, number")
}
