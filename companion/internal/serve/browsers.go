package serve

import "bobbin/companion/internal/auth"

// Owns implements engine.Browsers.
func (h *hub) Owns(thread string) bool { return h.owners.Of(auth.Thread(thread)) != "" }

// Listens implements engine.Browsers. A thread with no owner was moved here with a full token, which hears everything.
func (h *hub) Listens(thread string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ringOf(h.owners.Of(auth.Thread(thread))).listeners > 0
}

// listen counts a client among an audience, until the returned function is called.
func (h *hub) listen(audience string) (leave func()) {
	add := func(count int) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.ringOf(audience).listeners += count
	}
	add(1)
	return func() { add(-1) }
}
