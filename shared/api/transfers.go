package api

import (
	"cmp"
	"context"
	"io"
)

// ExportFormat is what threads.export writes.
type ExportFormat string

// The export formats.
const (
	FormatBundle   ExportFormat = "bundle"
	FormatMarkdown ExportFormat = "markdown"
)

// ExportParams are the params of threads.export.
type ExportParams struct {
	Thread string       `json:"thread"`
	Format ExportFormat `json:"format,omitempty" jsonschema:"bundle by default."`
}

// Download is a stream to fetch with transfers.read.
type Download struct {
	Transfer string `json:"transfer"`
	Name     string `json:"name" jsonschema:"A file name to save it under."`
}

// ImportParams are the params of threads.import.
type ImportParams struct {
	Transfer string `json:"transfer" jsonschema:"The upload that holds the bundle. The call ends it."`
}

// TransferRef names an upload or a download.
type TransferRef struct {
	Transfer string `json:"transfer"`
}

// TransferWrite are the params of transfers.write.
type TransferWrite struct {
	Transfer string `json:"transfer,omitempty" jsonschema:"Absent for the first range."`
	Offset   int64  `json:"offset,omitempty" jsonschema:"At most the size so far, so a range can be sent again."`
	Data     []byte `json:"data"`
}

// Upload is the result of transfers.write.
type Upload struct {
	Transfer string `json:"transfer"`
	Size     int64  `json:"size"`
}

// TransferRead are the params of transfers.read.
type TransferRead struct {
	Transfer string `json:"transfer"`
	Offset   int64  `json:"offset,omitempty"`
}

// TransferRange is the result of transfers.read.
type TransferRange struct {
	Data    []byte `json:"data"`
	Done    bool   `json:"done"`
	Warning string `json:"warning,omitempty" jsonschema:"With the last range: what a damaged thread's export lacks."`
}

// CopyDownload reads a download to its end, and returns its warning. Closing the transfer is left to the caller.
func CopyDownload(ctx context.Context, from Caller, transfer string, to io.Writer) (warning string, err error) {
	for read := (TransferRead{Transfer: transfer}); ctx.Err() == nil; {
		part, err := TransfersRead.Call(ctx, from, read)
		if err != nil {
			return "", err
		}
		if _, err := to.Write(part.Data); err != nil || part.Done {
			return part.Warning, err
		}
		read.Offset += int64(len(part.Data))
	}
	return "", Errorf(Unavailable, "The download was cut off: %w.", context.Cause(ctx))
}

// Uploader writes a stream as the ranges of an upload. Closing the transfer is left to the caller.
type Uploader struct {
	// Send is transfers.write.
	Send func(TransferWrite) (Upload, error)
	// RangeBytes is the size of a range: from 1 to MaxRangeBytes, which is the default.
	RangeBytes int
	// Upload is what has been sent.
	Upload

	unsent []byte
}

func (u *Uploader) Write(data []byte) (written int, err error) {
	size := cmp.Or(max(u.RangeBytes, 0), MaxRangeBytes)
	for written < len(data) && err == nil {
		part := data[written:min(len(data), written+size-len(u.unsent))]
		if u.unsent, written = append(u.unsent, part...), written+len(part); len(u.unsent) == size {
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
	sent, err := u.Send(TransferWrite{Transfer: u.Transfer, Offset: u.Size, Data: u.unsent})
	if err == nil {
		u.Upload, u.unsent = Upload{Transfer: sent.Transfer, Size: u.Size + int64(len(u.unsent))}, u.unsent[:0]
	}
	return err
}
