// Package build turns a checkout into the extension, the companion and the embeddable package.
package build

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Checkout is a copy of the project's source.
type Checkout struct {
	// Root is the folder that holds go.mod.
	Root string
	// GoRoot is the root of the Go toolchain that builds it.
	GoRoot string
	// Published keeps this machine's paths out of the programs. Otherwise they share Go's cache with go run and go test.
	Published bool
}

// Find locates the checkout around the working directory.
func Find(ctx context.Context) (Checkout, error) {
	output, err := exec.CommandContext(ctx, "go", "env", "GOMOD", "GOROOT").Output()
	if err != nil {
		return Checkout{}, fmt.Errorf("run go env: %w", err)
	}
	goMod, goRoot, _ := strings.Cut(strings.TrimSuffix(string(output), "\n"), "\n")
	if filepath.Base(goMod) != "go.mod" {
		return Checkout{}, errors.New("run this inside a checkout of Bobbin")
	}
	return Checkout{Root: filepath.Dir(goMod), GoRoot: goRoot}, nil
}

// Path is the location of a file, given by its slash-separated path from the root.
func (c Checkout) Path(name string) string {
	return filepath.Join(c.Root, filepath.FromSlash(name))
}

// Command prepares a program that runs in the root, with env added to the environment.
func (c Checkout) Command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = c.Root
	command.Env = append(command.Environ(), env...)
	return command
}

// Node prepares a script from node_modules. Going through node avoids the
// launchers in .bin, which differ between systems.
func (c Checkout) Node(ctx context.Context, script string, args ...string) *exec.Cmd {
	return c.Command(ctx, nil, "node", append([]string{c.Path("node_modules/" + script)}, args...)...)
}

// Quietly runs a command, and puts its output in the error if it fails.
func Quietly(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, output)
	}
	return nil
}
