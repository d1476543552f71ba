package enginetest

import (
	"testing"

	"bobbin/shared/engine"
)

// HTTPFixture is what the HTTP suite needs: an adapter, and a server that records
// every request and answers these paths, whatever the method and query.
//
//	/echo      200, with the request as an HTTPSeen in JSON
//	/seen      200, with a JSON list of the HTTPSeen so far that had this request's query, less those to /seen
//	/busy      429, with "Retry-After: 7", "Set-Cookie: session=1" and the body "slow down"
//	/redirect  307 to /echo with the same query
//	/drop      closes the connection after reading the request, with no response
//	/hang      sends nothing until the client leaves
//	/stream    200, as text/event-stream: sends "first", then nothing until the client leaves
//	/break     200: sends "first", then closes the connection without ending the body
//	/leak      401, with the request's Authorization in the header X-Leak, and in the body as
//	           "<" + it + "|" + it + ">" + its first 10 bytes, a few bytes at a time
type HTTPFixture struct {
	// Server is that server's origin, such as "http://127.0.0.1:4000".
	Server string
	// Closed is an origin that refuses connections.
	Closed string
	// Open returns an adapter that holds one key, saved for a connection and an origin.
	Open func(t *testing.T, connection, origin, key string) engine.HTTP
}

// HTTPSeen is a request as the server of an HTTPFixture got it.
type HTTPSeen struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	// Header has lower-case names.
	Header map[string]string `json:"header"`
	Body   []byte            `json:"body"`
}
