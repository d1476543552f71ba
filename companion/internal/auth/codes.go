package auth

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bobbin/shared/api"
)

// CodeLife is how long a pairing code can be used.
const CodeLife = 10 * time.Minute

var errBadCode = api.Errorf(api.Unauthorized, "The pairing code is wrong, used or too old. Get a new one with `bobbin pair`.")

type storedCode struct {
	Scope   api.Scope `json:"scope"`
	Expires time.Time `json:"expires"`
}

// asTyped forgives case, spacing, and the digits that look like the code's letters.
var asTyped = strings.NewReplacer("-", "", "0", "O", "1", "I", "8", "B")

func (d Dir) codePath(code string) string {
	return filepath.Join(string(d), "codes", hashOf(asTyped.Replace(strings.ToUpper(strings.Join(strings.Fields(code), "")))))
}

// NewCode returns a code that earns one token, of at most a scope.
func (d Dir) NewCode(scope api.Scope) (string, error) {
	d.sweepCodes()
	random := rand.Text()
	code := random[:4] + "-" + random[4:8] + "-" + random[8:12]
	return code, save(d.codePath(code), storedCode{Scope: scope, Expires: time.Now().Add(CodeLife)})
}

// Redeem uses a code up, and returns its scope.
func (d Dir) Redeem(code string) (api.Scope, error) {
	var stored storedCode
	path := d.codePath(code)
	err := load(path, &stored)
	if err == nil {
		// Of two that race, only one can remove it.
		err = remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) || (err == nil && time.Now().After(stored.Expires)) {
		return "", errBadCode
	}
	return stored.Scope, err
}

// sweepCodes removes what has expired. What it misses is refused all the same.
func (d Dir) sweepCodes() {
	names, _ := fs.Glob(os.DirFS(string(d)), "codes/*")
	for _, name := range names {
		var stored storedCode
		if path := filepath.Join(string(d), name); load(path, &stored) == nil && time.Now().After(stored.Expires) {
			_ = os.Remove(path)
		}
	}
}
