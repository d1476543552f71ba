// Package native runs the engine on this computer's files and network.
package native

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"bobbin/companion/internal/durable"
	"bobbin/companion/internal/folders"
	"bobbin/companion/internal/lease"
	"bobbin/companion/internal/mcpclient"
	"bobbin/companion/internal/sandbox"
	"bobbin/internal/modules"
	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Host is an open engine, with its keys. It is an api.Caller, for any number of goroutines.
type Host struct {
	engine  *engine.Engine
	owner   *flock.Flock
	runner  *sandbox.Runner
	modules *modules.Host
	leases  *lease.Service
	// tokens holds the paired host's, by its origin.
	keys, tokens *keyring
	// grants holds the secrets of HTTP grants, by prefix.
	grants *keyring
	// servers holds the configuration and tokens of MCP servers, by their keys.
	servers *keyring
	mcp     *mcpclient.Client
	// hostCalls keeps the token in step with the pairing.
	hostCalls sync.Mutex
	// keyCalls keeps a key from being saved for a connection that is being deleted.
	keyCalls sync.Mutex
}

// Open starts the engine on the folder dir, which it makes if need be. While another
// host has the folder, it fails with the kind api.Locked. The listener gets every
// event in order, and must neither block nor call the host. Every thread is offered the tools.
func Open(dir string, listener func(api.Event), tools ...engine.Tool) (*Host, error) {
	return open(dir, listener, engine.Ports{Tools: tools})
}

// OpenPaired is Open for a server: the threads of its paired browsers use those browsers' page tools.
func OpenPaired(dir string, listener func(api.Event), browsers engine.Browsers) (*Host, error) {
	return open(dir, listener, engine.Ports{Browsers: browsers})
}

// OpenBriefly is Open for one job: no scheduled run begins, since closing the host would cut it off.
func OpenBriefly(dir string, listener func(api.Event)) (*Host, error) {
	return open(dir, listener, engine.Ports{Brief: true})
}

// OpenPaused is Open for checking or copying threads: no turn goes on, so no request is made and then cut off.
func OpenPaused(dir string) (*Host, error) { return open(dir, nil, engine.Ports{Paused: true}) }

func open(dir string, listener func(api.Event), ports engine.Ports) (*Host, error) {
	store := filepath.Join(dir, "store")
	if err := durable.MkdirAll(store); err != nil {
		return nil, api.Errorf(api.Unavailable, "%s cannot be used as Bobbin's folder: %w. Choose another.", dir, err)
	}
	host := &Host{owner: flock.New(filepath.Join(dir, "lock"))}
	owned, err := host.owner.TryLock()
	if err != nil {
		return nil, api.Errorf(api.Unavailable, "%s cannot be locked: %w. Choose another folder.", dir, err)
	}
	if !owned {
		return nil, api.Errorf(api.Locked, "%s is in use by another Bobbin. End that one first, or choose another folder.", dir)
	}
	if host.keys, err = openKeyring(filepath.Join(dir, "keys.json")); err == nil {
		host.tokens, err = openKeyring(filepath.Join(dir, "paired.json"))
	}
	if err == nil {
		host.grants, err = openKeyring(filepath.Join(dir, "grants.json"))
	}
	if err == nil {
		host.servers, err = openKeyring(filepath.Join(dir, "servers.json"))
	}
	if err == nil && ports.Browsers == nil && !ports.Paused {
		ports.BrowserOwns, err = browserOwns(dir)
	}
	if err == nil {
		host.runner, err = sandbox.Open(dir)
	}
	if err == nil {
		host.leases = lease.Open(dir, host.runner)
		ports.Runner, ports.Room = host.runner, disk{dir: store}.room
		web := newHTTPPort(host.keys, host.tokens)
		web.grants = host.grants
		ports.Disk, ports.HTTP, ports.Folders = disk{dir: store}, web, folders.Offered{Dir: dir}
		host.modules = modules.New(quickJS, filepath.Join(dir, "compiled"))
		host.mcp = mcpclient.New(serverVault{host.servers}, web.transport)
		ports.Modules, ports.MCP = host.modules, host.mcp
		host.engine, err = engine.Open(ports, host.forgetting(listener))
	}
	if err != nil {
		return nil, errors.Join(err, host.owner.Close())
	}
	// A full disk must not keep the threads from being read, and the next start tries again.
	_ = errors.Join(host.dropOrphans(), host.dropGrantSecrets(), host.dropServerSecrets())
	return host, nil
}

// Call implements api.Caller.
func (h *Host) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if answer, found := sandboxMethods[method]; found {
		return answer(h, ctx, params)
	}
	if answer, found := mcpMethods[method]; found {
		return answer(h, ctx, params)
	}
	answer, found := keyMethods[method]
	turn := &h.keyCalls
	if !found {
		answer, found = hostMethods[method]
		turn = &h.hostCalls
	}
	if !found {
		return h.engine.Call(ctx, method, params)
	}
	turn.Lock()
	defer turn.Unlock()
	if !h.owner.Locked() {
		return nil, api.Errorf(api.Unavailable, "The engine is closed. Open it again.")
	}
	result, err := answer(h, ctx, params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// Close stops the engine and frees the folder.
func (h *Host) Close() error {
	h.keyCalls.Lock()
	defer h.keyCalls.Unlock()
	h.leases.Shut()
	return errors.Join(h.engine.Close(), h.runner.Close(), h.modules.Close(), h.owner.Close())
}
