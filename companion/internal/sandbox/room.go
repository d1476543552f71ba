package sandbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"bobbin/companion/internal/sandbox/diskcopy"
	"bobbin/shared/api"
	"bobbin/shared/engine"
)

const (
	// idleRooms is how many threads keep their copies and temporary files while they run nothing, and idleTime for how long.
	idleRooms = 8
	idleTime  = time.Hour
	// spareCopies is how many of a thread's copies are kept, so that a command beside a job finds one too.
	spareCopies = 2
)

// room is what one thread's commands share: /tmp, the home folder and a network.
type room struct {
	thread, dir string
	network     network

	// The runner's lock guards the rest. lent counts the copies in use, and used orders it among the rooms.
	spare      []*diskcopy.Folder
	lent, used int
	forgotten  bool
	idle       *time.Timer
}

// loan is an engine.Copy and an engine.Forwarder.
type loan struct {
	*diskcopy.Folder
	runner *Runner
	room   *room

	mu sync.Mutex
	// shared means that the command has the computer's own network.
	shared, over bool
	forwarding   *forwarding
}

// launch is a command that is about to start.
type launch struct {
	*loan
	granted api.SandboxSettings
	// script is the path of its source.
	script  string
	streams *streams
	started func()
}

// Copy implements engine.Copier.
func (r *Runner) Copy(_ context.Context, command engine.Command) (_ engine.Copy, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uses++
	in := r.rooms[command.Thread]
	if in == nil {
		in = &room{thread: command.Thread, dir: filepath.Join(r.dir, strconv.Itoa(r.uses))}
		if err := in.furnish(); err != nil {
			return nil, err
		}
		in.idle = time.AfterFunc(idleTime, func() { r.expire(in) })
		r.rooms[command.Thread] = in
	}
	l := &loan{runner: r, room: in}
	if last := len(in.spare) - 1; last >= 0 {
		l.Folder, in.spare = in.spare[last], in.spare[:last]
	} else if l.Folder, err = diskcopy.Make(in.path(strconv.Itoa(r.uses))); err != nil {
		return nil, err
	}
	in.lent++
	return l, nil
}

func (in *room) path(name string) string { return filepath.Join(in.dir, name) }

// etc is the sandbox's own part of /etc. A command's processes end with it, so git must not leave any work to the background.
var etc = map[string]string{
	"passwd":    "bobbin:x:1000:1000::/home/bobbin:/bin/bash\n",
	"group":     "bobbin:x:1000:\n",
	"hosts":     "127.0.0.1 localhost bobbin\n::1 localhost\n",
	"gitconfig": "[user]\nname = Bobbin\nemail = bobbin@localhost\n[init]\ndefaultBranch = main\ntemplateDir =\n[gc]\nautoDetach = false\n[maintenance]\nauto = false\n",
}

const bashrc = `PS1='\[\e[1m\]\w\[\e[0m\] \$ '` + "\n"

func (in *room) furnish() error {
	err := errors.Join(os.MkdirAll(in.path("tmp"), 0o700), os.MkdirAll(in.path("home"), 0o700), os.WriteFile(in.path("home/.bashrc"), []byte(bashrc), 0o600))
	for name, text := range etc {
		err = cmp.Or(err, os.WriteFile(in.path(name), []byte(text), 0o600))
	}
	return err
}

func (in *room) script(line string) (path string, err error) {
	file, err := os.CreateTemp(in.dir, "script")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(line)
	return file.Name(), errors.Join(err, file.Close())
}

// Close implements engine.Copy.
func (l *loan) Close(sound bool) {
	l.endForwarding()
	r, in := l.runner, l.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if sound && len(in.spare) < spareCopies {
		in.spare = append(in.spare, l.Folder)
	} else {
		r.chores.Go(func() { _ = l.Discard() }) // What cannot be deleted is tried again at the next start.
	}
	r.uses++
	in.idle.Reset(idleTime)
	if in.lent, in.used = in.lent-1, r.uses; in.forgotten && in.lent == 0 {
		r.vacate(in)
	}
	r.vacateBeyond(idleRooms)
}

// Forget deletes what a thread has left, as soon as it runs nothing.
func (r *Runner) Forget(thread string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if in := r.rooms[thread]; in != nil {
		if in.forgotten = true; in.lent == 0 {
			r.vacate(in)
		}
	}
}

func (r *Runner) expire(in *room) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rooms[in.thread] == in && in.lent == 0 {
		r.vacate(in)
	}
}

// vacateBeyond frees the idle rooms but for the most recently used.
func (r *Runner) vacateBeyond(keep int) {
	idle := slices.DeleteFunc(slices.Collect(maps.Values(r.rooms)), func(in *room) bool { return in.lent > 0 })
	slices.SortFunc(idle, func(a, b *room) int { return b.used - a.used })
	for _, in := range idle[min(keep, len(idle)):] {
		r.vacate(in)
	}
}

func (r *Runner) vacate(in *room) {
	delete(r.rooms, in.thread)
	in.idle.Stop()
	r.chores.Go(func() {
		in.network.close()
		for _, spare := range in.spare {
			_ = spare.Discard()
		}
		_ = diskcopy.Remove(in.dir)
	})
}
