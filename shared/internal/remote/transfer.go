package remote

import (
	"context"
	"io"

	"bobbin/shared/api"
)

// RangeBytes is for an upload to or from a host. It is below the API's limit, to keep wasm memory small.
const RangeBytes = 1 << 20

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
