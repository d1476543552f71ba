package pack

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

// Source is the files that a pack is read from. Their paths are clean, and their sizes within the limits.
type Source struct {
	name  string
	only  string
	files []file
	bytes int64
	notes []string
}

type file struct {
	path string
	size int64
	open func() (io.ReadCloser, error)
}

func (f file) read(use func(io.Reader) error) error {
	content, err := f.open()
	if err == nil {
		defer func() { _ = content.Close() }()
		err = use(content)
	}
	if _, known := errors.AsType[*api.Error](err); err != nil && !known {
		return invalid("%.200q cannot be unpacked (%v): the zip is damaged, or holds more than it declares", f.path, err)
	}
	return err
}

func (f file) readAll(most int64) (data []byte, err error) {
	if f.size > most {
		return nil, api.Errorf(api.Limit, "%s has %d bytes, and its limit is %d KiB", f.path, f.size, most>>10)
	}
	err = f.read(func(content io.Reader) (err error) {
		data, err = io.ReadAll(content)
		return err
	})
	return data, err
}

func section(content io.ReaderAt, offset, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(content, offset, size)), nil }
}

var (
	clutter = []string{"__MACOSX", ".DS_Store", "Thumbs.db", ".git", "node_modules", "__pycache__"}

	errTooLarge = api.Errorf(api.Limit, "it unpacks to more than the limit of %d MiB", api.MaxPackBytes>>20)
	errTooMany  = api.Errorf(api.Limit, "it has more than the limit of %d files", api.MaxPackFiles)
)

func (s *Source) add(f file, mode fs.FileMode) error {
	parts := strings.Split(strings.ReplaceAll(f.path, `\`, "/"), "/")
	if (parts[0] == "" && len(parts) > 1) || parts[0] == "~" || strings.HasSuffix(parts[0], ":") || slices.Contains(parts, "..") {
		return invalid("the path %.200q leads outside the pack", f.path)
	}
	isClutter := func(part string) bool { return slices.Contains(clutter, part) || strings.HasPrefix(part, "._") }
	switch {
	case mode.IsDir(), strings.HasSuffix(f.path, `\`), slices.ContainsFunc(parts, isClutter):
		return nil
	case !mode.IsRegular():
		if note := "Its links are left out."; !slices.Contains(s.notes, note) {
			s.notes = append(s.notes, note)
		}
		return nil
	case f.size < 0 || f.size > api.MaxPackBytes-s.bytes:
		return errTooLarge
	case len(s.files) == api.MaxPackFiles:
		return errTooMany
	}
	var err error
	f.path, err = workspace.Clean(f.path)
	s.files, s.bytes = append(s.files, f), s.bytes+f.size
	return err
}

// FromFiles takes a folder's files, whose content lies one after another.
func FromFiles(name string, files []api.AddedFile, content *io.SectionReader) (Source, error) {
	source, offset := Source{name: name}, int64(0)
	for _, listed := range files {
		if listed.Size < 0 || listed.Size > content.Size()-offset {
			return source, invalid("the size of %.200q does not fit the upload", listed.Path)
		}
		if err := source.add(file{listed.Path, listed.Size, section(content, offset, listed.Size)}, 0); err != nil {
			return source, err
		}
		offset += listed.Size
	}
	if offset != content.Size() {
		return source, invalid("the sizes of its files add up to %d bytes, but the upload has %d", offset, content.Size())
	}
	return source, nil
}

// maxDirectoryBytes is ample for a zip's list of files, of which each entry takes memory.
const maxDirectoryBytes = 2 << 20

// metered gives up once so many bytes have been read.
type metered struct {
	io.ReaderAt
	left int64
}

func (m *metered) ReadAt(into []byte, offset int64) (int, error) {
	if m.left -= int64(len(into)); m.left < 0 {
		return 0, errTooMany
	}
	return m.ReaderAt.ReadAt(into, offset)
}

// FromZip unpacks nothing yet. A file that then runs past its declared size is an error.
func FromZip(name string, content *io.SectionReader) (Source, error) {
	source, packed := Source{name: name}, uint64(0)
	if content.Size() > api.MaxPackBytes+2*maxDirectoryBytes {
		return source, errTooLarge
	}
	reader := &metered{content, maxDirectoryBytes}
	archive, err := zip.NewReader(reader, content.Size())
	if _, known := errors.AsType[*api.Error](err); known {
		return source, err
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return source, invalid("it is not a zip, or is cut short (%v)", err)
	}
	reader.left = 1 << 62
	for _, entry := range archive.File {
		const encrypted, most = 0x1, 1 << 40
		switch packed += min(entry.CompressedSize64, most); {
		case entry.Flags&encrypted != 0:
			return source, invalid("the zip has a password")
		case packed > uint64(content.Size()): //nolint:gosec // A size is not negative.
			return source, invalid("the zip's files overlap, as those of a zip bomb do")
		}
		if err := source.add(file{entry.Name, int64(min(entry.UncompressedSize64, most)), entry.Open}, entry.Mode()); err != nil { //nolint:gosec // It is at most most.
			return source, err
		}
	}
	return source, nil
}
