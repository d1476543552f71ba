package provider

import (
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// StallError means that a server said nothing for so long that its request was given up.
type StallError struct{ Seconds int }

// StallOf is the silence that a connection allows. A local server may take minutes to load a model and read a prompt.
func StallOf(connection api.Connection) *StallError {
	const day = 24 * 60 * 60
	switch {
	case connection.StallSeconds > 0:
		return &StallError{min(connection.StallSeconds, day)}
	case IsPrivate(connection.BaseURL):
		return &StallError{900}
	}
	return &StallError{300}
}

func (e *StallError) Error() string { return fmt.Sprintf("it sent nothing for %d seconds", e.Seconds) }

func (e *StallError) failure(origin string) *transcript.Failure {
	return failuref(transcript.FailureUnreachable, "%s stalled: %v, so Bobbin gave up. It may have received the request. "+
		"Retry to send it again, or give a slow server longer in the connection's settings.", origin, e)
}
