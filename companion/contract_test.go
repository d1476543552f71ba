// Package companion_test runs the API contract against the built program.
package companion_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"bobbin/internal/build"
	"bobbin/internal/modelserver"
	"bobbin/internal/stdiotest"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"

	// The program is built by another process, so only this makes a change to it void a cached result.
	_ "bobbin/companion/internal/cli"
)

var program string

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "bobbin-companion-"))
	defer os.RemoveAll(dir)
	program = must(must(build.Find(context.Background())).Companion(context.Background(), dir))
	m.Run()
}

func TestContractOverHTTP(t *testing.T) {
	t.Parallel()
	dir, kill := t.TempDir(), func() {}
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			c := serveOn(t, dir).client()
			kill = c.kill
			return c.listen(call(c, api.MetaGet, api.Empty{}).Stream + ":0")
		},
	})
}

func TestContractOverStdio(t *testing.T) {
	t.Parallel()
	dir, kill := t.TempDir(), func() {}
	enginetest.Contract(t, enginetest.Host{
		Serve: modelserver.Serve,
		Start: func(t *testing.T) enginetest.Session {
			kill()
			session := stdiotest.Start(t, exec.CommandContext(t.Context(), program, "--dir", dir, "api"))
			kill = session.Kill
			return session
		},
	})
}
