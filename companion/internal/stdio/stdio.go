// Package stdio carries API v1 over a pair of streams, one JSON object a line.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"bobbin/shared/api"
)

const (
	maxSlowCalls = 16
	// patience is how long a reader that has stalled can hold up a shutdown.
	patience = 5 * time.Second
)

// Engine is what Serve calls, and closes at the end.
type Engine interface {
	api.Caller
	io.Closer
}

// Serve opens an engine and answers the requests from in, until that ends or ctx
// does. It then answers what it has read, closes the engine and flushes out.
func Serve(ctx context.Context, in io.Reader, out io.Writer, open func(listener func(api.Event)) (Engine, error)) error {
	box := newOutbox()
	engine, err := open(func(event api.Event) { box.addEvent(event.Notification()) })
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		if box.writeTo(out) != nil {
			cancel()
		}
	}()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(patience, func() { box.fail(errors.New("nothing reads it")) })
	})()

	err = errors.Join(answerAll(ctx, interruptible(ctx, in), engine, box), engine.Close())
	if unwritten := box.close(); unwritten != nil {
		return errors.Join(err, fmt.Errorf("write the output: %w", unwritten))
	}
	return err
}

func answerAll(ctx context.Context, in io.Reader, engine api.Caller, box *outbox) error {
	answer := func(ctx context.Context, request api.Request) {
		if response := request.Answer(ctx, engine); response != nil {
			box.addResponse(response)
		}
	}
	var slowCalls sync.WaitGroup
	defer slowCalls.Wait()
	slots := make(chan struct{}, maxSlowCalls)
	lines := lineReader{in: bufio.NewReaderSize(in, 64<<10)}
	for {
		data, err := lines.next()
		switch {
		case errors.Is(err, errTooLong):
			box.addResponse(api.OversizeResponse())
			continue
		case errors.Is(err, io.EOF) || errors.Is(err, errInterrupted):
			return nil
		case err != nil:
			return fmt.Errorf("read the input: %w", err)
		case len(bytes.Trim(data, " \t\r\uFEFF")) == 0:
			continue
		}
		request, refusal := api.ParseRequest(data)
		switch spec, _ := api.Lookup(request.Method); {
		case refusal != nil:
			box.addResponse(refusal)
		case spec.Slow:
			// Only slow calls are cancelled by a shutdown: they may be waiting for a server.
			slots <- struct{}{}
			slowCalls.Go(func() {
				answer(ctx, request)
				<-slots
			})
		default:
			answer(context.WithoutCancel(ctx), request)
		}
	}
}

var errInterrupted = errors.New("interrupted")

// interruptible is in, until ctx ends. A read of standard input cannot be cancelled itself.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { writer.CloseWithError(errInterrupted) })
	return reader
}
