package hostrunner

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// lease is a port.Copy on the host, and a port.Forwarder.
type lease struct {
	client  *Client
	ref     api.LeaseRef
	version string
	changed []string
	steps   int64
	started bool
}

func (l *lease) State() (string, []string) { return l.version, l.changed }

func (l *lease) step() api.LeaseStep {
	l.steps++
	return api.LeaseStep{LeaseRef: l.ref, Step: l.steps}
}

// failed words the error of a call. Once the command has started, a host that is gone takes its outcome along.
func (l *lease) failed(err error) error {
	switch {
	case !l.started:
		return refused(err)
	case l.client.Unanswered(err), api.KindOf(err) == api.NotFound:
		return port.ErrCutOff
	}
	return err
}

func (l *lease) Update(ctx context.Context, version string, entries []port.CopyEntry) error {
	for first := true; first || len(entries) > 0; first = false {
		batch := entries[:min(len(entries), api.MaxLeaseEntries)]
		if err := l.update(ctx, version, batch); err != nil {
			return l.failed(err)
		}
		entries = entries[len(batch):]
	}
	l.version, l.changed = version, nil
	return nil
}

func (l *lease) update(ctx context.Context, version string, entries []port.CopyEntry) error {
	params := api.LeaseUpdate{LeaseStep: l.step(), Version: version, Entries: make([]api.LeaseEntry, len(entries))}
	for i, entry := range entries {
		params.Entries[i] = api.NewLeaseEntry(entry.Path, entry.Gone, entry.Mode, entry.Size, entry.Digest)
	}
	lacking, err := call(ctx, l.client, patience, api.RunnerUpdate, params)
	if err != nil || len(lacking.Digests) == 0 {
		return err
	}
	if err := l.put(ctx, entries, lacking.Digests); err != nil {
		return err
	}
	params.LeaseStep = l.step()
	if lacking, err = call(ctx, l.client, patience, api.RunnerUpdate, params); err == nil && len(lacking.Digests) > 0 {
		return errors.New("it did not keep the files that it was sent")
	}
	return err
}

// put sends the content that has these digests, a range's worth at a time.
func (l *lease) put(ctx context.Context, entries []port.CopyEntry, digests []string) error {
	wanted := map[string]bool{}
	for _, digest := range digests {
		wanted[digest] = true
	}
	params, buffer := api.LeasePut{LeaseRef: l.ref}, make([]byte, api.MaxRangeBytes/4)
	room := buffer
	flush := func() error {
		_, err := call(ctx, l.client, patience, api.RunnerPut, params)
		params.Pieces, room = nil, buffer
		return err
	}
	for _, entry := range entries {
		if !wanted[entry.Digest] {
			continue
		}
		delete(wanted, entry.Digest)
		for content, offset := entry.Open(), int64(0); offset < entry.Size; {
			data := room[:min(int64(len(room)), entry.Size-offset)]
			if _, err := io.ReadFull(content, data); err != nil {
				return err
			}
			params.Pieces = append(params.Pieces, api.Piece{Digest: entry.Digest, Size: entry.Size, Offset: offset, Data: data})
			if offset, room = offset+int64(len(data)), room[len(data):]; len(room) == 0 {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if len(params.Pieces) == 0 {
		return nil
	}
	return flush()
}

// mostChanges is more than a host lets a command make.
const mostChanges = 16 * api.MaxFiles

func (l *lease) Changes(ctx context.Context, take func(port.CopyEntry) error) error {
	for count := 0; count < mostChanges; count++ {
		page, err := call(ctx, l.client, patience, api.RunnerChanges, l.step())
		if err != nil {
			return l.failed(err)
		}
		for _, entry := range page.Entries {
			path := string(entry.Path)
			l.changed = append(l.changed, path)
			if err := take(port.CopyEntry{
				Path: path, Gone: entry.Kind == api.EntryGone, Mode: entry.Mode(), Size: entry.Size,
				Open: func() io.Reader {
					return &download{ctx: ctx, lease: l, entry: entry, part: bytes.NewReader(entry.Data)}
				},
			}); err != nil {
				return err
			}
		}
		if count += len(page.Entries); !page.More {
			return nil
		}
	}
	return errors.New("the host tells of more changes than a command can make")
}

// download reads what did not come with an entry.
type download struct {
	ctx    context.Context
	lease  *lease
	entry  api.LeaseEntry
	part   *bytes.Reader
	offset int64
}

func (d *download) Read(into []byte) (int, error) {
	if d.part.Len() == 0 && d.offset < d.entry.Size {
		piece, err := call(d.ctx, d.lease.client, patience, api.RunnerRead, api.LeaseRead{LeaseRef: d.lease.ref, Digest: d.entry.Digest, Offset: d.offset})
		if err != nil {
			return 0, d.lease.failed(err)
		}
		if d.part.Reset(piece.Data); len(piece.Data) == 0 {
			return 0, io.ErrUnexpectedEOF
		}
	}
	count, err := d.part.Read(into)
	d.offset += int64(count)
	return count, err
}

func (l *lease) Forward(ctx context.Context, port int) (string, error) {
	forward, err := call(ctx, l.client, haste, api.RunnerForward, api.LeaseForward{LeaseRef: l.ref, Port: port})
	return forward.URL, err
}

// Close also ends a command that is still running. If the host does not hear of it, the lease runs out.
func (l *lease) Close(sound bool) {
	const farewell = 2 * time.Second
	_, _ = call(context.WithoutCancel(l.client.Life), l.client, farewell, api.RunnerClose, api.LeaseClose{LeaseRef: l.ref, Sound: sound})
}
