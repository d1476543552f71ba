//go:build unix

package linux_test

import (
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"bobbin/internal/build"
	"bobbin/internal/image"
	"bobbin/internal/linux"
	"bobbin/shared/engine"
)

// watched is the real emulator under Node. The browser tests cover what commands can do.
type watched struct {
	*image.NodeMachine
	paused, closed func()
}

func (w watched) Send(packet []byte) {
	if w.NodeMachine.Send(packet); packet[0] == linux.Pause {
		w.paused()
	}
}

func (w watched) Close() {
	w.NodeMachine.Close()
	w.closed()
}

type life struct {
	*image.NodeMachine
	paused, closed chan struct{}
}

func newRunner(t *testing.T, pace linux.Pace) (*linux.Runner, chan life) {
	checkout, err := build.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dir, err := checkout.Image(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	lives := make(chan life, 8)
	runner := linux.New(func(receive func([]byte)) linux.Machine {
		l := life{image.StartUnderNode(context.Background(), dir, image.FromSnapshot, receive), make(chan struct{}), make(chan struct{})}
		lives <- l
		return watched{l.NodeMachine, sync.OnceFunc(func() { close(l.paused) }), func() { close(l.closed) }}
	}, pace)
	t.Cleanup(runner.Close)
	return runner, lives
}

func wantOutput(t *testing.T, runner *linux.Runner, line, want string) {
	t.Helper()
	var output strings.Builder
	if _, err := runner.Run(t.Context(), engine.Command{Thread: "a", Line: line, Output: &output}); err != nil || output.String() != want {
		t.Fatalf("%s gives %q and %v, want %q", line, &output, err, want)
	}
}

func TestAnIdleMachineIsPausedAndThenReleased(t *testing.T) {
	t.Parallel()
	runner, lives := newRunner(t, linux.Pace{Beat: 50 * time.Millisecond, Hung: time.Minute, Release: 2 * time.Second})
	wantOutput(t, runner, "echo kept >/tmp/a", "")
	first := <-lives
	<-first.paused
	wantOutput(t, runner, "echo $(</tmp/a)", "kept\n")
	<-first.closed
	wantOutput(t, runner, "echo /tmp/*", "/tmp/*\n")
}

func TestAMachineThatHangsOrDiesIsReplaced(t *testing.T) {
	t.Parallel()
	runner, lives := newRunner(t, linux.Pace{Beat: 100 * time.Millisecond, Hung: 10 * time.Second, Release: time.Hour})
	for signal, cause := range map[syscall.Signal]string{syscall.SIGSTOP: "stopped answering", syscall.SIGKILL: "Linux failed"} {
		wantOutput(t, runner, "echo up", "up\n")
		_, err := runner.Run(t.Context(), engine.Command{Thread: "a", Line: "sleep 600", Started: func() { _ = (<-lives).Process.Process.Signal(signal) }})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Fatalf("after %s, the command ends with %v", signal, err)
		}
	}
	wantOutput(t, runner, "echo up", "up\n")
}
