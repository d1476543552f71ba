package e2e

import (
	"bufio"
	"context"
	"flag"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/internal/build"
)

var givenCompanion = flag.String("companion", "", "serve with this bobbin `program`, and do not build one")

var builtCompanion = sync.OnceValues(func() (string, error) {
	if *givenCompanion != "" {
		return *givenCompanion, nil
	}
	checkout, err := build.Find(context.Background())
	if err != nil {
		return "", err
	}
	return checkout.CompanionWithApp(context.Background(), browser.Scratch())
})

// companion is the shipped bobbin program, serving a folder of its own.
type companion struct {
	t                 *testing.T
	program, dir, url string
	kill              func()
}

func serveCompanion(t *testing.T) *companion {
	program, err := builtCompanion()
	c := &companion{t: t, dir: t.TempDir(), program: program}
	c.must(err)
	c.serve("127.0.0.1:0")
	return c
}

func (c *companion) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *companion) command(args ...string) *exec.Cmd {
	return exec.CommandContext(c.t.Context(), c.program, append([]string{"--dir", c.dir}, args...)...)
}

func (c *companion) run(args ...string) string {
	c.t.Helper()
	out, err := c.command(args...).Output()
	c.must(err)
	return strings.TrimSpace(string(out))
}

func (c *companion) serve(address string) {
	host := c.command("serve", "--listen", address)
	out, err := host.StdoutPipe()
	c.must(err)
	c.must(host.Start())
	c.kill = func() {
		_ = host.Process.Kill()
		_ = host.Wait()
	}
	c.t.Cleanup(c.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	c.must(err)
	c.url = strings.TrimSpace(line)
}
