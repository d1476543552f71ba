// Package sandbox runs commands on this computer: under bubblewrap where it can, and otherwise with the user's leave.
package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"bobbin/companion/internal/sandbox/diskcopy"
	"bobbin/shared/engine"
)

// Runner is an engine.Copier and an engine.Unconfined.
type Runner struct {
	settings Settings
	// dir holds the rooms of this run.
	dir     string
	missing func() string
	// chores counts the deletions under way.
	chores sync.WaitGroup

	mu    sync.Mutex
	rooms map[string]*room
	uses  int
}

// Open starts no process. Its caller must own Bobbin's folder, as it deletes what earlier runs have left there.
func Open(dir string) (*Runner, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	all := filepath.Join(dir, "commands")
	r := &Runner{settings: Settings(dir), dir: filepath.Join(all, rand.Text()[:8]), missing: sync.OnceValue(Missing), rooms: map[string]*room{}}
	left, _ := os.ReadDir(all) // There may be no such folder yet.
	for _, run := range left {
		r.chores.Go(func() { _ = diskcopy.Remove(filepath.Join(all, run.Name())) })
	}
	return r, nil
}

// Close deletes every copy. No command may be running.
func (r *Runner) Close() error {
	r.mu.Lock()
	r.vacateBeyond(0)
	r.mu.Unlock()
	r.chores.Wait()
	return diskcopy.Remove(r.dir)
}

// Settings is where its grants and limits are kept.
func (r *Runner) Settings() Settings { return r.settings }

// NoSandbox implements engine.Unconfined.
func (r *Runner) NoSandbox() string { return r.missing() }

// Describe implements engine.Runner.
func (r *Runner) Describe() string {
	if r.missing() != "" {
		return fmt.Sprintf("It runs on the user's own computer (%s) with no sandbox, so the user is asked before each command. "+
			"It starts in a copy of the workspace, which is not at /workspace. Changes anywhere else are real, and cannot be undone.", runtime.GOOS)
	}
	granted, _ := r.settings.Read() // A command tells of a failure.
	network := "There is no network, but the thread's commands share a loopback."
	if granted.Network {
		network = "The network is open."
	}
	text := "It runs in /workspace, in a sandbox on the user's Linux computer, at full speed, with the programs in its /usr and no root. " + network +
		" Only /workspace is saved; /tmp and ~ are the thread's own, and may be emptied between commands."
	if len(granted.Folders) > 0 {
		text += " The user's other files are hidden, but for these, read-only and on PATH: " + strings.Join(granted.Folders, ", ") + "."
	}
	return text
}

// Run implements engine.Runner.
func (r *Runner) Run(ctx context.Context, command engine.Command) (engine.Exit, error) {
	files := command.Copy.(*loan)
	granted, err := r.settings.Read()
	if err != nil {
		return engine.Exit{}, err
	}
	script, err := files.room.script(command.Line)
	if err != nil {
		return engine.Exit{}, err
	}
	defer os.Remove(script)
	streams, err := openStreams(command)
	if err != nil {
		return engine.Exit{}, err
	}
	defer streams.close()
	l := launch{loan: files, granted: granted, script: script, streams: streams, started: command.Started}
	if ctx.Err() != nil {
		return engine.Exit{}, nil
	}
	if files.Begin(); r.missing() != "" {
		return l.bare(ctx)
	}
	return l.confined(ctx)
}
