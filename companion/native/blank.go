package native

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Shorter keys are placeholders such as "ollama", which replies may well contain.
const minSecretLength = 8

// blanker lists the spellings of a key, to take them out of what a server sends back.
type blanker []string

func newBlanker(key string) (spellings blanker) {
	if len(key) < minSecretLength {
		return nil
	}
	for _, part := range append([]string{key}, wordsOf(key)...) {
		// A key is printable ASCII, which Go quotes as JSON does. Some encoders escape slashes too.
		quoted := strconv.Quote(part)
		escaped := quoted[1 : len(quoted)-1]
		for _, spelling := range []string{strings.ReplaceAll(escaped, "/", `\/`), escaped, part, url.QueryEscape(part)} {
			if !slices.Contains(spellings, spelling) {
				spellings = append(spellings, spelling)
			}
		}
	}
	return spellings
}

// wordsOf gives the parts of a value such as "Bearer KEY" that a server may repeat by themselves.
func wordsOf(secret string) []string {
	words := strings.FieldsFunc(secret, func(r rune) bool { return strings.ContainsRune(` ,;"`, r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < minSecretLength })
}

func (b blanker) inText(text string) string {
	for _, spelling := range b {
		text = strings.ReplaceAll(text, spelling, strings.Repeat("*", len(spelling)))
	}
	return text
}

// inError is needed because net/http quotes a malformed response in its errors.
func (b blanker) inError(err error) error {
	if text := b.inText(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func (b blanker) inBody(body io.ReadCloser) io.ReadCloser {
	for _, spelling := range b {
		body = &blankedBody{ReadCloser: body, secret: []byte(spelling)}
	}
	return body
}

type blankedBody struct {
	io.ReadCloser
	secret []byte
	// held may be the start of the secret. Nothing else waits, so a stream is not delayed.
	held  []byte
	ready bytes.Buffer
	err   error
}

func (b *blankedBody) Read(into []byte) (int, error) {
	for b.ready.Len() == 0 && b.err == nil && len(into) > 0 {
		n, err := b.ReadCloser.Read(into)
		b.scan(append(b.held, into[:n]...))
		if err == io.EOF {
			b.ready.Write(b.held)
		}
		if err != nil {
			b.err = blanker{string(b.secret)}.inError(err)
		}
	}
	if b.ready.Len() == 0 {
		return 0, b.err
	}
	return b.ready.Read(into)
}

func (b *blankedBody) scan(data []byte) {
	for at := bytes.Index(data, b.secret); at >= 0; at = bytes.Index(data, b.secret) {
		b.ready.Write(data[:at])
		b.ready.WriteString(strings.Repeat("*", len(b.secret)))
		data = data[at+len(b.secret):]
	}
	safe := max(0, len(data)-len(b.secret))
	for !bytes.HasPrefix(b.secret, data[safe:]) {
		safe++
	}
	b.ready.Write(data[:safe])
	b.held = append(b.held[:0], data[safe:]...)
}
