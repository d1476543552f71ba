package lease

import (
	"context"
	"io"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Update answers runner.update.
func (s *Service) Update(ctx context.Context, params api.LeaseUpdate) (lacking api.Lacking, err error) {
	if len(params.Entries) > api.MaxLeaseEntries || len(params.Version) > api.MaxNameBytes {
		return lacking, api.Errorf(api.Limit, "An update has at most %d entries, and a version of %d bytes.", api.MaxLeaseEntries, api.MaxNameBytes)
	}
	err = s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
		lacking, err = l.updates.take(params.Step, func() (api.Lacking, error) { return l.update(params) })
		return err
	})
	return lacking, err
}

var errRunning = api.Errorf(api.Conflict, "The command is running. Only a terminal's files can be touched before its end.")

func (l *lease) isBusy() bool { return l.exited != nil && !l.terminal && !l.output.ended() }

func (l *lease) update(params api.LeaseUpdate) (lacking api.Lacking, _ error) {
	if l.isBusy() {
		return lacking, errRunning
	}
	entries := make([]engine.CopyEntry, len(params.Entries))
	for i, given := range params.Entries {
		entry := &entries[i]
		*entry = engine.CopyEntry{Path: string(given.Path), Gone: given.Kind == api.EntryGone, Mode: given.Mode(), Size: given.Size, Digest: given.Digest}
		switch given.Kind {
		case api.EntryGone, api.EntryFolder:
		case api.EntryFile, api.EntryLink:
			if held := l.workspace.content.open(given.Digest, max(given.Size, 0)); held == nil {
				lacking.Digests = append(lacking.Digests, given.Digest)
			} else {
				entry.Open = func() io.Reader { return held }
			}
		default:
			return lacking, api.Errorf(api.Invalid, "A copy cannot be given an entry of the kind %.20q.", given.Kind)
		}
		if !entry.Gone && len(entry.Path) > api.MaxPathBytes {
			return lacking, api.Errorf(api.Invalid, "A path has at most %d bytes.", api.MaxPathBytes)
		}
	}
	if slices.Sort(lacking.Digests); len(lacking.Digests) > 0 {
		return api.Lacking{Digests: slices.Compact(lacking.Digests)}, nil
	}
	if err := l.files.Update(l.life, params.Version, entries); err != nil {
		l.spoilt = true
		return lacking, api.Errorf(api.Invalid, "%w.", err)
	}
	return lacking, nil
}

// Put answers runner.put.
func (s *Service) Put(ctx context.Context, params api.LeasePut) (api.Empty, error) {
	return api.Empty{}, s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
		for _, piece := range params.Pieces {
			if err := l.workspace.content.put(piece); err != nil {
				return err
			}
		}
		return nil
	})
}

// Changes answers runner.changes.
func (s *Service) Changes(ctx context.Context, params api.LeaseStep) (page api.LeaseChanges, err error) {
	err = s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
		page, err = l.listings.take(params.Step, l.nextChanges)
		return err
	})
	return page, err
}

const (
	// Content up to inlineBytes goes with its entry. pageBytes is small, since a browser's engine never gives memory back.
	inlineBytes = 256 << 10
	pageBytes   = api.MaxRangeBytes / 4
)

func (l *lease) nextChanges() (page api.LeaseChanges, err error) {
	if l.isBusy() {
		return page, errRunning
	}
	if len(l.unread) == 0 {
		if err := l.collect(); err != nil {
			l.spoilt = true
			return page, err
		}
	}
	page.Entries = []api.LeaseEntry{}
	for size := 0; len(l.unread) > 0 && len(page.Entries) < api.MaxLeaseEntries && size < pageBytes; l.unread = l.unread[1:] {
		entry := l.unread[0]
		if entry.Digest != "" && entry.Size <= inlineBytes {
			if entry.Data, err = io.ReadAll(l.workspace.content.open(entry.Digest, entry.Size)); err != nil {
				l.spoilt = true
				return page, err
			}
		}
		page.Entries, size = append(page.Entries, entry), size+len(entry.Data)
	}
	page.More = len(l.unread) > 0
	return page, nil
}

func (l *lease) collect() error {
	var total int64
	l.scanned = l.output.ended()
	err := l.files.Changes(l.life, func(entry engine.CopyEntry) (err error) {
		if entry.Open != nil {
			if total += entry.Size; total > 2*api.MaxWorkspaceBytes {
				return api.Errorf(api.Limit, "it wrote far more than the %d GiB that a workspace can hold", api.MaxWorkspaceBytes>>30)
			}
			entry.Digest, entry.Size, err = l.workspace.content.keep(entry.Open(), entry.Size)
		}
		l.unread = append(l.unread, api.NewLeaseEntry(entry.Path, entry.Gone, entry.Mode, entry.Size, entry.Digest))
		return err
	})
	if err != nil {
		l.unread = nil
	}
	return err
}

// Read answers runner.read.
func (s *Service) Read(ctx context.Context, params api.LeaseRead) (piece api.Piece, err error) {
	err = s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
		held := l.workspace.content.open(params.Digest, anySize)
		switch {
		case held == nil:
			return errNoContent
		case params.Offset < 0 || params.Offset > held.Size():
			return api.Errorf(api.Invalid, "The offset is outside the content's %d bytes.", held.Size())
		}
		piece = api.Piece{Digest: params.Digest, Size: held.Size(), Offset: params.Offset}
		piece.Data, err = io.ReadAll(io.NewSectionReader(held, params.Offset, pageBytes))
		return err
	})
	return piece, err
}
