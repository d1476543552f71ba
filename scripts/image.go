package main

import (
	"context"
	"flag"
	"fmt"

	"bobbin/internal/build"
)

func buildImage(ctx context.Context, checkout build.Checkout, args []string) error {
	flags := flag.NewFlagSet("image", flag.ExitOnError)
	locked := flags.Bool("locked", false, "fail if a pinned package is gone, instead of taking the current version")
	update := flags.Bool("update", false, "first pin the current versions")
	if _ = flags.Parse(args); flags.NArg() > 0 {
		return fmt.Errorf("image takes only --locked and --update, but got %q", flags.Arg(0))
	}
	if *update {
		if err := checkout.UpdateImageLock(ctx); err != nil {
			return err
		}
	}
	dir, err := checkout.Image(ctx, *locked)
	if err == nil {
		fmt.Println("The Linux image is in", dir)
	}
	return err
}
