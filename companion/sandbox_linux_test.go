package companion_test

import (
	"crypto/rand"
	"net"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/companion/internal/sandbox"
	"bobbin/internal/stdiotest"
	"bobbin/shared/api"
)

func TestTheNetworkGrantLeavesOutAbstractSockets(t *testing.T) {
	t.Parallel()
	needPrograms(t)
	const scoping = 6
	if version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 || version < scoping {
		t.Skip("this kernel's Landlock cannot hide abstract sockets")
	}
	s, name := sandboxed(t, t.TempDir()).shell(), rand.Text()
	defer must(new(net.ListenConfig).Listen(t.Context(), "unix", "@"+name)).Close()
	call(s.client, api.SandboxSet, api.SandboxChange{Network: new(true)})
	wantParts(t, s.bash(`perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new("\x00`+name+`") or print $!'`), "Operation not permitted")
}

func TestACommandCannotFillTheDisk(t *testing.T) {
	t.Parallel()
	if missing := sandbox.Missing(); missing != "" {
		t.Skip("there is no sandbox, because " + missing)
	}
	// The host runs with a small disk of its own.
	dir := t.TempDir()
	small := stdiotest.Start(t, exec.CommandContext(t.Context(), "bwrap",
		"--dev-bind", "/", "/", "--unshare-user", "--die-with-parent", "--size", "67108864", "--tmpfs", dir, program, "--dir", dir, "api"))
	if missing := must(api.SandboxGet.Call(t.Context(), small, api.Empty{})).Missing; missing != "" {
		t.Skip("there is no sandbox within a sandbox, because " + missing)
	}
	thread := must(api.ThreadsCreate.Call(t.Context(), small, api.CreateParams{})).ID
	source := must(api.TerminalOpen.Call(t.Context(), small, api.TerminalParams{Thread: thread, Columns: 200, Rows: 24})).Source
	must(api.TerminalType.Call(t.Context(), small, api.TerminalWrite{Thread: thread, Data: []byte("head -c 40M /dev/zero >/tmp/full; sleep 600\r")}))
	var read api.Output
	soon(t, "the shell's end", func() bool {
		read = must(api.OutputRead.Call(t.Context(), small, api.OutputParams{Thread: thread, Source: source}))
		return !read.Running
	})
	wantParts(t, string(read.Data), "disk is nearly full")
}
