package engine

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"io"
	"path"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesZip, (*Engine).zipFiles)
}

func (e *Engine) zipFiles(_ context.Context, params api.ZipParams) (api.Download, error) {
	folder, err := workspace.CleanFolder(params.Folder)
	if err != nil {
		return api.Download{}, err
	}
	// The download outlives this call.
	z := &zipper{lend: e.lender(e.ctx, params.Thread), time: e.ports.Clock.Now()}
	name := path.Base(folder)
	err = e.withThread(params.Thread, func(t *thread) error {
		tree, err := t.store.Files()
		if err != nil {
			return err
		}
		if folder == "" {
			name = t.shown.Title
		}
		return z.list(tree, folder)
	})
	if err != nil {
		return api.Download{}, err
	}
	id, err := e.transfers.download(func(to io.Writer) (string, error) { return "", z.write(to) })
	return api.Download{Transfer: id, Name: bundle.FileName(name) + ".zip"}, err
}

// zipper writes the files as they were when it began. It holds the thread for one piece of a file at a time.
type zipper struct {
	lend    store.Lender
	time    time.Time
	entries []workspace.File
	// above is the start of each path that the archive leaves out.
	above string
	piece bytes.Buffer
	pacer pace.Pacer
}

const zipPieceBytes = 1 << 20

func (z *zipper) list(tree workspace.Tree, folder string) error {
	z.above, _ = path.Split(folder)
	for entry, err := range tree.Under(folder) {
		if err != nil {
			return err
		}
		z.entries = append(z.entries, entry)
	}
	if len(z.entries) == 0 {
		return api.Errorf(api.NotFound, "There are no files in %q to put into a zip.", folder+"/")
	}
	return nil
}

func (z *zipper) write(to io.Writer) error {
	archive := zip.NewWriter(to)
	// The fastest level also passes quickly over what does not compress.
	deflater, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return err
	}
	archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		deflater.Reset(out)
		return deflater, nil
	})
	for _, entry := range z.entries {
		header := &zip.FileHeader{Name: strings.TrimPrefix(entry.Path, z.above), Method: zip.Deflate, Modified: z.time}
		if header.SetMode(entry.Mode); entry.Mode.IsDir() {
			header.Name += "/"
		}
		out, err := archive.CreateHeader(header)
		if err == nil {
			err = z.copy(out, entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (z *zipper) copy(out io.Writer, entry workspace.File) error {
	for offset := int64(0); offset < entry.Size; offset += zipPieceBytes {
		err := z.lend(func(thread *store.Thread) error {
			tree, err := thread.Files()
			if err == nil {
				_, err = z.piece.ReadFrom(io.NewSectionReader(tree.Reader(entry), offset, min(zipPieceBytes, entry.Size-offset)))
			}
			return err
		})
		if err == nil {
			_, err = z.piece.WriteTo(out)
		}
		if err != nil {
			return err
		}
		z.pacer.Step()
	}
	return nil
}
