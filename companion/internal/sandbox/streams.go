package sandbox

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creack/pty"

	"bobbin/shared/engine"
)

// streams is a command's pipe or terminal.
type streams struct {
	ours, theirs *os.File
	terminal     bool
	// silent is closed once nobody holds their end, and all that was written is passed on.
	silent chan struct{}
	ended  atomic.Bool
	closed chan struct{}
	typing sync.WaitGroup
}

func openStreams(command engine.Command) (s *streams, err error) {
	s = &streams{terminal: command.Terminal != nil, silent: make(chan struct{}), closed: make(chan struct{})}
	if s.terminal {
		s.ours, s.theirs, err = openTerminal()
	} else {
		s.ours, s.theirs, err = os.Pipe()
	}
	if err != nil {
		return nil, err
	}
	if s.terminal {
		s.typing.Go(func() { s.passInput(command.Terminal) })
	}
	go s.passOutput(command.Output)
	return s, nil
}

// input is nil without a terminal, which gives a process an empty one.
func (s *streams) input() io.Reader {
	if s.terminal {
		return s.theirs
	}
	return nil
}

func (s *streams) passInput(inputs <-chan engine.TerminalInput) {
	for {
		select {
		case <-s.closed:
			return
		case input := <-inputs:
			// Both fail only once the shell is gone.
			if input.Columns > 0 {
				_ = pty.Setsize(s.ours, &pty.Winsize{Cols: uint16(input.Columns), Rows: uint16(input.Rows)})
			}
			_, _ = s.ours.Write(input.Data)
		}
	}
}

// A command can hand its output to a process that outlives it. So after its end,
// the reading stops at a pause, or past what a pipe can hold.
const (
	lastPause = time.Second
	lastBytes = 2 << 20
)

func (s *streams) passOutput(to io.Writer) {
	defer close(s.silent)
	buffer := make([]byte, 32<<10)
	for late := 0; late < lastBytes; {
		ended := s.ended.Load()
		if ended {
			_ = s.ours.SetReadDeadline(time.Now().Add(lastPause))
		}
		count, err := s.ours.Read(buffer)
		if count > 0 {
			_, _ = to.Write(buffer[:count])
		}
		if err != nil {
			return
		}
		if ended {
			late += count
		}
	}
}

// close returns once all of the output is passed on.
func (s *streams) close() {
	_ = s.theirs.Close()
	s.ended.Store(true)
	if s.ours.SetReadDeadline(time.Now().Add(lastPause)) != nil {
		// A pipe on Windows has no deadline.
		defer time.AfterFunc(lastPause, func() { _ = s.ours.Close() }).Stop()
	}
	<-s.silent
	close(s.closed)
	_ = s.ours.SetWriteDeadline(time.Now())
	s.typing.Wait()
	_ = s.ours.Close()
}
