package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bobbin/internal/build"
	"bobbin/internal/chromium"
)

// ensureBrowser returns a browser's path. If there is none, it installs Debian's where it can.
func ensureBrowser(ctx context.Context, checkout build.Checkout) (string, error) {
	program, err := chromium.Find()
	if !errors.Is(err, chromium.ErrNotFound) || !onDebian() {
		return program, err
	}
	fmt.Println("No browser was found. Installing Debian's chromium.")
	for _, args := range [][]string{{"apt-get", "update"}, {"apt-get", "install", "--yes", "--no-install-recommends", "chromium"}} {
		if os.Geteuid() != 0 {
			args = append([]string{"sudo"}, args...)
		}
		if failure := build.Quietly(checkout.Command(ctx, []string{"DEBIAN_FRONTEND=noninteractive"}, args[0], args[1:]...)); failure != nil {
			return "", errors.Join(failure, err)
		}
	}
	return chromium.Find()
}

// onDebian leaves out Ubuntu, whose package is a snap that cannot reach the profile.
func onDebian() bool {
	release, err := os.ReadFile("/etc/os-release")
	return err == nil && slices.Contains(strings.Fields(string(release)), "ID=debian")
}

// ensureLinter returns the pinned golangci-lint. It builds one, unless .ci/run has put one in the cache.
func ensureLinter(ctx context.Context, checkout build.Checkout) (string, error) {
	pin, err := os.ReadFile(checkout.Path(".golangci-lint-version"))
	if err != nil {
		return "", err
	}
	version := string(bytes.TrimSpace(pin))
	var program string
	err = build.WithCache(ctx, "golangci-lint-"+version, func(dir string) error {
		program = filepath.Join(dir, "bin", build.Executable("golangci-lint"))
		if _, err := os.Stat(program); err == nil {
			return nil
		}
		fmt.Printf("Building golangci-lint %s into %s. This takes a few minutes, once.\n", version, dir)
		// It reads only code as new as the Go that built it, and the Go on PATH may be older than this module's.
		compiler := filepath.Join(checkout.GoRoot, "bin", build.Executable("go"))
		env := []string{"GOBIN=" + filepath.Dir(program)}
		return build.Quietly(checkout.Command(ctx, env, compiler, "install", "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v"+version))
	})
	return program, err
}
