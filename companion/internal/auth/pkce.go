package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"sync"
	"time"

	"bobbin/shared/api"
)

const consentLife = time.Minute

// Consent is what a user has agreed to on the consent page, as in RFC 7636.
type Consent struct {
	Grant Token
	// Challenge is S256.
	Redirect, Challenge string
	expires             time.Time
}

// Consents holds those that wait to be exchanged for a token. Its zero value is ready to use.
type Consents struct {
	mu      sync.Mutex
	waiting map[string]Consent
}

// Give returns the code that goes to the consent's redirect.
func (c *Consents) Give(consent Consent) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[string]Consent{}
	}
	maps.DeleteFunc(c.waiting, func(_ string, old Consent) bool { return time.Now().After(old.expires) })
	code := rand.Text()
	consent.expires = time.Now().Add(consentLife)
	c.waiting[code] = consent
	return code
}

// Exchange uses a code up, whether or not the rest is right.
func (c *Consents) Exchange(code, verifier, redirect string) (Token, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	consent, known := c.waiting[code]
	delete(c.waiting, code)
	digest := sha256.Sum256([]byte(verifier))
	if !known || time.Now().After(consent.expires) || consent.Redirect != redirect || consent.Challenge != base64.RawURLEncoding.EncodeToString(digest[:]) {
		return Token{}, api.Errorf(api.Unauthorized, "The code is used or too old, or its verifier or redirect is wrong. Connect again.")
	}
	return consent.Grant, nil
}
