package engine

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

func init() {
	handle(api.TerminalOpen, (*Engine).openTerminal)
	handle(api.TerminalType, (*Engine).writeTerminal)
	handle(api.TerminalClose, (*Engine).closeTerminal)
}

func (e *Engine) openTerminal(_ context.Context, params api.TerminalParams) (opened api.Terminal, err error) {
	const mostCells = 1000
	switch {
	case e.ports.Runner == nil:
		return opened, api.Errorf(api.Unavailable, "This host cannot run commands.")
	case min(params.Columns, params.Rows) < 1 || max(params.Columns, params.Rows) > mostCells:
		return opened, api.Errorf(api.Invalid, "A terminal has from 1 to %d columns and rows.", mostCells)
	}
	err = e.withThread(params.Thread, func(t *thread) error {
		if t.liveTerminal() == nil {
			if err := t.checkStaying(); err != nil {
				return err
			}
			if err := t.openTerminal(); err != nil {
				return err
			}
		}
		opened = api.Terminal{Source: t.terminal.source, Isolation: isolationOf(t.terminal.runner)}
		return t.terminal.send(port.TerminalInput{Columns: params.Columns, Rows: params.Rows})
	})
	return opened, err
}

func (e *Engine) writeTerminal(_ context.Context, params api.TerminalWrite) (api.Empty, error) {
	if len(params.Data) > api.MaxCommandBytes {
		return api.Empty{}, api.Errorf(api.Limit, "A terminal takes %d KiB at a time. Save more than that as a file.", api.MaxCommandBytes>>10)
	}
	return api.Empty{}, e.withThread(params.Thread, func(t *thread) error {
		if t.liveTerminal() == nil {
			return api.Errorf(api.Conflict, "The thread's terminal is not open. Open it again.")
		}
		return t.terminal.send(port.TerminalInput{Data: params.Data})
	})
}

func (e *Engine) closeTerminal(ctx context.Context, ref api.ThreadRef) (api.Empty, error) {
	var open *terminal
	err := e.withThread(ref.Thread, func(t *thread) error {
		open = t.liveTerminal()
		return nil
	})
	if open != nil {
		open.await(ctx, true)
	}
	return api.Empty{}, err
}
