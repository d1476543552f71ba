package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bobbin/internal/build"
	"bobbin/scripts/internal/apigen"
)

type step struct {
	name string
	run  func(context.Context, build.Checkout) error
}

var steps = []step{
	{"generated", func(_ context.Context, checkout build.Checkout) error { return apigen.Check(checkout.Root) }},
	{"biome", npmTool("@biomejs/biome/bin/biome", "ci", "--error-on-warnings", "--colors=off")},
	{"tsc", npmTool("typescript/bin/tsc")},
	{"vitest", npmTool("vitest/vitest.mjs", "run")},
	{"build", buildAll},
	{"lint", lint(nil, "./...")},
	{"lint-wasm", lint(build.WasmEnv, "./shared/...", "./wasm/...", "./scripts/internal/bench/bare")},
	{"go", testNatively},
	{onRequest, testInNode},
}

// onRequest runs only when it is named. The browser tests already run the core as wasm.
const onRequest = "go-wasm"

// test runs the named steps, or all of them. One that fails does not stop the rest.
func test(ctx context.Context, checkout build.Checkout, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if err := checkout.InstallPackages(ctx); err != nil {
		return err
	}
	var summary strings.Builder
	var failed []string
	for _, s := range chosen {
		fmt.Printf("\n== %s\n", s.name)
		began, verdict := time.Now(), "ok"
		if err := s.run(ctx, checkout); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			fmt.Println(err)
			verdict, failed = "FAIL", append(failed, s.name)
		}
		fmt.Fprintf(&summary, "%-4s %-10s %6.1f s\n", verdict, s.name, time.Since(began).Seconds())
	}
	fmt.Print("\n", summary.String())
	if len(failed) > 0 {
		return fmt.Errorf("To repeat what failed: go run ./scripts test %s", strings.Join(failed, " "))
	}
	return nil
}

func choose(names []string) ([]step, error) {
	var known []string
	for _, s := range steps {
		known = append(known, s.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no step %q; the steps are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return (len(names) > 0 || s.name == onRequest) && !slices.Contains(names, s.name) }), nil
}

func npmTool(script string, args ...string) func(context.Context, build.Checkout) error {
	return func(ctx context.Context, checkout build.Checkout) error {
		return aloud(checkout.Node(ctx, script, args...))
	}
}

func lint(env []string, packages ...string) func(context.Context, build.Checkout) error {
	return func(ctx context.Context, checkout build.Checkout) error {
		linter, err := ensureLinter(ctx, checkout)
		if err != nil {
			return err
		}
		return aloud(checkout.Command(ctx, env, linter, append([]string{"run"}, packages...)...))
	}
}

func testNatively(ctx context.Context, checkout build.Checkout) error {
	if _, err := ensureBrowser(ctx, checkout); err != nil {
		return err
	}
	if err := ensureSandbox(ctx, checkout); err != nil {
		return err
	}
	return goTest(ctx, checkout, nil, "./...")
}

// testInNode runs the core's tests as wasm. Go's own launcher needs bash and a small environment.
func testInNode(ctx context.Context, checkout build.Checkout) error {
	launcher := fmt.Sprintf(`node --stack-size=8192 --require "%s" "%s"`,
		checkout.Path("scripts/small-env.cjs"), filepath.Join(checkout.GoRoot, "lib", "wasm", "wasm_exec_node.js"))
	return goTest(ctx, checkout, build.WasmEnv, "-short", "-exec", launcher, "./shared/...")
}

func aloud(command *exec.Cmd) error {
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}
