package engine

import (
	"context"
	"encoding/json"
	"io"
	"reflect"

	"bobbin/shared/api"
	"bobbin/shared/internal/remote"
)

// onceOn is a host that takes each call at most once, and never after a later one.
type onceOn struct{ host *link }

func (o onceOn) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return o.host.send(ctx, true, method, params)
}

// addressed is what decides where a call is answered.
type addressed struct {
	Thread, Transfer string
	Sealed           bool
}

// route gives the handler of a call: its own, or forward for a thread that lives on the paired host.
func (e *Engine) route(method string, params json.RawMessage, own handler) handler {
	l := e.link.Load()
	if l == nil || e.remote.isEmpty() {
		return own
	}
	spec, _ := api.Lookup(method)
	if _, onThread := spec.Params.FieldByName("Thread"); !onThread || spec.Scope != api.ScopeBrowser || spec.Unforwarded {
		return own
	}
	var to addressed
	if json.Unmarshal(params, &to) != nil || to.Sealed || !e.remote.has(to.Thread) {
		return own
	}
	return func(ctx context.Context, e *Engine, params json.RawMessage) (any, error) {
		return e.forward(ctx, l, spec, to, params)
	}
}

// forward has the host answer a call. Transfers are this engine's, so their content is passed on.
func (e *Engine) forward(ctx context.Context, l *link, spec api.Spec, to addressed, params json.RawMessage) (_ any, err error) {
	if to.Transfer != "" {
		var copied string
		defer func() {
			if err == nil {
				e.transfers.close(to.Transfer)
			} else {
				remote.Close(ctx, l, copied, err)
			}
		}()
		if copied, params, err = e.passUpload(ctx, l, to.Transfer, params); err != nil {
			return nil, err
		}
	}
	encoded, err := e.sendOn(ctx, l, spec.Name, params)
	if api.KindOf(err) == api.NotFound && spec.Name == api.ThreadsUpdate.Name {
		return nil, api.Errorf(api.NotFound, "This thread is on the host, which has connections and prompts of its own. %w", err)
	} else if err != nil {
		return nil, err
	}
	switch spec.Name {
	case api.ThreadsDelete.Name:
		e.noteDeleted(l, to.Thread)
	case api.ThreadsFork.Name:
		return amend(encoded, func(forked *api.Thread) error {
			e.adopt(l, forked.ThreadSummary)
			forked.Place = api.PlaceHost
			return nil
		})
	}
	return e.asOwn(l, spec, to.Thread, encoded)
}

func (e *Engine) passUpload(ctx context.Context, l *link, transfer string, params json.RawMessage) (string, json.RawMessage, error) {
	copied := uploaderTo(ctx, l)
	err := e.transfers.withUpload(transfer, func(content *io.SectionReader) error {
		if _, err := io.Copy(copied, content); err != nil {
			return err
		}
		return copied.Flush()
	})
	if err != nil {
		return copied.Transfer, nil, err
	}
	fields, err := amend(params, func(fields *map[string]json.RawMessage) (err error) {
		(*fields)["transfer"], err = json.Marshal(copied.Transfer)
		return err
	})
	if err == nil {
		params, err = json.Marshal(fields)
	}
	return copied.Transfer, params, err
}

func uploaderTo(ctx context.Context, l *link) *api.Uploader {
	return &api.Uploader{RangeBytes: remote.RangeBytes, Send: func(part api.TransferWrite) (api.Upload, error) { return api.TransfersWrite.Call(ctx, l, part) }}
}

// asOwn makes a host's result one of this engine's.
func (e *Engine) asOwn(l *link, spec api.Spec, id string, encoded json.RawMessage) (any, error) {
	switch spec.Result {
	case reflect.TypeFor[api.Thread]():
		return amend(encoded, func(thread *api.Thread) error {
			thread.Place = api.PlaceHost
			e.remote.noteShown(id, thread.Question)
			return nil
		})
	case reflect.TypeFor[api.TakenBack]():
		return amend(encoded, func(taken *api.TakenBack) error {
			taken.Thread.Place = api.PlaceHost
			e.remote.noteShown(id, taken.Thread.Question)
			return nil
		})
	case reflect.TypeFor[api.Download]():
		return amend(encoded, func(download *api.Download) (err error) {
			theirs := download.Transfer
			download.Transfer, err = e.transfers.download(func(to io.Writer) (string, error) { return remote.Download(l.ctx, l, theirs, to) })
			return err
		})
	}
	return encoded, nil
}

func amend[T any](encoded json.RawMessage, change func(*T) error) (any, error) {
	var value T
	if err := json.Unmarshal(encoded, &value); err != nil {
		return nil, api.Errorf(api.Internal, "The host's answer is malformed: %w.", err)
	}
	err := change(&value)
	return value, err
}

// hear takes in one of the host's events. Only those of a thread that lives there are passed on:
// its settings, connections and vault are not this engine's.
func (e *Engine) hear(l *link, event api.Event) {
	switch {
	case event.Type == api.EventDeleted:
		e.noteDeleted(l, event.Thread)
	case event.Type == api.EventAgent && len(event.Source) <= api.MaxNameBytes:
		e.hearAgent(l, event.Source)
	case event.Type == api.EventPage:
		e.hearPageCall(l, api.PageCallRef{Thread: event.Thread, Attempt: event.Source})
	case event.Type == api.EventThread && event.State != nil && event.State.ID == event.Thread:
		if !e.remote.has(event.Thread) && !e.exists(event.Thread) {
			e.adopt(l, event.State.ThreadSummary)
		}
		if event.State.Status == api.StatusMoved {
			e.moves.tendSoon() // Another browser may have taken it.
			return
		}
		e.remote.show(l, *event.State)
	case event.Type == api.EventStatus && event.Status != api.StatusMoved, event.Type == api.EventMessage, event.Type == api.EventDelta,
		event.Type == api.EventRewound, event.Type == api.EventFiles, event.Type == api.EventJobs, event.Type == api.EventOutput:
		e.remote.relay(api.Event{
			Thread: event.Thread, Type: event.Type, Status: event.Status, Message: event.Message, Delta: event.Delta, Source: event.Source,
		})
	}
}
