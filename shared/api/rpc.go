package api

import (
	"bytes"
	"context"
	"encoding/json"
)

// Request is a JSON-RPC 2.0 request, as the BroadcastChannel and stdio carry it.
type Request struct {
	// ID is nil in a notification, which gets no response.
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// The error codes of JSON-RPC 2.0. Programs should act on the kind instead.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoSuchMethod   = -32601
	codeInvalidParams  = -32602
	codeServer         = -32000
)

// ParseRequest decodes one request. If it is malformed, refusal is the response to send.
func ParseRequest(data []byte) (request Request, refusal []byte) {
	if len(data) > MaxLineBytes {
		return Request{}, OversizeResponse()
	}
	// A struct with only raw fields cannot fail on a type, so the id survives any other fault.
	var raw struct{ JSONRPC, ID, Method, Params json.RawMessage }
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err := json.Unmarshal(data, &raw); err != nil {
		if json.Valid(data) {
			return Request{}, failure(nil, codeInvalidRequest, Errorf(Invalid, "A request must be one JSON object; batches are not supported."))
		}
		return Request{}, failure(nil, codeParse, Errorf(Invalid, "The request is not valid JSON: %w.", err))
	}
	request = Request{ID: raw.ID, Params: raw.Params}
	switch {
	case len(raw.ID) > MaxNameBytes || bytes.IndexAny(raw.ID, "{[tf") == 0:
		return Request{}, failure(nil, codeInvalidRequest, Errorf(Invalid, `The request's "id" must be a short string or a number.`))
	case string(raw.JSONRPC) != `"2.0"`:
		return Request{}, failure(raw.ID, codeInvalidRequest, Errorf(Invalid, `The request must have "jsonrpc": "2.0".`))
	case !bytes.HasPrefix(raw.Method, []byte(`"`)) || json.Unmarshal(raw.Method, &request.Method) != nil:
		return Request{}, failure(raw.ID, codeInvalidRequest, Errorf(Invalid, `The request needs a "method", as a string.`))
	}
	return request, nil
}

// Answer runs the request on caller and returns the response, or nil for a notification.
func (r Request) Answer(ctx context.Context, caller Caller) []byte {
	result, err := caller.Call(ctx, r.Method, r.Params)
	if r.ID == nil {
		return nil
	}
	if err == nil {
		return bytes.Join([][]byte{[]byte(`{"jsonrpc":"2.0","id":`), r.ID, []byte(`,"result":`), result, []byte("}")}, nil)
	}
	code := codeServer
	if _, known := Lookup(r.Method); !known {
		code = codeNoSuchMethod
	} else if KindOf(err) == Invalid {
		code = codeInvalidParams
	}
	return failure(r.ID, code, AsError(err))
}

// OversizeResponse refuses a request that is longer than MaxLineBytes.
func OversizeResponse() []byte {
	return failure(nil, codeInvalidRequest, Errorf(Limit, "The request is longer than %d MiB. Send large content in ranges, with transfers.write.", MaxLineBytes>>20))
}

// Notification is the event as a JSON-RPC notification.
func (e Event) Notification() []byte {
	return mustMarshal(struct {
		Version string `json:"jsonrpc"`
		Method  string `json:"method"`
		Params  *Event `json:"params"`
	}{"2.0", "event", &e})
}

func failure(id json.RawMessage, code int, err *Error) []byte {
	return mustMarshal(map[string]any{
		"jsonrpc": "2.0",
		"id":      id,
		"error":   map[string]any{"code": code, "message": err.Message, "data": map[string]any{"kind": err.Kind}},
	})
}

func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
