package debian

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Apt uses this machine's own sources and keys, with a state of its own.
type Apt struct {
	// Dir holds that state.
	Dir     string
	updated bool
}

// HasApt reports whether this machine's sources are those of the release.
func HasApt() bool {
	release, err := os.ReadFile("/etc/os-release")
	fields := strings.Fields(string(release))
	return err == nil && slices.Contains(fields, "ID=debian") && slices.Contains(fields, "VERSION_CODENAME="+Release)
}

// Index lists the current versions, whose signatures apt has checked.
func (a *Apt) Index(ctx context.Context) (Index, error) {
	list, err := a.run(ctx, a.Dir, "apt-cache", "dumpavail")
	if err != nil {
		return nil, err
	}
	return ReadIndex(bytes.NewReader(list))
}

// Fetch implements Source.
func (a *Apt) Fetch(ctx context.Context, pins []Pin, dir string) error {
	args := []string{"download"}
	for _, pin := range pins {
		args = append(args, pin.Name+"="+pin.Version)
	}
	_, err := a.run(ctx, dir, "apt-get", args...)
	if err != nil && (strings.Contains(err.Error(), "was not found") || strings.Contains(err.Error(), "Unable to locate package")) {
		return fmt.Errorf("%w: %w", ErrGone, err)
	}
	return err
}

func (a *Apt) run(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	if !a.updated {
		a.updated = true
		if err := os.MkdirAll(filepath.Join(a.Dir, "lists", "partial"), 0o755); err != nil {
			return nil, err
		}
		if _, err := a.run(ctx, a.Dir, "apt-get", "update"); err != nil {
			return nil, err
		}
	}
	var options []string
	for _, option := range []string{
		"APT::Architecture=i386", "APT::Architectures=i386", "Acquire::Languages=none", "Acquire::Retries=3",
		"Dir::State::Lists=" + filepath.Join(a.Dir, "lists"), "Dir::State::status=" + os.DevNull, "Dir::Cache=" + a.Dir,
	} {
		options = append(options, "-o", option)
	}
	command := exec.CommandContext(ctx, program, append(options, args...)...)
	var log strings.Builder
	command.Dir, command.Stderr, command.Env = dir, &log, append(os.Environ(), "LC_ALL=C")
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &log)
	}
	return output, nil
}
