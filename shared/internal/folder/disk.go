// Package folder keeps a workspace and a folder on disk in step.
//
// Three versions of each file decide everything: the disk's, the workspace's, and the base, which is
// the one that both last had. What differs from the base on one side only goes to the other side, and
// what differs on both is a conflict. Only the content of regular files is compared.
package folder

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/port"
)

// coarsestTick is that of FAT's clock, in milliseconds. A younger file can change again under the same stamp.
const coarsestTick = 2000

// Disk is one piece of work on a folder. It lists each folder in it once.
type Disk struct {
	Folder  port.Folder
	Digests *Digests
	// Now is in Unix milliseconds, and from before the first look at the folder.
	Now      int64
	Progress func(api.FolderProgress)
	// Writes means that Look reads every file, since a stamp is too little to overwrite one on.
	Writes bool

	listings memo[listing]
}

// Anew is the same work, with no folder listed yet.
func (d *Disk) Anew() *Disk {
	return &Disk{Folder: d.Folder, Digests: d.Digests, Now: d.Now, Progress: d.Progress, Writes: d.Writes}
}

// listing is a folder on disk, with its entries by the name that a workspace gives them.
type listing struct {
	onDisk  string
	entries map[string]port.FolderEntry
	// alike holds the names of entries by their folded form.
	alike map[string]string
	// twins are entries that would have the name of another.
	twins []string
}

// list is empty for a folder that is not there, but fails if that is the linked one.
func (d *Disk) list(ctx context.Context, folder string) (listing, error) {
	return d.listings.get(folder, func() (listing, error) {
		found := listing{entries: map[string]port.FolderEntry{}, alike: map[string]string{}}
		if folder != "" {
			onDisk, entry, err := d.entry(ctx, folder)
			if found.onDisk = onDisk; err != nil || !entry.Folder {
				return found, err
			}
		}
		entries, err := d.Folder.List(ctx, found.onDisk)
		if folder != "" && errors.Is(err, fs.ErrNotExist) {
			return found, nil
		}
		for _, entry := range entries {
			name := norm.NFC.String(entry.Name)
			if other, taken := found.entries[name]; taken {
				if found.twins = append(found.twins, name); other.Name == name {
					continue
				}
			}
			found.entries[name], found.alike[folded(name)] = entry, name
		}
		return found, err
	})
}

// entry finds how a workspace's path is spelled on disk, or would be. The entry has no name if nothing is there.
func (d *Disk) entry(ctx context.Context, file string) (onDisk string, entry port.FolderEntry, err error) {
	above, err := d.list(ctx, parent(file))
	name := baseName(file)
	if entry = above.entries[name]; entry.Name != "" {
		name = entry.Name
	}
	return join(above.onDisk, name), entry, err
}

// ignores follows the folder's own rules.
func (d *Disk) ignores(ctx context.Context) *ignores {
	return &ignores{read: func(folder string) (text string, err error) {
		files := []string{join(folder, ignoreFile)}
		if folder == "" {
			files = []string{".git/info/exclude", ignoreFile}
		}
		for _, file := range files {
			onDisk, entry, err := d.entry(ctx, file)
			if err == nil && entry.File {
				var rules bytes.Buffer
				err = d.copy(ctx, &rules, onDisk, maxIgnoreBytes)
				text += string(bytes.TrimPrefix(rules.Bytes(), []byte("\ufeff"))) + "\n"
			}
			// Without its rules, files would be read in that the user means to keep out.
			if err != nil && !errors.Is(err, fs.ErrNotExist) && (file != files[0] || folder != "" || isFatal(ctx, err)) {
				return "", api.Errorf(api.Unavailable, "%w has a file %q that cannot be read (%w)", ErrUnusable, file, err)
			}
		}
		return text, nil
	}}
}

func (d *Disk) copy(ctx context.Context, to io.Writer, onDisk string, most int64) error {
	content, err := d.Folder.Read(ctx, onDisk)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.LimitReader(content, most))
	return errors.Join(err, content.Close())
}

// Spot is a path on disk, and the regular file that is there, if any.
type Spot struct {
	Path   string
	Digest string
	onDisk string
	stamp  *port.Stamp
	// executable is known only while the folder is read in.
	executable bool
	// unread says why a file that is there has no digest.
	unread string
	// content is kept if it was read, and is small.
	content []byte
}

// smallBytes is the size up to which a file is read whole.
const smallBytes = 256 << 10

func (d *Disk) stat(ctx context.Context, spots []*Spot) error {
	paths := make([]string, len(spots))
	for at, spot := range spots {
		paths[at] = spot.onDisk
	}
	stamps, err := d.Folder.Stat(ctx, paths)
	for at, stamp := range stamps {
		spots[at].stamp = stamp
	}
	return err
}

// digest fills in a spot that has its stamp. Trouble with that one file is noted in the spot.
func (d *Disk) digest(ctx context.Context, spot *Spot, keep bool) error {
	if spot.stamp == nil {
		return nil
	}
	if spot.stamp.Size > api.MaxFileBytes {
		spot.unread = tooLarge
		return nil
	}
	if digest, known := d.Digests.get(spot.onDisk, *spot.stamp); known {
		spot.Digest = digest
		return nil
	}
	pace.Yield()
	hash, content := sha256.New(), bytes.NewBuffer([]byte{})
	to := io.Writer(hash)
	if keep = keep && spot.stamp.Size <= smallBytes; keep {
		to = io.MultiWriter(hash, content)
	}
	switch err := d.copy(ctx, to, spot.onDisk, api.MaxFileBytes+1); {
	case err != nil:
		return spot.note(ctx, err)
	case keep:
		spot.content = content.Bytes()
	}
	if spot.Digest = hex.EncodeToString(hash.Sum(nil)); spot.stamp.Modified < d.Now-coarsestTick {
		d.Digests.put(spot.onDisk, remembered{*spot.stamp, [sha256.Size]byte(hash.Sum(nil))})
	}
	return nil
}

// note takes in a failure to read the file, and returns it only if it ends the whole work.
func (s *Spot) note(ctx context.Context, err error) error {
	switch s.Digest = ""; {
	case isFatal(ctx, err):
		return err
	case errors.Is(err, fs.ErrNotExist):
		s.stamp = nil
	default:
		s.unread = "It cannot be read: " + err.Error()
	}
	return nil
}

func isFatal(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, port.ErrNoAccess))
}

// Look finds what the disk has at some paths of the workspace.
func (d *Disk) Look(ctx context.Context, paths []string) (map[string]*Spot, error) {
	spots := make(map[string]*Spot, len(paths))
	if _, err := d.list(ctx, ""); err != nil {
		return nil, err
	}
	var files []*Spot
	for _, file := range paths {
		if spots[file] != nil {
			continue
		}
		onDisk, entry, err := d.entry(ctx, file)
		spots[file] = &Spot{Path: file, onDisk: onDisk}
		if err != nil {
			err = spots[file].note(ctx, err)
		}
		if err != nil {
			return nil, err
		}
		if entry.File {
			if files = append(files, spots[file]); d.Writes {
				d.Digests.forget(onDisk)
			}
		}
	}
	if err := d.stat(ctx, files); err != nil {
		return nil, err
	}
	return spots, inParallel(files, func(spot *Spot) error { return d.digest(ctx, spot, false) })
}

// Content reads a file that is no larger than most, and gives the start of any other.
func (d *Disk) Content(ctx context.Context, spot *Spot, most int64) ([]byte, error) {
	var content bytes.Buffer
	if spot.stamp == nil {
		return nil, nil
	}
	err := d.copy(ctx, &content, spot.onDisk, most+1)
	return content.Bytes(), err
}

// workers is how many files are worked on at once, since each waits for the disk several times.
const workers = 12

// inParallel starts no more work after the first error.
func inParallel[T any](items []T, work func(T) error) error {
	var next atomic.Int64
	var failure atomic.Pointer[error]
	var group sync.WaitGroup
	for range min(workers, len(items)) {
		group.Go(func() {
			for at := next.Add(1); at <= int64(len(items)) && failure.Load() == nil; at = next.Add(1) {
				if err := work(items[at-1]); err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	if group.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}
