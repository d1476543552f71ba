package cli_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"bobbin/companion/native"
	"bobbin/internal/build"
	"bobbin/shared/api"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "bobbin-cli-")
	if err == nil {
		defer os.RemoveAll(dir)
		var checkout build.Checkout
		if checkout, err = build.Find(context.Background()); err == nil {
			program, err = checkout.Companion(context.Background(), dir)
		}
	}
	if err != nil {
		panic(fmt.Sprint("build bobbin: ", err))
	}
	m.Run()
}

type outcome struct {
	stdout, stderr string
	code           int
}

func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), program, append([]string{"--dir", dir}, args...)...)
}

func run(t *testing.T, dir, input string, args ...string) outcome {
	t.Helper()
	return finish(t, command(t, dir, args...), input)
}

func finish(t *testing.T, cmd *exec.Cmd, input string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return outcome{stdout: stdout.String(), stderr: stderr.String(), code: cmd.ProcessState.ExitCode()}
}

func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	result := run(t, dir, "", args...)
	if result.code != 0 || result.stderr != "" {
		t.Fatalf("bobbin %q = %+v, want success", args, result)
	}
	return result.stdout
}

func fail(t *testing.T, dir, cause string, args ...string) {
	t.Helper()
	if result := run(t, dir, "", args...); result.code != 1 || result.stdout != "" || !strings.Contains(result.stderr, cause) {
		t.Errorf("bobbin %q = %+v, want exit code 1 and only an error with %q", args, result, cause)
	}
}

// inside works on a folder in this process, to set it up or to look at it.
func inside(t *testing.T, dir string, work func(api.Caller)) {
	t.Helper()
	host, err := native.Open(dir, func(api.Event) {})
	must(t, err)
	defer func() { must(t, host.Close()) }()
	work(host)
}

func call[P, R any](t *testing.T, engine api.Caller, method api.Method[P, R], params P) R {
	t.Helper()
	result, err := method.Call(t.Context(), engine, params)
	must(t, err)
	return result
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
