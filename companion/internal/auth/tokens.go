// Package auth decides who may call a host: tokens, the codes that earn them, and what each browser owns.
// Tokens and codes are a file each, so any process can make or revoke one while a host runs.
package auth

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
)

// Dir is the host's folder.
type Dir string

// Token describes a token, without its secret.
type Token struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Scope api.Scope `json:"scope"`
	// Device owns what the token makes. A browser that connects again names the same one.
	Device  string    `json:"device"`
	Created time.Time `json:"created"`
	// Web marks a session of the web app.
	Web bool `json:"web,omitempty"`
}

type storedToken struct {
	Token
	Hash string `json:"hash"`
}

var (
	tokenForm = regexp.MustCompile(`^bobbin_([a-z2-7]{10})_[A-Z2-7]{26}$`)
	idForm    = regexp.MustCompile(`^[a-z2-7]{10}$`)

	errBadToken = api.Errorf(api.Unauthorized, "The token is wrong or was revoked. Pair again.")
)

// The secrets are random, so a plain hash keeps them.
func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func (d Dir) tokenPath(id string) string { return filepath.Join(string(d), "tokens", id+".json") }

// TidyName refuses a name that would not show as it is, on a page or in a terminal.
func TidyName(name string) (string, error) {
	const maxNameBytes = 80
	name = strings.TrimSpace(name)
	if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, func(char rune) bool { return !unicode.IsGraphic(char) }) {
		return "", api.Errorf(api.Invalid, "A token needs a name of one line, up to %d bytes.", maxNameBytes)
	}
	return name, nil
}

// NewToken returns the only copy of a new token. The grant gives its name, its scope and optionally its device.
func (d Dir) NewToken(grant Token) (string, error) { return d.newToken(grant, "") }

func (d Dir) newToken(grant Token, proof string) (_ string, err error) {
	if grant.Name, err = TidyName(grant.Name); err != nil {
		return "", err
	}
	grant.ID, grant.Created = strings.ToLower(rand.Text()[:10]), time.Now().UTC().Truncate(time.Second)
	grant.Device = cmp.Or(grant.Device, grant.ID)
	secret := "bobbin_" + grant.ID + "_" + rand.Text()
	return secret, save(d.tokenPath(grant.ID), storedToken{Token: grant, Hash: hashOf(secret + proof)})
}

// Verify reads the token's file each time, so a revocation holds at once.
func (d Dir) Verify(secret string) (Token, error) { return d.verify(secret, "") }

func (d Dir) verify(secret, proof string) (Token, error) {
	secret = strings.TrimSpace(secret)
	form := tokenForm.FindStringSubmatch(secret)
	if form == nil {
		return Token{}, errBadToken
	}
	var stored storedToken
	switch err := load(d.tokenPath(form[1]), &stored); {
	case errors.Is(err, fs.ErrNotExist):
		return Token{}, errBadToken
	case err != nil:
		return Token{}, err
	case subtle.ConstantTimeCompare([]byte(stored.Hash), []byte(hashOf(secret+proof))) != 1:
		return Token{}, errBadToken
	}
	return stored.Token, nil
}

// Tokens lists the tokens, oldest first.
func (d Dir) Tokens() ([]Token, error) {
	names, err := fs.Glob(os.DirFS(string(d)), "tokens/*.json")
	tokens := []Token{}
	for _, name := range names {
		var stored storedToken
		if err := load(filepath.Join(string(d), name), &stored); err != nil {
			return nil, err
		}
		tokens = append(tokens, stored.Token)
	}
	slices.SortStableFunc(tokens, func(a, b Token) int { return a.Created.Compare(b.Created) })
	return tokens, err
}

// Revoke deletes a token.
func (d Dir) Revoke(id string) error {
	err := fs.ErrNotExist
	if id = strings.TrimSpace(id); idForm.MatchString(id) {
		err = remove(d.tokenPath(id))
		_ = d.Unsubscribe(id) // Without its token, it is not used.
	}
	if errors.Is(err, fs.ErrNotExist) {
		return api.Errorf(api.NotFound, "There is no token %.40q. Use an id from the list of tokens.", id)
	}
	return err
}

func save(path string, value any) error {
	err := durable.MkdirAll(filepath.Dir(path))
	if err == nil {
		err = durable.Replace(path, func(file io.Writer) error { return json.NewEncoder(file).Encode(value) })
	}
	if err != nil {
		return api.Errorf(api.Unavailable, "%s could not be saved: %w.", filepath.Base(path), err)
	}
	return nil
}

func load(path string, into any) error {
	data, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(data, into) != nil {
		return api.Errorf(api.Corrupt, "%s is damaged. Delete it.", path)
	}
	return err
}

func remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
}
