package api

import (
	"errors"
	"fmt"
)

// ErrorKind is the stable part of an error, for programs to act on.
type ErrorKind string

// The kinds of error.
const (
	Invalid      ErrorKind = "invalid"
	NotFound     ErrorKind = "not_found"
	Conflict     ErrorKind = "conflict"
	Limit        ErrorKind = "limit"
	Locked       ErrorKind = "locked"
	Unauthorized ErrorKind = "unauthorized"
	Forbidden    ErrorKind = "forbidden"
	Unavailable  ErrorKind = "unavailable"
	Corrupt      ErrorKind = "corrupt"
	Internal     ErrorKind = "internal"
)

// Error is how every method fails.
type Error struct {
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message" jsonschema:"Names the cause and the next step."`
	cause   error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Errorf builds an Error. It keeps any cause given with %w.
func Errorf(kind ErrorKind, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: cause.Error(), cause: cause}
}

// AsError gives any error its API form: its whole text, with the kind of the
// first Error in its chain, or else Internal.
func AsError(err error) *Error {
	return &Error{Kind: KindOf(err), Message: err.Error(), cause: err}
}

// KindOf is the kind of the first Error in err's chain, Internal if there is
// none, and empty for nil.
func KindOf(err error) ErrorKind {
	if err == nil {
		return ""
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return Internal
}
