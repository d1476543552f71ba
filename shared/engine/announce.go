package engine

import "bobbin/shared/api"

// AnnounceVault gives the host's own event its place in the engine's stream.
func (e *Engine) AnnounceVault(vault api.Vault) {
	e.events.emit(api.Event{Type: api.EventVault, Vault: &vault})
	// The paired host's token may have come within reach, or gone.
	if l := e.link.Load(); l != nil && e.enter() {
		go func() {
			defer e.busy.Done()
			_ = l.probe(l.ctx) // Its state tells of a failure.
		}()
	}
}

// announce sends an event for a change that has not failed.
func (e *Engine) announce(kind api.EventType, err error) error {
	if err == nil {
		e.events.emit(api.Event{Type: kind})
	}
	return err
}
