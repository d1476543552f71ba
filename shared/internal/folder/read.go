package folder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

var tooLarge = fmt.Sprintf("It is larger than %d MiB on disk.", api.MaxFileBytes>>20)

// ErrUnusable is wrapped when a folder cannot be read in as it is. It starts their sentence.
var ErrUnusable = errors.New("it")

// Keeper runs work in a transaction of the workspace's store.
type Keeper func(work func(workspace.Tree) error) error

// Incoming is how the folder differs from the base.
type Incoming struct {
	// Changes have no Before. What is no longer read in counts as deleted, so that no stale copy stays.
	Changes []workspace.Change
	Unread  []api.UnreadFile
}

// batchFiles bounds how many small files are in memory at once.
const batchFiles = 128

// Read stores the files that differ from the base, which is given as digests by path.
func (d *Disk) Read(ctx context.Context, base map[string]string, keep Keeper) (in Incoming, err error) {
	s := &scan{Disk: d, ignores: d.ignores(ctx), unread: map[string]string{}}
	if err := s.walk(ctx); err != nil {
		return in, err
	}
	d.Digests.keepOnly(s.files)
	gone, done := maps.Clone(base), 0
	for batch := range slices.Chunk(s.files, batchFiles) {
		d.Progress(api.FolderProgress{Done: done, Total: len(s.files)})
		done += len(batch)
		stored, err := d.readBatch(ctx, batch, base, keep)
		if err != nil {
			return in, err
		}
		in.Changes = append(in.Changes, stored...)
		for _, spot := range batch {
			if spot.content = nil; spot.unread != "" {
				s.skip(spot.Path, spot.unread)
			} else if spot.stamp != nil {
				delete(gone, spot.Path)
			}
		}
	}
	for file := range gone {
		in.Changes = append(in.Changes, workspace.Change{Path: file})
	}
	slices.SortFunc(in.Changes, func(a, b workspace.Change) int { return cmp.Compare(a.Path, b.Path) })
	for _, file := range slices.Sorted(maps.Keys(s.unread)) {
		in.Unread = append(in.Unread, api.UnreadFile{Path: file, Reason: s.unread[file]})
	}
	return in, nil
}

func (d *Disk) readBatch(ctx context.Context, batch []*Spot, base map[string]string, keep Keeper) ([]workspace.Change, error) {
	differs := func(spot *Spot) bool { return spot.Digest != "" && spot.Digest != base[spot.Path] }
	err := inParallel(batch, func(spot *Spot) (err error) {
		if err := d.digest(ctx, spot, true); err != nil || !differs(spot) || spot.content != nil || spot.stamp.Size > smallBytes {
			return err
		}
		if spot.content, err = d.Content(ctx, spot, api.MaxFileBytes); err != nil {
			return spot.note(ctx, err)
		}
		return nil
	})
	changed := slices.DeleteFunc(slices.Clone(batch), func(spot *Spot) bool { return !differs(spot) })
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return d.Store(ctx, changed, keep)
}

// Store puts files of the disk into the workspace's store. One that cannot be read is left out.
func (d *Disk) Store(ctx context.Context, spots []*Spot, keep Keeper) (stored []workspace.Change, err error) {
	// The folder's failures are kept out of the transaction, where they would count as the store's.
	var fatal error
	err = keep(func(tree workspace.Tree) error {
		for _, spot := range spots {
			pace.Yield()
			source := &watched{Reader: bytes.NewReader(spot.content)}
			file, err := d.storeOne(ctx, tree, spot, source)
			switch {
			case source.err != nil:
				if fatal = spot.note(ctx, source.err); fatal != nil {
					return nil
				}
			case err != nil:
				return err
			default:
				stored = append(stored, workspace.Change{Path: spot.Path, After: &file})
			}
		}
		return nil
	})
	return stored, cmp.Or(fatal, err)
}

func (d *Disk) storeOne(ctx context.Context, tree workspace.Tree, spot *Spot, source *watched) (workspace.File, error) {
	if spot.content == nil {
		content, err := d.Folder.Read(ctx, spot.onDisk)
		if source.Reader, source.err = content, err; err != nil {
			return workspace.File{}, err
		}
		defer func() { _ = content.Close() }()
	}
	if spot.executable {
		return tree.Store(workspace.DefaultMode|0o111, source)
	}
	return tree.Store(workspace.DefaultMode, source)
}

// watched remembers how a reader failed.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(into []byte) (int, error) {
	n, err := w.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// scan finds the files that are to be read in.
type scan struct {
	*Disk
	ignores *ignores

	mu    sync.Mutex
	files []*Spot
	bytes int64
	next  []string
	// unread gives, by path, why something is left out.
	unread map[string]string
}

func (s *scan) walk(ctx context.Context) error {
	for level := []string{""}; len(level) > 0; level, s.next = s.next, nil {
		if err := inParallel(level, func(folder string) error { return s.visit(ctx, folder) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) visit(ctx context.Context, folder string) error {
	found, err := s.list(ctx, folder)
	if err != nil {
		if folder == "" || isFatal(ctx, err) {
			return err
		}
		s.skip(folder+"/", "It cannot be read: "+err.Error())
		return nil
	}
	for _, name := range found.twins {
		s.skip(join(folder, name), "Two names differ only in how their accents are encoded, and one is left out.")
	}
	var files []*Spot
	var folders []string
	for name, entry := range found.entries {
		pace.Yield()
		file := join(folder, name)
		switch ignored, err := s.ignores.names(file, entry.Folder); {
		case err != nil:
			return err
		case ignored || IsGit(name):
		case workspace.CheckClean(file) != nil:
			s.skip(file, "Its path is too long, or holds a backslash or a control character.")
		case entry.Folder:
			folders = append(folders, file)
		case entry.File:
			files = append(files, &Spot{Path: file, onDisk: join(found.onDisk, entry.Name), executable: entry.Executable})
		default:
			s.skip(file, "It is a link or a device.")
		}
	}
	if len(files) > api.MaxFiles {
		return errTooMuch
	}
	if err := s.stat(ctx, files); err != nil {
		return err
	}
	return s.add(files, folders)
}

var errTooMuch = api.Errorf(api.Limit, "%w holds more than %d files or %d GiB. Choose a smaller one, or name what is not needed in its .gitignore",
	ErrUnusable, api.MaxFiles, api.MaxWorkspaceBytes>>30)

func (s *scan) add(files []*Spot, folders []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.next = append(s.files, files...), append(s.next, folders...)
	for _, spot := range files {
		if spot.stamp != nil && spot.stamp.Size <= api.MaxFileBytes {
			s.bytes += spot.stamp.Size
		}
	}
	s.Progress(api.FolderProgress{Done: len(s.files)})
	if len(s.files) > api.MaxFiles || s.bytes > api.MaxWorkspaceBytes {
		return errTooMuch
	}
	return nil
}

func (s *scan) skip(file, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread[file] = reason
}
