// Package plaintext gives the same text however a file was saved.
package plaintext

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// CheckEncoding refuses what NewReader does not know. None means UTF-8.
func CheckEncoding(encoding api.TextEncoding) error {
	if encoding != "" && encoding != api.EncodingUTF8 && encoding != api.EncodingWestern {
		return api.Errorf(api.Invalid, "the encoding %.40q is not known; use %s or %s", encoding, api.EncodingUTF8, api.EncodingWestern)
	}
	return nil
}

// NewReader decodes to UTF-8 with LF line ends and no BOM. In UTF-8 it passes on bytes that are not valid.
func NewReader(from io.Reader, encoding api.TextEncoding) io.Reader {
	unmarked := transform.Transformer(transform.Nop)
	if encoding == api.EncodingWestern {
		unmarked = charmap.Windows1252.NewDecoder()
	}
	return UnixLines(transform.NewReader(from, unicode.BOMOverride(unmarked)))
}

// UnixLines turns CRLF and a lone CR into LF.
func UnixLines(from io.Reader) io.Reader { return &unixLines{from: from} }

type unixLines struct {
	from    io.Reader
	afterCR bool
}

func (u *unixLines) Read(into []byte) (int, error) {
	n, err := u.from.Read(into)
	if !u.afterCR && bytes.IndexByte(into[:n], '\r') < 0 {
		return n, err
	}
	kept := into[:0]
	for _, b := range into[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !u.afterCR:
			kept = append(kept, b)
		}
		u.afterCR = b == '\r'
	}
	return len(kept), err
}

// OneLine trims a text, and puts one space for each run of white space in it.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten cuts a text to size bytes, and marks the cut with an ellipsis.
func Shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return transcript.Clip(text, size) + "…"
}
