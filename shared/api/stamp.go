package api

import "context"

// StampHeader is the HTTP header with which a paired engine numbers its calls, so that
// the host takes none twice, and none that the network has held back.
const StampHeader = "Bobbin-Call"

type stampKey struct{}

// WithStamp hands an engine the StampHeader that came with a call.
func WithStamp(ctx context.Context, stamp string) context.Context {
	return context.WithValue(ctx, stampKey{}, stamp)
}

// StampOf is what WithStamp was given, or empty.
func StampOf(ctx context.Context) string {
	stamp, _ := ctx.Value(stampKey{}).(string)
	return stamp
}
