package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/plaintext"
)

const maxWordsBytes = 500

// ServerError is an error in a server's own terms.
type ServerError struct {
	// Words is what the server said, on one line and of bounded length.
	Words string
	// labels holds the error's type and code, for matching.
	labels string
	// status is the code, where that is an HTTP status.
	status         int
	tokens, window int64
	// wait is in milliseconds.
	wait int64
	// declined means that the model or a filter would not answer.
	declined bool
}

// Declined is the error for a reply that the model or a filter refused to give, for the reasons named.
func Declined(reasons ...string) *ServerError {
	said := Ended(reasons...)
	said.declined = true
	return said
}

// Ended is the error for a reply that the server ended badly, for the reasons named.
func Ended(reasons ...string) *ServerError {
	return &ServerError{Words: oneLine(strings.Join(slices.DeleteFunc(reasons, isBlank), ": "))}
}

func (e *ServerError) Error() string { return e.Words }

// errorFields is the union of the shapes in which servers report an error.
type errorFields struct {
	Error, Detail, Details, Code json.RawMessage
	Message, Type                string
	Metadata                     struct{ Raw json.RawMessage }
	Tokens                       int64 `json:"n_prompt_tokens"`
	Window                       int64 `json:"n_ctx"`
}

// ParseError reads an error body, or a payload that holds an error, in any shape.
func ParseError(data []byte) *ServerError {
	said := unwrapError(data, 6)
	said.Words = oneLine(said.Words)
	return &said
}

// Present reports whether a JSON field was there and not null.
func Present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// unwrapError unwraps at most depth layers, as proxies put one error inside another.
func unwrapError(data []byte, depth int) ServerError {
	data = bytes.TrimSpace(data)
	var text string
	var list []json.RawMessage
	var fields errorFields
	switch {
	case !Present(data):
		return ServerError{}
	case depth == 0:
		return ServerError{Words: string(data)}
	case Unmarshal(data, &text) == nil:
		return unwrapError([]byte(text), depth-1)
	case Unmarshal(data, &list) == nil && len(list) > 0:
		return unwrapError(list[0], depth-1)
	case Unmarshal(data, &fields) != nil:
		return ServerError{Words: string(data)}
	}
	inner := unwrapError(firstPresent(fields.Error, fields.Metadata.Raw, fields.Detail), depth-1)
	words := cmp.Or(fields.Message, inner.Words, string(data))
	if inner.Words != "" && inner.Words != words {
		words += ": " + inner.Words
	}
	status, _ := strconv.Atoi(string(fields.Code))
	if status < 400 || status > 599 {
		status = inner.status
	}
	quotas, wait := googleDetails(fields.Details)
	return ServerError{
		Words:  words,
		labels: fields.Type + " " + string(fields.Code) + " " + quotas + inner.labels,
		wait:   max(wait, inner.wait),
		status: status,
		tokens: max(fields.Tokens, inner.tokens),
		window: max(fields.Window, inner.window),
	}
}

// googleDetails gives the names of the quotas that are used up, and the wait in milliseconds.
func googleDetails(list json.RawMessage) (quotas string, wait int64) {
	var details []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
	if Unmarshal(list, &details) != nil {
		return "", 0
	}
	var names strings.Builder
	for _, detail := range details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			wait = boundWait(float64(delay.Milliseconds()))
		}
		for _, violation := range detail.Violations {
			names.WriteString("quota:" + violation.QuotaID + " ")
		}
	}
	return names.String(), wait
}

func firstPresent(fields ...json.RawMessage) json.RawMessage {
	for _, field := range fields {
		if Present(field) {
			return field
		}
	}
	return nil
}

func (e *ServerError) says(pattern lazy.Pattern) bool {
	return pattern().MatchString(e.Words) || pattern().MatchString(e.labels)
}

// number is the first number that pattern captures in the server's words.
func (e *ServerError) number(pattern lazy.Pattern) int64 {
	match := pattern().FindStringSubmatch(e.Words)
	if match == nil {
		return 0
	}
	value, _ := strconv.ParseInt(strings.ReplaceAll(strings.Join(match[1:], ""), ",", ""), 10, 32)
	return value
}

var titleElement = lazy.Regexp(`(?i)<title[^>]*>([^<]*)`)

// webPage reports whether body is markup, and gives its title.
func webPage(body []byte) (title string, isPage bool) {
	if !bytes.HasPrefix(bytes.TrimLeft(body, "\uFEFF \t\r\n"), []byte("<")) {
		return "", false
	}
	if match := titleElement().FindSubmatch(body); match != nil {
		title = oneLine(html.UnescapeString(string(match[1])))
	}
	return title, true
}

// oneLine makes a stranger's text safe to put in a sentence.
func oneLine(text string) string {
	text = strings.ToValidUTF8(plaintext.Shorten(text, 8*maxWordsBytes), "\uFFFD")
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return plaintext.Shorten(strings.Join(words, " "), maxWordsBytes)
}
