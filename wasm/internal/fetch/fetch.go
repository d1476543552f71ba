//go:build js && wasm

// Package fetch is the HTTP port over the browser's fetch. Its other half is
// wasm/embed/http.ts, which adds the key.
package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/wasm/internal/jsbridge"
)

var meanings = map[string]error{
	"NotSentError": engine.ErrNotSent,
	"LockedError":  errors.Join(engine.ErrNotSent, engine.ErrLocked),
}

type client struct{ send js.Value }

// New wraps the host's function that sends a request.
func New(send js.Value) engine.HTTP { return client{send} }

func (c client) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	head, err := json.Marshal(request)
	if err != nil {
		return engine.HTTPResponse{}, fmt.Errorf("%w: %w", engine.ErrNotSent, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	signal, _ := jsbridge.Signal(ctx)
	response, err := jsbridge.Await(ctx, c.send.Invoke(string(head), jsbridge.FromBytes(request.Body), signal))
	if err != nil {
		cancel()
		if thrown, ok := errors.AsType[*jsbridge.Error](err); ok {
			thrown.Meaning = meanings[thrown.Name]
		}
		return engine.HTTPResponse{}, err
	}
	var header map[string]string
	if err := json.Unmarshal([]byte(response.Get("header").String()), &header); err != nil {
		cancel()
		return engine.HTTPResponse{}, fmt.Errorf("read the response's headers: %w", err)
	}
	stream := &body{ctx: ctx, cancel: cancel, reader: response.Get("body")}
	return engine.HTTPResponse{Status: response.Get("status").Int(), Header: header, Body: stream}, nil
}

type body struct {
	ctx    context.Context
	cancel context.CancelFunc
	reader js.Value
	// chunk stays in JavaScript's memory, and its last unread bytes have not been copied yet.
	chunk  js.Value
	unread int
}

func (b *body) Read(buffer []byte) (int, error) {
	for b.unread == 0 {
		next, err := jsbridge.Await(b.ctx, b.reader.Call("read"))
		if err != nil {
			return 0, err
		}
		if next.Get("done").Bool() {
			return 0, io.EOF
		}
		b.chunk = next.Get("value")
		b.unread = b.chunk.Length()
	}
	n := js.CopyBytesToGo(buffer, b.chunk.Call("subarray", -b.unread))
	b.unread -= n
	return n, nil
}

func (b *body) Close() error {
	b.cancel()
	return nil
}
