package engine

import (
	"context"
	"errors"
	"io"

	"bobbin/shared/api"
)

// download starts a stream that produce writes as it is read, so it needs neither
// memory nor room on the disk. produce must not hold a thread's lock while it writes.
func (ts *transfers) download(produce func(io.Writer) (warning string, err error)) (id string, err error) {
	reader, writer := io.Pipe()
	t := &transfer{stream: reader}
	if err := ts.add(t); err != nil {
		return "", err
	}
	ts.engine.busy.Go(func() {
		writer.CloseWithError(survive(func() (err error) {
			t.warning, err = produce(writer)
			return err
		}))
	})
	return t.id, nil
}

func (e *Engine) readTransfer(_ context.Context, params api.TransferRead) (part api.TransferRange, err error) {
	err = e.transfers.with(params.Transfer, func(t *transfer) error {
		part, err = t.read(params.Offset)
		return err
	})
	return part, err
}

// downloadRangeBytes is below the API's limit, to keep wasm memory small.
const downloadRangeBytes = 1 << 20

func (t *transfer) read(offset int64) (api.TransferRange, error) {
	switch next := t.lastOffset + int64(len(t.last.Data)); {
	case t.stream == nil:
		return api.TransferRange{}, api.Errorf(api.Invalid, "That transfer is an upload, so it cannot be read.")
	case offset == t.lastOffset && t.last.Data != nil:
		return t.last, nil
	case offset != next:
		return api.TransferRange{}, api.Errorf(api.Invalid, "A download is read in order: the next offset is %d, not %d.", next, offset)
	}
	part := api.TransferRange{Data: make([]byte, 0, downloadRangeBytes)}
	for len(part.Data) < cap(part.Data) && !part.Done {
		n, err := t.stream.Read(part.Data[len(part.Data):cap(part.Data)])
		part.Data = part.Data[:len(part.Data)+n]
		t.finished.Store(err != nil)
		if part.Done = errors.Is(err, io.EOF); part.Done {
			part.Warning = t.warning
		} else if err != nil {
			return api.TransferRange{}, err
		}
	}
	t.last, t.lastOffset = part, offset
	return part, nil
}
