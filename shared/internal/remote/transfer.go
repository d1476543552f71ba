package remote

import (
	"context"
	"io"

	"bobbin/shared/api"
)

// rangeBytes is below the API's limit, to keep wasm memory small.
const rangeBytes = 1 << 20

// Uploader writes a stream as the ranges of an upload.
type Uploader struct {
	// Send is transfers.write.
	Send func(api.TransferWrite) (api.Upload, error)
	api.Upload

	unsent []byte
}

func (u *Uploader) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		part := data[written:min(len(data), written+rangeBytes-len(u.unsent))]
		if u.unsent, written = append(u.unsent, part...), written+len(part); len(u.unsent) == rangeBytes {
			err = u.Flush()
		}
	}
	return written, err
}

// Flush sends the rest. Only then is the upload whole.
func (u *Uploader) Flush() error {
	if u.unsent == nil {
		u.unsent = []byte{}
	}
	sent, err := u.Send(api.TransferWrite{Transfer: u.Transfer, Offset: u.Size, Data: u.unsent})
	if err == nil {
		u.Upload, u.unsent = api.Upload{Transfer: sent.Transfer, Size: u.Size + int64(len(u.unsent))}, u.unsent[:0]
	}
	return err
}

// Download copies one of a host's downloads, and ends it.
func Download(ctx context.Context, host api.Caller, transfer string, to io.Writer) (warning string, err error) {
	warning, err = api.CopyDownload(ctx, host, transfer, to)
	Close(ctx, host, transfer, err)
	return warning, err
}

// Close ends a transfer on a host, unless cause shows that the host is away. One that is left ends by itself.
func Close(ctx context.Context, host api.Caller, transfer string, cause error) {
	if transfer != "" && (!IsOutage(cause) || ctx.Err() != nil) {
		_, _ = api.TransfersClose.Call(context.WithoutCancel(ctx), host, api.TransferRef{Transfer: transfer})
	}
}
