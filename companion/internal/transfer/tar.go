package transfer

import (
	"archive/tar"
	"context"
	"io"
	"time"

	"bobbin/shared/api"
)

// List gives every entry of a workspace.
func List(ctx context.Context, engine api.Caller, thread string) (files []api.FileInfo, err error) {
	for params := (api.FilesParams{Thread: thread, Limit: 10_000}); ; {
		page, err := api.FilesList.Call(ctx, engine, params)
		if files = append(files, page.Files...); err != nil || !page.More {
			return files, err
		}
		params.After = files[len(files)-1].Path
	}
}

// Tar writes entries that List gave. It fails if one has changed since.
func Tar(ctx context.Context, engine api.Caller, thread string, files []api.FileInfo, to io.Writer) error {
	archive, now := tar.NewWriter(to), time.Now()
	for _, file := range files {
		header := &tar.Header{Name: file.Path, Mode: 0o755, ModTime: now}
		switch {
		case file.Kind == api.FileFolder:
			header.Typeflag, header.Name = tar.TypeDir, file.Path+"/"
		case file.Kind == api.FileLink:
			header.Typeflag, header.Linkname = tar.TypeSymlink, file.Target
		case !file.Executable:
			header.Mode = 0o644
			fallthrough
		default:
			header.Size = file.Size
		}
		err := archive.WriteHeader(header)
		if err == nil && header.Size > 0 {
			err = File(ctx, engine, api.ReadParams{Thread: thread, Path: file.Path}, api.FileRange{Size: file.Size, Digest: file.Digest}, archive)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
