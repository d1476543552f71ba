package engine

import "bobbin/shared/api"

// AnnounceVault gives the host's own event its place in the engine's stream.
func (e *Engine) AnnounceVault(vault api.Vault) {
	e.events.emit(api.Event{Type: api.EventVault, Vault: &vault})
}
