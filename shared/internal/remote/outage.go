package remote

import (
	"errors"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// OutageError means that a host has not answered a call. If the call is known
// to have had no effect, it wraps port.ErrNotSent.
type OutageError struct {
	State  api.HostState
	causes []error
}

func (o *OutageError) Error() string { return o.causes[0].Error() }

func (o *OutageError) Unwrap() []error { return o.causes }

// IsOutage tells a host's silence from its refusal.
func IsOutage(err error) bool {
	_, is := errors.AsType[*OutageError](err)
	return is
}

var errRefused = errors.New("the token was refused")

// Outage words the failure of a request for the user.
func (c Client) Outage(cause error) *OutageError {
	unsent := func(state api.HostState, kind api.ErrorKind, format string) *OutageError {
		return &OutageError{state, []error{api.Errorf(kind, format, c.Origin), port.ErrNotSent}}
	}
	switch {
	case errors.Is(cause, errRefused):
		return unsent(api.HostRevoked, api.Unauthorized, "The host at %s does not accept the token. Connect to it again.")
	case errors.Is(cause, port.ErrLocked):
		return unsent(api.HostLocked, api.Locked, "The token for the host at %s is in the vault, which is locked. Unlock it, and try again.")
	case errors.Is(cause, port.ErrNotSent):
		return unsent(api.HostAway, api.Unavailable, "The host at %s does not answer. Start `bobbin serve` there, or check the network, and try again.")
	}
	return &OutageError{api.HostAway, []error{
		api.Errorf(api.Unavailable, "The connection to the host at %s was cut. Once it is back, check whether this took effect before you repeat it.", c.Origin),
	}}
}
