// Package transfer moves large content between streams and the API's ranges.
package transfer

import (
	"context"
	"io"

	"bobbin/shared/api"
)

// Download copies a download to its end, and returns its warning.
func Download(ctx context.Context, engine api.Caller, transfer string, to io.Writer) (warning string, err error) {
	defer Close(ctx, engine, transfer)
	return api.CopyDownload(ctx, engine, transfer, to)
}

// Upload sends a stream, passes its transfer to use, and ends it. A stream that breaks off is never used.
func Upload(ctx context.Context, engine api.Caller, from io.Reader, use func(transfer string) error) error {
	upload := api.Uploader{Send: func(part api.TransferWrite) (api.Upload, error) {
		if ctx.Err() != nil {
			return api.Upload{}, context.Cause(ctx)
		}
		return api.TransfersWrite.Call(ctx, engine, part)
	}}
	defer func() { Close(ctx, engine, upload.Transfer) }()
	if _, err := io.Copy(&upload, from); err != nil {
		return err
	}
	if err := upload.Flush(); err != nil {
		return err
	}
	return use(upload.Transfer)
}

// Close ends a transfer, if it has not ended, even once ctx has.
func Close(ctx context.Context, engine api.Caller, transfer string) {
	_, _ = api.TransfersClose.Call(context.WithoutCancel(ctx), engine, api.TransferRef{Transfer: transfer})
}

// File copies a file, given its first range, which may be empty. It fails if the file changes meanwhile.
func File(ctx context.Context, engine api.Caller, params api.ReadParams, first api.FileRange, to io.Writer) (err error) {
	for part := first; err == nil; part, err = api.FilesRead.Call(ctx, engine, params) {
		if part.Digest != first.Digest {
			return api.Errorf(api.Conflict, "%q changed while it was read. Try again.", params.Path)
		}
		params.Offset += int64(len(part.Data))
		if _, err := to.Write(part.Data); err != nil || params.Offset >= first.Size {
			return err
		}
	}
	return err
}
