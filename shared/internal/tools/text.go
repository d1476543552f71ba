package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"bobbin/shared/api"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/workspace"
)

// sniffBytes is how far into a file a NUL makes it binary.
const sniffBytes = 8 << 10

// text streams a file as the model sees it: without a BOM, and with LF line ends.
type text struct{ *bufio.Reader }

func rawBytes(tree workspace.Tree, file workspace.File) *io.SectionReader {
	return io.NewSectionReader(tree.Reader(file), 0, file.Size)
}

// openText buffers up to window bytes, which is the longest line that comes in one piece.
func openText(tree workspace.Tree, file workspace.File, window int) text {
	return openTextAs(api.EncodingUTF8, tree, file, window)
}

func openTextAs(encoding api.TextEncoding, tree workspace.Tree, file workspace.File, window int) text {
	decoded := plaintext.NewReader(rawBytes(tree, file), encoding)
	// A byte grows to at most three as UTF-8.
	return text{bufio.NewReaderSize(decoded, min(window, 3*int(file.Size)+1))}
}

// isBinary must come before any other read.
func (t text) isBinary() (bool, error) {
	head, err := t.Peek(min(sniffBytes, t.Size()))
	return bytes.IndexByte(head, 0) >= 0, unlessEOF(err)
}

// piece reads to the end of the line, or as much of it as the buffer holds. It is
// valid until the next read, and empty only at the end of the file.
func (t text) piece() (piece []byte, more bool, err error) {
	piece, err = t.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return piece, true, nil
	}
	return piece, false, unlessEOF(err)
}

// skipLine reads past the next line end.
func (t text) skipLine() error {
	for {
		if _, more, err := t.piece(); !more {
			return err
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// runeStart moves an index back to the start of the character that it is in.
func runeStart[Text string | []byte](s Text, index int) int {
	for at := index; at >= 0 && at < len(s) && index-at < utf8.UTFMax; at-- {
		if utf8.RuneStart(s[at]) {
			return at
		}
	}
	return index
}

// restOfLine reads one line, less its end, of which a first piece is at hand.
type restOfLine struct {
	in    text
	piece []byte
	more  bool
	err   error
}

func (r *restOfLine) Read(into []byte) (int, error) {
	if len(r.piece) == 0 && r.more {
		r.piece, r.more, r.err = r.in.piece()
		r.piece = bytes.TrimSuffix(r.piece, []byte("\n"))
	}
	if len(r.piece) == 0 {
		return 0, cmp.Or(r.err, io.EOF)
	}
	n := copy(into, r.piece)
	r.piece = r.piece[n:]
	return n, nil
}

// excerpt shows at most width bytes of a line, and marks where it is cut.
func excerpt(line []byte, from, width int) string {
	start, end := runeStart(line, from), runeStart(line, min(from+width, len(line)))
	shown := strings.ToValidUTF8(string(line[start:end]), "?")
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown
}
