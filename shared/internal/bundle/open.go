package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

// Bundle is a file that is whole, and of a format that this build reads. Anyone can write
// such a file, so its records are still untrusted.
type Bundle struct {
	// Damaged means that it was exported from a damaged thread, and has gaps.
	Damaged bool
	file    *io.SectionReader
}

// Open checks a file's header, trailer and closing digest.
func Open(ctx context.Context, file *io.SectionReader) (*Bundle, error) {
	if err := checkHeader(file); err != nil {
		return nil, err
	}
	trailer := make([]byte, trailerBytes)
	if file.Size() >= int64(headerBytes+trailerBytes) {
		if _, err := io.ReadFull(io.NewSectionReader(file, file.Size()-int64(trailerBytes), int64(trailerBytes)), trailer); err != nil {
			return nil, err
		}
	}
	rest, marked := bytes.CutPrefix(trailer, []byte(trailerMark))
	if !marked {
		return nil, api.Errorf(api.Corrupt, "The bundle is cut short, or has something added at its end. Copy or export it again.")
	}
	digest := sha256.New()
	if _, err := io.CopyBuffer(digest, &paced{ctx: ctx, from: io.NewSectionReader(file, 0, file.Size()-sha256.Size)}, make([]byte, 256<<10)); err != nil {
		return nil, err
	}
	flags, sum := rest[0], rest[1:]
	if !bytes.Equal(digest.Sum(nil), sum) {
		return nil, api.Errorf(api.Corrupt, "The bundle was altered or damaged: it does not match its closing digest. Copy or export it again.")
	}
	if flags&^flagDamaged != 0 {
		return nil, newer("it has flags that this one does not know")
	}
	return &Bundle{Damaged: flags == flagDamaged, file: file}, nil
}

func checkHeader(file *io.SectionReader) error {
	header, err := io.ReadAll(io.NewSectionReader(file, 0, int64(headerBytes)))
	if err != nil {
		return err
	}
	version, marked := bytes.CutPrefix(header, []byte(headerMark))
	switch {
	case len(header) == 0:
		return api.Errorf(api.Invalid, "The file is empty, so it is not a bundle. Choose a .bobbin file that Bobbin exported.")
	case len(header) < headerBytes && (marked || bytes.HasPrefix([]byte(headerMark), header)):
		return nil // It is cut, which the lack of a trailer shows.
	case !marked || binary.LittleEndian.Uint16(version) == 0:
		return api.Errorf(api.Invalid, "The file is not a bundle. Choose a .bobbin file that Bobbin exported; a Markdown transcript cannot be imported.")
	case binary.LittleEndian.Uint16(version) > Format:
		return newer("its format is %d, and this one reads up to %d", binary.LittleEndian.Uint16(version), Format)
	}
	return nil
}

func newer(format string, args ...any) error {
	return api.Errorf(api.Conflict, "The bundle was written by a newer version of Bobbin: "+format+". Update Bobbin, and import it again.", args...)
}

// paced lets a long read be cancelled, and keeps it from starving a browser's worker.
type paced struct {
	ctx   context.Context
	from  io.Reader
	pacer pace.Pacer
}

func (p *paced) Read(into []byte) (int, error) {
	if p.pacer.Step(); p.ctx.Err() != nil {
		return 0, api.Errorf(api.Unavailable, "The import was cancelled, and nothing was kept.")
	}
	return p.from.Read(into)
}
