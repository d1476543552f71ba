package broker

import (
	"context"
	"errors"
	"io"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/provider"
)

// send is HTTP.Do for a model server. A silence longer than the connection
// allows, before the response or within it, ends it with a *provider.StallError.
func (b Broker) send(ctx context.Context, connection api.Connection, request port.HTTPRequest) (port.HTTPResponse, error) {
	watch := &watch{clock: b.Clock, stall: provider.StallOf(connection)}
	watch.ctx, watch.cancel = context.WithCancelCause(ctx)
	var response port.HTTPResponse
	err := watch.during(func() (err error) {
		response, err = b.HTTP.Do(watch.ctx, request)
		return err
	})
	if err != nil {
		watch.cancel(nil)
		return port.HTTPResponse{}, err
	}
	watch.body, response.Body = response.Body, watch
	return response, nil
}

// watch times only the waits for the server, not what the reader does between them.
type watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	clock  port.Clock
	stall  *provider.StallError
	body   io.ReadCloser
}

func (w *watch) during(wait func() error) error {
	stop := w.clock.AfterFunc(time.Duration(w.stall.Seconds)*time.Second, func() { w.cancel(w.stall) })
	err := wait()
	stop()
	if err != nil && errors.Is(context.Cause(w.ctx), w.stall) {
		return w.stall
	}
	return err
}

func (w *watch) Read(buffer []byte) (count int, err error) {
	err = w.during(func() error {
		count, err = w.body.Read(buffer)
		return err
	})
	return count, err
}

func (w *watch) Close() error {
	defer w.cancel(nil)
	return w.body.Close()
}
