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
	if failure := aptInstall(ctx, checkout, "chromium"); failure != nil {
		return "", errors.Join(failure, err)
	}
	return chromium.Find()
}

// ensureSandbox installs bubblewrap, and what the tests run in it, where it can. Elsewhere, those tests are skipped.
func ensureSandbox(ctx context.Context, checkout build.Checkout) error {
	var lacking []string
	for program := range strings.FieldsSeq("bwrap git jq patch sqlite3 unzip zip") {
		if _, err := os.Stat("/usr/bin/" + program); err != nil {
			lacking = append(lacking, strings.Replace(program, "bwrap", "bubblewrap", 1))
		}
	}
	if len(lacking) == 0 || !onDebian() {
		return nil
	}
	fmt.Printf("Installing Debian's %s, for the tests of the sandbox.\n", strings.Join(lacking, ", "))
	return aptInstall(ctx, checkout, lacking...)
}

func aptInstall(ctx context.Context, checkout build.Checkout, packages ...string) error {
	for _, args := range [][]string{{"apt-get", "update"}, append([]string{"apt-get", "install", "--yes", "--no-install-recommends"}, packages...)} {
		if os.Geteuid() != 0 {
			args = append([]string{"sudo"}, args...)
		}
		if err := build.Quietly(checkout.Command(ctx, []string{"DEBIAN_FRONTEND=noninteractive"}, args[0], args[1:]...)); err != nil {
			return err
		}
	}
	return nil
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
