package engine

import (
	"cmp"
	"context"
	"io"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func init() {
	handle(api.ThreadsImport, (*Engine).importThread)
	handle(api.ThreadsFork, (*Engine).forkThread)
}

func (e *Engine) importThread(ctx context.Context, params api.ImportParams) (imported api.Thread, err error) {
	lent := false
	err = e.transfers.withUpload(params.Transfer, func(file *io.SectionReader) error {
		lent = true
		opened, err := bundle.Open(ctx, file)
		if err != nil {
			return err
		}
		imported, err = e.restore(ctx, opened)
		if kind := api.KindOf(err); kind == api.Corrupt || kind == api.Limit || kind == api.Invalid {
			return api.Errorf(kind, "The bundle was refused, and nothing was kept: %s. Export the thread again.", strings.TrimSuffix(err.Error(), "."))
		}
		return err
	})
	if lent {
		e.transfers.close(params.Transfer)
	}
	return imported, err
}

func (e *Engine) restore(ctx context.Context, from *bundle.Bundle) (api.Thread, error) {
	head, err := from.Head()
	if err != nil {
		return api.Thread{}, err
	}
	info, now := head.Info, e.now()
	info.Sites, info.Folder, info.Departure, info.Guidance = nil, store.Link{}, store.Departure{}, store.Guidance{}
	info.HostRunner, info.Errand, info.Agent = nil, store.Errand{}, api.Agent{}
	// A limit of the thread's own could exceed the user's, and a bundle carries no authority.
	info.Created, info.SpendLimit, info.Prompt = min(max(info.Created, 0), now), 0, transcript.Clip(info.Prompt, api.MaxNameBytes)
	if err := tidyInfo(&info); err != nil {
		return api.Thread{}, err
	}
	origin := store.FromBundle
	if from.Damaged {
		origin = store.FromDamagedBundle
	}
	return e.build(info, func(built *store.Thread) error { return built.Restore(ctx, now, origin, from.Records) })
}

func (e *Engine) forkThread(ctx context.Context, params api.ForkParams) (api.Thread, error) {
	snapshot, err := store.TakeSnapshot(e.lender(ctx, params.Thread), false)
	if err != nil {
		return api.Thread{}, e.forkFailed(params.Thread, err)
	}
	info, now := snapshot.Head.Info, e.now()
	info.Title, info.Pinned, info.Created, info.SpendLimit = cmp.Or(plaintext.OneLine(params.Title), info.Title), false, now, 0
	if err := tidyInfo(&info); err != nil {
		return api.Thread{}, err
	}
	forked, err := e.build(info, func(built *store.Thread) error {
		return built.Restore(ctx, now, store.FromThread, func(emit func(store.Record) error) error {
			return snapshot.Fork(cmp.Or(params.Revision, snapshot.Head.Revision), emit)
		})
	})
	return forked, e.forkFailed(params.Thread, err)
}

func (e *Engine) forkFailed(id string, err error) error {
	if api.KindOf(e.noteDamage(id, err)) == api.Corrupt {
		return api.Errorf(api.Corrupt, "This thread cannot be forked, because %w. Export it and import the bundle, to go on with what still reads.", err)
	}
	return err
}
