package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Running says how the commands of the same user reach a host that has the store.
type Running struct {
	URL string `json:"url"`
	// Secret serves as a token of the full scope, until that host ends.
	Secret string `json:"secret"`
}

// NewRunning describes a host that is about to run.
func NewRunning(url string) Running { return Running{URL: url, Secret: rand.Text()} }

// Is reports whether a secret is this host's.
func (r Running) Is(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(r.Secret), []byte(secret)) == 1
}

// The lock ends with its process, so nobody takes a killed host's address for a live one's.
func (d Dir) runningPaths() (record, lock string) {
	return filepath.Join(string(d), "serving.json"), filepath.Join(string(d), "serving.lock")
}

// Announce makes a host known until withdraw is called. Only the process that has the store may.
func (d Dir) Announce(host Running) (withdraw func() error, err error) {
	record, path := d.runningPaths()
	if err := save(record, host); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	return func() error { return errors.Join(lock.Close(), os.Remove(record)) }, lock.Lock()
}

// Announced finds the host that is running, if one is.
func (d Dir) Announced() (host Running, found bool) {
	record, path := d.runningPaths()
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return host, false
	}
	err := load(record, &host)
	return host, err == nil
}
