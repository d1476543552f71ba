package auth

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	webpush "github.com/SherClockHolmes/webpush-go"
)

// PushKeys sign what a host sends to push services, as in RFC 8292.
type PushKeys struct {
	Public  string `json:"public"`
	Private string `json:"private"`
}

// PushKeys are made at their first use. Only the process that has the store may ask, and only once at a time.
func (d Dir) PushKeys() (keys PushKeys, err error) {
	path := filepath.Join(string(d), "push", "keys.json")
	if err = load(path, &keys); !errors.Is(err, fs.ErrNotExist) {
		return keys, err
	}
	if keys.Private, keys.Public, err = webpush.GenerateVAPIDKeys(); err != nil {
		return keys, err
	}
	return keys, save(path, keys)
}

func (d Dir) subscriptionPath(token string) string { return filepath.Join(string(d), "push", token) }

// Subscribe has a token's device told of turns, until that is undone or the token is revoked.
func (d Dir) Subscribe(token string, to webpush.Subscription) error {
	return save(d.subscriptionPath(token), to)
}

// Unsubscribe undoes Subscribe, if there is anything to undo.
func (d Dir) Unsubscribe(token string) error {
	if err := remove(d.subscriptionPath(token)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Subscriptions gives those that can be read, by the id of their token.
func (d Dir) Subscriptions() map[string]webpush.Subscription {
	found := map[string]webpush.Subscription{}
	entries, _ := os.ReadDir(filepath.Join(string(d), "push"))
	for _, entry := range entries {
		var subscription webpush.Subscription
		if _, err := os.Stat(d.tokenPath(entry.Name())); err == nil && load(d.subscriptionPath(entry.Name()), &subscription) == nil {
			found[entry.Name()] = subscription
		}
	}
	return found
}
