package main

import (
	"context"
	"os"

	"bobbin/internal/build"
	"bobbin/scripts/internal/bench"
)

func benchmark(ctx context.Context, checkout build.Checkout, names []string) error {
	plan, err := bench.Choose(names)
	if err != nil {
		return err
	}
	if plan.NeedsBrowser() {
		if _, err := ensureBrowser(ctx, checkout); err != nil {
			return err
		}
	}
	return plan.Run(ctx, checkout, os.Stdout)
}

func screenshots(ctx context.Context, checkout build.Checkout) error {
	if _, err := ensureBrowser(ctx, checkout); err != nil {
		return err
	}
	return bench.Screenshots(ctx, checkout)
}
