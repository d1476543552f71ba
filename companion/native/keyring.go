package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
)

type savedKey struct {
	Origin string `json:"origin"`
	Key    string `json:"key"`
}

// keyring holds the keys by connection, in a file that only its owner can read.
type keyring struct {
	path string
	mu   sync.Mutex
	keys map[string]savedKey
}

func openKeyring(path string) (*keyring, error) {
	ring := &keyring{path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ring, nil
	}
	if err != nil {
		return nil, api.Errorf(api.Unavailable, "The keys cannot be read: %w.", err)
	}
	// The parser's error is left out because it could quote a key.
	if json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &ring.keys) != nil {
		return nil, api.Errorf(api.Corrupt, "%s is damaged. Delete it, and save the keys again.", path)
	}
	return ring, nil
}

func (r *keyring) get(connection string) (savedKey, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	saved, found := r.keys[connection]
	return saved, found
}

func (r *keyring) list() api.KeyList {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := api.KeyList{Keys: []api.KeyInfo{}}
	for _, connection := range slices.Sorted(maps.Keys(r.keys)) {
		list.Keys = append(list.Keys, api.KeyInfo{Connection: connection, Origin: r.keys[connection].Origin})
	}
	return list
}

func (r *keyring) put(connection string, key savedKey) error {
	return r.change(func(keys map[string]savedKey) { keys[connection] = key })
}

func (r *keyring) remove(connection string) error {
	return r.change(func(keys map[string]savedKey) { delete(keys, connection) })
}

func (r *keyring) change(edit func(map[string]savedKey)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := map[string]savedKey{}
	maps.Copy(next, r.keys)
	edit(next)
	if maps.Equal(next, r.keys) {
		return nil
	}
	if err := durable.Replace(r.path, func(file io.Writer) error { return json.NewEncoder(file).Encode(next) }); err != nil {
		return api.Errorf(api.Unavailable, "The keys could not be saved: %w.", markFull(err))
	}
	r.keys = next
	return nil
}
