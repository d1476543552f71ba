package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"bobbin/shared/api"
)

var errTooLong = errors.New("the line is too long")

type lineReader struct {
	in *bufio.Reader
	// skipping is set within a line that has been refused.
	skipping bool
}

// next returns a line without its ending. It fails with errTooLong as soon as a
// line passes the limit, and the call after that goes on behind the line.
func (r *lineReader) next() ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.in.ReadSlice('\n')
		unfinished := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !unfinished && (!errors.Is(err, io.EOF) || size+len(piece) == 0) {
			return nil, err
		}
		if r.skipping {
			r.skipping = unfinished
			continue
		}
		if size += len(piece); size > api.MaxLineBytes+len("\r\n") {
			r.skipping = unfinished
			return nil, errTooLong
		}
		if !unfinished {
			return bytes.TrimRight(bytes.Join(append(pieces, piece), nil), "\r\n"), nil
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}
