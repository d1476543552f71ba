package main

import (
	"context"
	"fmt"
	"os"

	"bobbin/internal/build"
	"bobbin/scripts/internal/release"
)

const extensionDir = "dist/extension"

func buildAll(ctx context.Context, checkout build.Checkout) error {
	if err := checkout.Extension(ctx, checkout.Path(extensionDir)); err != nil {
		return err
	}
	fmt.Println("Built", checkout.Path(extensionDir))
	if err := checkout.Embed(ctx, checkout.Path("dist/embed")); err != nil {
		return err
	}
	fmt.Println("Built", checkout.Path("dist/embed"))
	program, err := checkout.CompanionWithApp(ctx, checkout.Path("dist"))
	if err != nil {
		return err
	}
	fmt.Println("Built", program)
	return nil
}

func packageAll(ctx context.Context, checkout build.Checkout) error {
	dir := checkout.Path("dist/packages")
	if err := release.Write(ctx, checkout, dir, os.Stdout); err != nil {
		return err
	}
	fmt.Println("The packages are in", dir)
	return nil
}
