package companion_test

import (
	"os"
	"strings"
	"testing"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

// sandboxed is a client of a host that has a sandbox.
func sandboxed(t *testing.T, dir string) client {
	t.Helper()
	c := serveOn(t, dir).client()
	if missing := call(c, api.SandboxGet, api.Empty{}).Missing; missing != "" {
		t.Skip("there is no sandbox, because " + missing)
	}
	return c
}

func needPrograms(t *testing.T) {
	t.Helper()
	for program := range strings.FieldsSeq("git jq patch sqlite3 unzip zip") {
		if _, err := os.Stat("/usr/bin/" + program); err != nil {
			t.Skipf("the suite runs /usr/bin/%s, which is not installed", program)
		}
	}
}

// tightLimits are low enough for the suite's fork loop and memory hog.
var tightLimits = api.SandboxChange{MemoryMiB: new(96), Processes: new(100)}

func TestCommandsInTheSandbox(t *testing.T) {
	t.Parallel()
	needPrograms(t)
	dir, kill := t.TempDir(), func() {}
	enginetest.Commands(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			c := sandboxed(t, dir)
			kill = c.kill
			call(c, api.SandboxSet, tightLimits)
			return c.listen("")
		},
	})
}
