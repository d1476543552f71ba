package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// InstallPackages runs npm ci, unless node_modules already holds what the lock file lists.
func (c Checkout) InstallPackages(ctx context.Context) error {
	return WithCache(ctx, "npm", func(string) error {
		wanted, err := readLock(c.Path("package-lock.json"))
		if err != nil {
			return err
		}
		// npm writes this file last, so an install that was cut short lacks it.
		if installed, err := readLock(c.Path("node_modules/.package-lock.json")); err == nil && installed.satisfies(wanted) {
			return nil
		}
		fmt.Fprintln(os.Stderr, "Installing the npm packages.")
		err = Quietly(c.Command(ctx, nil, "npm", "ci", "--include=dev", "--no-audit", "--no-fund"))
		if errors.Is(err, exec.ErrNotFound) {
			return errors.New("npm was not found: install Node.js 20 or later from https://nodejs.org")
		}
		return err
	})
}

type lockFile struct {
	Packages map[string]struct {
		Version  string `json:"version"`
		Optional bool   `json:"optional"`
	} `json:"packages"`
}

func readLock(path string) (lockFile, error) {
	var lock lockFile
	data, err := os.ReadFile(path)
	if err != nil {
		return lock, err
	}
	if err := json.Unmarshal(data, &lock); err != nil {
		return lock, fmt.Errorf("read %s: %w", path, err)
	}
	return lock, nil
}

func (installed lockFile) satisfies(wanted lockFile) bool {
	for path, want := range wanted.Packages {
		have, present := installed.Packages[path]
		// The empty path is the project itself, and optional packages are mostly for other systems.
		if path == "" || want.Optional && !present {
			continue
		}
		if have.Version != want.Version {
			return false
		}
	}
	return true
}
