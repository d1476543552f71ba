package serve

import (
	"context"
	"encoding/json"

	"bobbin/companion/internal/lease"
)

// callRunner holds a token to its device's leases. A poll does not hold up a shutdown.
func (c caller) callRunner(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(lease.ForDevice(ctx, c.token.Device))
	defer cancel()
	go func() {
		select {
		case <-c.hub.closing:
			cancel()
		case <-ctx.Done():
		}
	}()
	return c.engine.Call(ctx, method, params)
}
