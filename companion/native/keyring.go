package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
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

// keyFor is the key to send to origin, or empty if there is none. A saved key comes before the environment's.
func (r *keyring) keyFor(connection, origin string) (string, error) {
	saved, found := r.get(connection)
	if !found {
		return environmentKey(origin)
	}
	if origin != saved.Origin {
		return "", fmt.Errorf("the connection's key was saved for %s, so it is not sent to %s. Save the key again", saved.Origin, origin)
	}
	return saved.Key, nil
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
