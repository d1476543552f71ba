package engine

import (
	"cmp"
	"context"
	"io"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/store"
)

func init() {
	handle(api.ThreadsExport, (*Engine).exportThread)
}

func (e *Engine) exportThread(_ context.Context, params api.ExportParams) (api.Download, error) {
	write, extension := writeBundle, ".bobbin"
	switch params.Format {
	case "", api.FormatBundle:
	case api.FormatMarkdown:
		write, extension = writeMarkdown, ".md"
	default:
		return api.Download{}, api.Errorf(api.Invalid, "The format %.40q is not known; use bundle or markdown.", params.Format)
	}
	// The download outlives this call.
	snapshot, err := store.TakeSnapshot(e.lender(e.ctx, params.Thread), true)
	if err != nil {
		return api.Download{}, err
	}
	snapshot.Head.Info.Guidance = store.Guidance{}
	if snapshot.Head.Revision == 0 {
		snapshot.Head.Info = e.rememberedInfo(params.Thread)
	}
	id, err := e.transfers.download(func(to io.Writer) (string, error) {
		err := write(snapshot, to)
		_ = e.noteDamage(params.Thread, snapshot.Damage)
		return warning(snapshot), err
	})
	return api.Download{Transfer: id, Name: bundle.FileName(snapshot.Head.Info.Title) + extension}, err
}

// rememberedInfo is what the list of threads still knows of one whose own record is lost.
func (e *Engine) rememberedInfo(id string) store.Info {
	listed := e.catalog.known()[id]
	return store.Info{
		Title: cmp.Or(listed.Title, "Recovered thread"), Created: cmp.Or(listed.Created, e.now()),
		Connection: cmp.Or(listed.Connection, "unknown"), Model: cmp.Or(listed.Model, "unknown"),
	}
}

func warning(snapshot *store.Snapshot) string {
	if snapshot.Damage == nil {
		return ""
	}
	return "The thread is damaged, so this export holds only what still reads. It lacks " + strings.Join(snapshot.Lost, "; ") + "."
}

func writeBundle(snapshot *store.Snapshot, to io.Writer) error {
	out, err := bundle.NewWriter(to)
	if err != nil {
		return err
	}
	if err := snapshot.Records(out.Add); err != nil {
		return err
	}
	return out.Close(snapshot.Damage != nil)
}

func writeMarkdown(snapshot *store.Snapshot, to io.Writer) error {
	out := bundle.NewMarkdown(to, snapshot.Head.Info.Title)
	if err := snapshot.Transcript(out.Add); err != nil {
		return err
	}
	return out.Close(warning(snapshot))
}
