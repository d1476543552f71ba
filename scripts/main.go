// Command scripts runs the project's tasks: go run ./scripts COMMAND.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"bobbin/internal/build"
	"bobbin/scripts/internal/apigen"
	"bobbin/scripts/internal/cataloggen"
)

type command struct {
	name, summary string
	run           func(ctx context.Context, checkout build.Checkout, args []string) error
}

var commands = []command{
	{"start", "Build the extension and open it in a browser", withoutArgs(start)},
	{"test", "Run every linter and test, or only the steps that are named", test},
	{"build", "Write dist/extension, dist/embed and dist/bobbin", withoutArgs(buildAll)},
	{"package", "Write the zips, the companion for every system and the npm tarball into dist/packages", withoutArgs(packageAll)},
	{"image", "Build the Linux image, unless the cache has it (--locked, --update)", buildImage},
	{"bench", "Measure the engine natively and in a browser, in every benchmark or those that are named", benchmark},
	{"screenshots", "Take the README's pictures again", withoutArgs(screenshots)},
	{"generate", "Write the TypeScript types, docs/api.md and the OpenAPI file from shared/api", withoutArgs(generate)},
	{"catalog", "Write the table of context sizes and prices from the installed price data", withoutArgs(cataloggen.Write)},
}

func main() {
	at := slices.IndexFunc(commands, func(c command) bool { return len(os.Args) > 1 && os.Args[1] == c.name })
	if at < 0 {
		fmt.Fprint(os.Stderr, "Usage: go run ./scripts COMMAND\n\n")
		for _, c := range commands {
			fmt.Fprintf(os.Stderr, "  %-12s %s\n", c.name, c.summary)
		}
		os.Exit(2)
	}
	if err := run(commands[at], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(c command, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	checkout, err := build.Find(ctx)
	if err != nil {
		return err
	}
	return c.run(ctx, checkout, args)
}

func withoutArgs(task func(context.Context, build.Checkout) error) func(context.Context, build.Checkout, []string) error {
	return func(ctx context.Context, checkout build.Checkout, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("this command takes no arguments, but got %q", args[0])
		}
		return task(ctx, checkout)
	}
}

func generate(_ context.Context, checkout build.Checkout) error {
	return apigen.Write(checkout.Root)
}
