package pack

import (
	"archive/zip"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/workspace"
)

// storedFile is a file of an installed pack.
type storedFile struct {
	file
	entry workspace.File
}

// stored lists an installed pack's files. Reading one holds the library for a piece at a time.
func (l *Library) stored(pack api.Pack) (files []storedFile, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var root string
	var now api.Pack
	if _, err := l.db.Get("SELECT root, body FROM packs WHERE name = ?", []any{pack.Name}, &root, sqlitedb.JSON{Value: &now}); err != nil {
		return nil, notCorrupt(err)
	} else if now.Digest != pack.Digest {
		return nil, api.Errorf(api.Conflict, "the pack %s has just been replaced or removed; try again", pack.Name)
	}
	tree := workspace.Open(packObjects{l.db, pack.Name}, root)
	for entry, err := range tree.List("") {
		if err != nil {
			return nil, notCorrupt(err)
		}
		open := func() (io.ReadCloser, error) { return section(lockedReader{l, tree.Reader(entry)}, 0, entry.Size)() }
		files = append(files, storedFile{file{entry.Path, entry.Size, open}, entry})
	}
	return files, nil
}

type lockedReader struct {
	library *Library
	content io.ReaderAt
}

func (r lockedReader) ReadAt(into []byte, offset int64) (int, error) {
	pace.Yield()
	r.library.mu.Lock()
	defer r.library.mu.Unlock()
	count, err := r.content.ReadAt(into, offset)
	return count, notCorrupt(err)
}

// Source gives an installed pack's files.
func (l *Library) Source(pack api.Pack) (Source, error) {
	files, err := l.stored(pack)
	source := Source{name: pack.Name}
	for _, f := range files {
		source.files = append(source.files, f.file)
	}
	return source, err
}

// Load puts a pack's bundled files into a workspace, over what an earlier load left, and gives what the model is told.
func (l *Library) Load(pack api.Pack, into workspace.Tree) (_ workspace.Tree, told string, _ error) {
	files, err := l.stored(pack)
	if err != nil {
		return into, "", err
	}
	var skill Candidate
	var bundled []string
	var added []workspace.Change
	entryAt := into.Entries()
	for _, f := range files {
		if !isBundled(pack, f.path) {
			skill.files = append(skill.files, f.file)
			continue
		}
		change := workspace.Change{Path: Folder(pack.Name) + f.path}
		bundled = append(bundled, f.path)
		change.Before, err = entryAt(change.Path)
		if err == nil && !workspace.Same(change.Before, &f.entry) {
			err = f.read(func(content io.Reader) error {
				stored, err := into.Store(f.entry.Mode, content)
				change.After = &stored
				return err
			})
			added = append(added, change)
		}
		if err != nil {
			return into, "", err
		}
	}
	if err := skill.readSkill(pack.Name); err != nil {
		return into, "", err
	}
	into, err = into.Apply(added)
	return into, briefing(pack, skill.Instructions, bundled), err
}

// program reads a runtime, whose digest the store vouches for as it does.
func (l *Library) program(pack api.Pack) (modules.Program, error) {
	runtime := pack.Runtime
	l.mu.Lock()
	program, cached := l.ran, l.ranSum == runtime.SHA256
	if l.mu.Unlock(); cached {
		return program, nil
	}
	files, err := l.stored(pack)
	for _, f := range files {
		if f.path == runtime.Path && f.entry.Digest == runtime.SHA256 {
			code, err := f.readAll(maxWasmBytes)
			if err != nil {
				return program, err
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			l.ran, l.ranSum = asProgram(runtime.Kind, code), runtime.SHA256
			return l.ran, nil
		}
	}
	if err == nil {
		err = invalid("its runtime is not the one that it pins; install the pack again")
	}
	return program, err
}

// Zip writes an installed pack as a zip that gives the same digest.
func (l *Library) Zip(pack api.Pack, to io.Writer) error {
	files, err := l.stored(pack)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(to)
	for _, f := range files {
		header := &zip.FileHeader{Name: pack.Name + "/" + f.path, Method: zip.Deflate}
		header.SetMode(f.entry.Mode)
		out, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		content, _ := f.open() // A stored file fails only when it is read.
		if _, err := io.Copy(out, content); err != nil {
			return err
		}
	}
	return archive.Close()
}
