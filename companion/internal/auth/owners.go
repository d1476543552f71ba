package auth

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"sync"

	"bobbin/shared/api"
)

// Thing is a thread or a connection, by its kind and id.
type Thing string

// Thread names a thread together with its tasks.
func Thread(id string) Thing { return Thing("thread/" + api.RootOf(id)) }

// Connection names a connection.
func Connection(id string) Thing { return Thing("connection/" + id) }

// TakesConnection reports whether the host's user, by calling a method, makes a browser's connection the host's own.
func TakesConnection(method string) bool {
	return method == api.ConnectionsPut.Name || method == api.KeysPut.Name
}

// Owners records which browser made what. Only the process that has the store may open it.
type Owners struct {
	path string
	// saving orders the writes, so that a look-up never waits for the disk.
	saving, mu sync.Mutex
	devices    map[Thing]string
}

// OpenOwners reads the record.
func (d Dir) OpenOwners() (*Owners, error) {
	o := &Owners{path: filepath.Join(string(d), "owners.json")}
	if err := load(o.path, &o.devices); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return o, nil
}

// Of is the device that owns a thing, or empty if it is the host's own.
func (o *Owners) Of(thing Thing) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.devices[thing]
}

// Set durably gives a thing to a device, or with an empty one forgets it.
func (o *Owners) Set(thing Thing, device string) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	if o.Of(thing) == device {
		return nil
	}
	next := map[Thing]string{}
	maps.Copy(next, o.devices)
	if next[thing] = device; device == "" {
		delete(next, thing)
	}
	if err := save(o.path, next); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.devices = next
	return nil
}
