package provider

import (
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/strictjson"
)

// Body is the JSON object of head's fields, the list, and tail's fields.
// With all that varies in tail, each request of a thread starts with the one before.
func (r Request) Body(head func(Request) (any, error), name string, list [][]byte, tail any) ([]byte, error) {
	opening, err := r.cached(headKey, func() ([]byte, error) {
		fields, err := head(r)
		if err != nil {
			return nil, err
		}
		return strictjson.Marshal(fields)
	})
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	closing, err := strictjson.Marshal(tail)
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	size := len(opening) + len(name) + len(closing) + len(`,"":[]`)
	for _, item := range list {
		size += len(item) + 1
	}
	if size > api.MaxStepBytes {
		return nil, api.Errorf(api.Limit, "The request to the model is larger than %d MiB. Rewind the thread, or start a new one.", api.MaxStepBytes>>20)
	}
	body := append(make([]byte, 0, size), opening[:len(opening)-1]...)
	if string(opening) != "{}" {
		body = append(body, ',')
	}
	body = append(body, `"`+name+`":[`...)
	for at, item := range list {
		if at > 0 {
			body = append(body, ',')
		}
		body = append(body, item...)
	}
	if body = append(body, ']'); string(closing) != "{}" {
		body = append(body, ',')
	}
	return append(body, closing[1:]...), nil
}

// The keys of Request.Cache that are no message's id.
const (
	headKey = -1 - iota
	systemKey
)

func (r Request) cached(key int64, encode func() ([]byte, error)) ([]byte, error) {
	if data, found := r.Cache[key]; found {
		return data, nil
	}
	data, err := encode()
	if err == nil && r.Cache != nil {
		r.Cache[key] = data
	}
	return data, err
}

// AfterSystem puts the system prompt, if there is one, before the messages, for the formats in which it is one of them.
func (r Request) AfterSystem(messages [][]byte) ([][]byte, error) {
	if r.Setup.System == "" {
		return messages, nil
	}
	system, err := r.cached(systemKey, func() ([]byte, error) {
		return strictjson.Marshal(struct {
			Role    string `json:"role"`
			Content string `json:"content"`
		}{"system", r.Setup.System})
	})
	return slices.Insert(messages, 0, system), err
}

// KeyedRequest is a GET, or with a body a POST, to which the host adds the connection's key as the header name.
func KeyedRequest(connection api.Connection, name, url string, body []byte) port.HTTPRequest {
	request := port.HTTPRequest{Method: "GET", URL: url, Header: map[string]string{}, Secret: &port.SecretHeader{Connection: connection.ID, Name: name}}
	if body != nil {
		request.Method, request.Body = "POST", body
		request.Header["Content-Type"] = "application/json"
	}
	return request
}

// BearerRequest is a KeyedRequest with the key as a bearer token.
func BearerRequest(connection api.Connection, url string, body []byte) port.HTTPRequest {
	request := KeyedRequest(connection, "Authorization", url, body)
	request.Secret.Prefix = "Bearer "
	return request
}
