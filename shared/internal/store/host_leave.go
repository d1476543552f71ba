package store

import "bobbin/shared/transcript"

// Leave is what the user has allowed in this browser, for a thread that lives on a host. No host has a say in it.
type Leave struct {
	// Sites are those that the user has named or shared.
	Sites []string `json:"sites,omitempty"`
	// Asked is the question that the page tools last put, as the host got it. Token is their own name for it.
	Asked *transcript.Question `json:"asked,omitempty"`
	Token string               `json:"token,omitempty"`
	// Allowed is set from the user's answer until the next call.
	Allowed bool `json:"allowed,omitempty"`
}

// Leave returns a thread's leave, which is empty at first.
func (h *Host) Leave(thread string) (leave Leave, err error) {
	err = h.read(func() error { return h.loadLeave(thread, &leave) })
	return leave, err
}

func (h *Host) loadLeave(thread string, leave *Leave) error {
	_, err := h.db.Get("SELECT body FROM leaves WHERE thread = ?", []any{thread}, asJSON(leave))
	return err
}

// ChangeLeave stores what change makes of a thread's leave.
func (h *Host) ChangeLeave(thread string, change func(*Leave)) error {
	return h.write(func() error {
		var leave Leave
		if err := h.loadLeave(thread, &leave); err != nil {
			return err
		}
		change(&leave)
		return h.db.Exec("INSERT OR REPLACE INTO leaves VALUES (?, ?)", thread, asJSON(leave))
	})
}
