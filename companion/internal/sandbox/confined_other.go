//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"net"

	"bobbin/shared/engine"
)

// Missing says why this computer has no sandbox, in a clause.
func Missing() string { return "Bobbin has one only for Linux" }

func (launch) confined(context.Context) (engine.Exit, error) {
	return engine.Exit{}, errors.ErrUnsupported
}

type network struct{}

func (*network) dial(int) (net.Conn, error) { return nil, errors.ErrUnsupported }
func (*network) close()                     {}
