// Command bobbin runs Bobbin's engine outside the browser.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"bobbin/companion/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	// With this, a closed output is an error to handle, and not the end of the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	os.Exit(cli.Main(ctx))
}
