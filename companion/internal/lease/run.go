package lease

import (
	"context"
	"math"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Start answers runner.start.
func (s *Service) Start(ctx context.Context, params api.LeaseStart) (api.Empty, error) {
	switch cause := s.runner.NoSandbox(); {
	case len(params.Command) > api.MaxCommandBytes || strings.ContainsRune(params.Command, 0):
		return api.Empty{}, api.Errorf(api.Invalid, "A command has at most %d KiB, and no NUL.", api.MaxCommandBytes>>10)
	case cause != "" && !params.Allowed:
		return api.Empty{}, api.Errorf(api.Forbidden, "There is no sandbox, because %s, so the user must be asked first. Try again.", cause)
	}
	return api.Empty{}, s.with(ctx, params.LeaseRef, func(l *lease) error {
		// A newer epoch thus finds the command either running, or never to run.
		l.workspace.mu.Lock()
		defer l.workspace.mu.Unlock()
		return s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
			if l.exited != nil {
				return nil
			}
			if err := l.workspace.begin(l.params); err != nil {
				return err
			}
			l.start(params)
			return nil
		})
	})
}

func (l *lease) start(params api.LeaseStart) {
	command := engine.Command{Thread: l.workspace.key, Line: params.Command, Copy: l.files, Output: &l.output, Started: func() {}}
	if l.exited, l.terminal = make(chan struct{}), params.Terminal; l.terminal {
		command.Terminal = l.input
	}
	go func() {
		defer close(l.exited)
		exit, err := l.service.runner.Run(l.running, command)
		told := api.CommandExit{Code: exit.Code, OutOfMemory: exit.OutOfMemory, TooManyProcesses: exit.TooManyProcesses, LeftRunning: exit.LeftRunning}
		switch {
		case l.life.Err() != nil:
			return // The device finds the lease lost, and not an exit that it could take for the command's own.
		case err != nil:
			told.Failure = err.Error()
		case l.running.Err() != nil:
			told.Code = 128 + 9
		}
		l.output.end(told)
	}()
}

// Stop answers runner.stop.
func (s *Service) Stop(ctx context.Context, ref api.LeaseRef) (api.Empty, error) {
	return api.Empty{}, s.with(ctx, ref, func(l *lease) error {
		l.stop()
		return nil
	})
}

// Write answers runner.write.
func (s *Service) Write(ctx context.Context, params api.LeaseInput) (api.Empty, error) {
	if len(params.Data) > api.MaxCommandBytes || min(params.Columns, params.Rows) < 0 || max(params.Columns, params.Rows) > math.MaxUint16 {
		return api.Empty{}, api.Errorf(api.Invalid, "A terminal takes %d KiB at a time, and up to %d columns and rows.", api.MaxCommandBytes>>10, math.MaxUint16)
	}
	return api.Empty{}, s.with(ctx, params.LeaseRef, func(l *lease) error {
		l.typing.Lock()
		defer l.typing.Unlock()
		_, err := l.inputs.take(params.Step, func() (api.Empty, error) {
			select {
			case l.input <- engine.TerminalInput{Data: params.Data, Columns: params.Columns, Rows: params.Rows}:
				return api.Empty{}, nil
			default:
				return api.Empty{}, api.Errorf(api.Limit, "The terminal is not reading its input. Wait, or close it.")
			}
		})
		return err
	})
}

// Forward answers runner.forward.
func (s *Service) Forward(ctx context.Context, params api.LeaseForward) (forward api.Forward, err error) {
	if forward.Port = params.Port; params.Port < 0 || params.Port > math.MaxUint16 {
		return forward, api.Errorf(api.Invalid, "There is no port %d.", params.Port)
	}
	err = s.withFiles(ctx, params.LeaseRef, func(l *lease) error {
		forward.URL, err = l.files.(engine.Forwarder).Forward(ctx, params.Port)
		return err
	})
	return forward, err
}
