package engine

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bobbin/shared/api"
)

func init() {
	handle(api.TransfersWrite, (*Engine).writeTransfer)
	handle(api.TransfersRead, (*Engine).readTransfer)
	handle(api.TransfersClose, (*Engine).closeTransfer)
}

const transferIdleTime = 10 * time.Minute

// transfers holds the uploads and downloads that move large content in ranges. None outlives the engine.
type transfers struct {
	engine *Engine

	mu   sync.Mutex
	open map[string]*transfer
}

// transfer is an upload, with file, or a download, with stream.
type transfer struct {
	id     string
	stream *io.PipeReader
	// finished means that a download has given its last range, or has failed.
	finished atomic.Bool

	mu        sync.Mutex
	closed    bool
	stopTimer func()
	file      File
	size      int64
	// last is the download's latest range, which starts at lastOffset.
	last       api.TransferRange
	lastOffset int64
	// warning is set before the stream ends.
	warning string
}

func newTransfers(e *Engine) *transfers {
	return &transfers{engine: e, open: map[string]*transfer{}}
}

func (ts *transfers) add(t *transfer) (err error) {
	if t.id, err = ts.engine.newID(); err != nil {
		return err
	}
	ts.close(ts.spare())
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.engine.ctx.Err() != nil {
		return errClosed
	}
	if len(ts.open) >= api.MaxTransfers {
		return api.Errorf(api.Limit, "%d transfers are open. Close some with transfers.close.", api.MaxTransfers)
	}
	ts.open[t.id] = t
	ts.keep(t)
	return nil
}

// spare names a finished download, if its place is needed.
func (ts *transfers) spare() string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if len(ts.open) >= api.MaxTransfers {
		for _, id := range slices.Sorted(maps.Keys(ts.open)) {
			if ts.open[id].finished.Load() {
				return id
			}
		}
	}
	return ""
}

func (ts *transfers) keep(t *transfer) {
	t.stopTimer = ts.engine.ports.Clock.AfterFunc(transferIdleTime, func() { ts.close(t.id) })
}

func (ts *transfers) with(id string, work func(*transfer) error) error {
	ts.mu.Lock()
	t := ts.open[id]
	ts.mu.Unlock()
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
	}
	if t == nil || t.closed {
		return api.Errorf(api.NotFound, "There is no transfer %.80q: it has ended, or the engine has restarted. Start it again.", id)
	}
	t.stopTimer()
	defer ts.keep(t)
	return work(t)
}

func (ts *transfers) close(id string) {
	ts.mu.Lock()
	t := ts.open[id]
	delete(ts.open, id)
	ts.mu.Unlock()
	if t == nil {
		return
	}
	if t.stream != nil {
		_ = t.stream.Close()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	t.stopTimer()
	if t.file != nil {
		_ = t.file.Close() // What stays is swept after the next start.
	}
}

func (ts *transfers) closeAll() {
	ts.mu.Lock()
	ids := slices.Collect(maps.Keys(ts.open))
	ts.mu.Unlock()
	for _, id := range ids {
		ts.close(id)
	}
}

func (e *Engine) closeTransfer(_ context.Context, ref api.TransferRef) (api.Empty, error) {
	e.transfers.close(ref.Transfer)
	return api.Empty{}, nil
}
