package engine

import (
	"context"
	"errors"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
)

func checkRange(data []byte) error {
	if len(data) > api.MaxRangeBytes {
		return api.Errorf(api.Limit, "The data has %d bytes; one call takes %d MiB. Send it in ranges with transfers.write.", len(data), api.MaxRangeBytes>>20)
	}
	return nil
}

func (e *Engine) writeTransfer(_ context.Context, params api.TransferWrite) (api.Upload, error) {
	if err := checkRange(params.Data); err != nil {
		return api.Upload{}, err
	}
	upload := api.Upload{Transfer: params.Transfer}
	if upload.Transfer == "" {
		fresh := &transfer{}
		if err := e.transfers.add(fresh); err != nil {
			return api.Upload{}, err
		}
		upload.Transfer = fresh.id
	}
	err := e.transfers.with(upload.Transfer, func(t *transfer) error {
		err := t.write(&e.scratch, params)
		upload.Size = t.size
		return err
	})
	if err != nil && params.Transfer == "" {
		e.transfers.close(upload.Transfer)
	}
	return upload, err
}

func (t *transfer) write(files *scratch, params api.TransferWrite) error {
	end := params.Offset + int64(len(params.Data))
	switch {
	case t.stream != nil:
		return api.Errorf(api.Invalid, "That transfer is a download, so it cannot be written to.")
	case params.Offset < 0 || params.Offset > t.size:
		return api.Errorf(api.Invalid, "The offset %d leaves a gap: the upload has %d bytes so far.", params.Offset, t.size)
	case end > api.MaxUploadBytes:
		return api.Errorf(api.Limit, "The upload is larger than %d GiB.", api.MaxUploadBytes>>30)
	}
	if t.file == nil {
		file, err := files.open(t.id)
		if err != nil {
			return sqlitedb.DiskError(err)
		}
		t.file = file
	}
	if _, err := t.file.WriteAt(params.Data, params.Offset); err != nil {
		return sqlitedb.DiskError(err)
	}
	t.size = max(t.size, end)
	return nil
}

// withUpload lends an upload's content to work.
func (ts *transfers) withUpload(id string, work func(*io.SectionReader) error) error {
	return ts.with(id, func(t *transfer) error {
		if t.file == nil {
			return api.Errorf(api.Invalid, "That transfer is a download. Upload the content with transfers.write.")
		}
		return work(io.NewSectionReader(diskReader{t.file}, 0, t.size))
	})
}

// diskReader gives a file's read errors their API kind.
type diskReader struct{ file File }

func (r diskReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, sqlitedb.DiskError(err)
}
