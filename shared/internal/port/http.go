package port

import (
	"context"
	"errors"
	"io"
)

// ErrNotSent is wrapped by an HTTP error when the request never reached a server.
var ErrNotSent = errors.New("the request was not sent")

// ErrLocked is wrapped along with ErrNotSent when the request's key is in a locked vault.
var ErrLocked = errors.New("the vault is locked")

// HTTP sends requests for the core, which never holds a secret.
type HTTP interface {
	// Do sends the request once: no retry, no cookies and no redirect. A redirect is
	// returned as a response with a 3xx status. Cancelling ctx ends Do, and any read
	// of the body, promptly. Wherever the response repeats the secret, it is blanked.
	Do(ctx context.Context, request HTTPRequest) (HTTPResponse, error)
}

// HTTPRequest is a request without its secret.
type HTTPRequest struct {
	Method string            `json:"method"`
	URL    string            `json:"url"`
	Header map[string]string `json:"header,omitempty"`
	Secret *SecretHeader     `json:"secret,omitempty"`
	Body   []byte            `json:"-"`
	// Alone forbids any other request, such as one that looks for the cause of a failure.
	Alone bool `json:"alone,omitempty"`
}

// SecretHeader asks the host to add a connection's key. With no key saved, the
// request goes without the header. If the key was saved for another origin, Do
// fails with ErrNotSent and says so.
type SecretHeader struct {
	Connection string `json:"connection"`
	// Host asks instead for the token of the paired host at the request's origin.
	Host bool `json:"host,omitempty"`
	// Grant asks instead for the secret of the HTTP grant with this prefix. With none saved, Do fails with ErrNotSent.
	Grant string `json:"grant,omitempty"`
	Name  string `json:"name"`
	// Prefix goes before the key, as in "Bearer ".
	Prefix string `json:"prefix,omitempty"`
}

// HTTPResponse is a response whose body is still streaming.
type HTTPResponse struct {
	Status int
	// Header has lower-case names.
	Header map[string]string
	// Body fails with an error other than io.EOF if the stream breaks.
	Body io.ReadCloser
}
