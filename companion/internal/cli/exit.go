package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitNeedsAnswer = 3
	exitUnfinished  = 4
	exitNotWritten  = 5
	exitInterrupted = 130
)

type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

func exitf(code int, kind api.ErrorKind, format string, args ...any) error {
	return exitError{api.Errorf(kind, format, args...), code}
}

func exitCode(ctx context.Context, err error) int {
	switch exit, coded := errors.AsType[exitError](err); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case coded:
		return exit.code
	}
	return exitFailed
}

// report prints an error, which may quote a model or a server.
func report(to io.Writer, err error, asJSON bool) {
	if asJSON {
		fmt.Fprint(to, terminal.JSON(map[string]any{"error": api.AsError(err)}))
	} else {
		fmt.Fprintln(to, "bobbin:", terminal.Text(err.Error()))
	}
}
