package serve

import (
	"net"
	"slices"

	"bobbin/companion/internal/auth"
)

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

// ownOrigins lists every origin that fromOwnOrigin answers under now.
func (s *server) ownOrigins() (origins []string) {
	listened, port, _ := net.SplitHostPort(s.address.String())
	hosts := []string{listened, "localhost", "127.0.0.1", "::1"}
	if net.ParseIP(listened).IsUnspecified() {
		addresses, _ := net.InterfaceAddrs() // The browser knows the one that it uses.
		for _, address := range addresses {
			if network, is := address.(*net.IPNet); is {
				hosts = append(hosts, network.IP.String())
			}
		}
	}
	for _, host := range hosts {
		origins = append(origins, "http://"+net.JoinHostPort(host, port))
	}
	if s.public != "" {
		origins = append(origins, s.public)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
