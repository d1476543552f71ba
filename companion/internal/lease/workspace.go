package lease

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
)

// workspace is what the host has of one of a device's threads.
type workspace struct {
	// key is safe as a file's name, and is no id of a thread of the host's own.
	key     string
	content content

	// mu orders the opens and starts, and guards the note, which is nil until it is read.
	mu       sync.Mutex
	note     *note
	notePath string

	// The service's lock guards the rest. users counts its leases and opens.
	users int
	used  time.Time
	idle  *time.Timer
}

// note is the newest epoch, and the attempts that were started in it.
type note struct {
	Epoch    int64    `json:"epoch"`
	Attempts []string `json:"attempts"`
}

const (
	noteSuffix = ".json"
	// A workspace's files are deleted when it has run nothing for idleTime, or when so many others have been used since.
	idleTime       = time.Hour
	idleWorkspaces = 8
)

// admit refuses an attempt that must not act.
func (w *workspace) admit(params api.LeaseParams) error {
	if w.note == nil {
		var saved note
		text, err := os.ReadFile(w.notePath)
		if err == nil {
			err = json.Unmarshal(text, &saved)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return api.Errorf(api.Unavailable, "The host cannot tell which commands it has run: %w.", err)
		}
		w.note = &saved
	}
	switch {
	case params.Epoch < w.note.Epoch:
		return api.Errorf(api.Conflict, "The thread has a newer owner, so this command is not run.")
	case params.Epoch > w.note.Epoch:
		w.note = &note{Epoch: params.Epoch}
	case slices.Contains(w.note.Attempts, params.Attempt):
		return api.Errorf(api.Conflict, "This attempt has been started before, and is not run again.")
	}
	return nil
}

// begin returns once the attempt is on disk. Only then may it act.
func (w *workspace) begin(params api.LeaseParams) error {
	if err := w.admit(params); err != nil {
		return err
	}
	w.note.Attempts = append(w.note.Attempts, params.Attempt)
	err := durable.MkdirAll(filepath.Dir(w.notePath))
	if err == nil {
		err = durable.Replace(w.notePath, func(to io.Writer) error { return json.NewEncoder(to).Encode(w.note) })
	}
	if err != nil {
		return api.Errorf(api.Unavailable, "The host could not note the command, so it did not run it: %w.", err)
	}
	return nil
}

func (s *Service) use(key string) *workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.workspaces[key]
	if w == nil {
		w = &workspace{key: key, notePath: filepath.Join(s.dir, key+noteSuffix), content: content{dir: s.dir}}
		w.idle = time.AfterFunc(idleTime, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if w.users == 0 && s.workspaces[key] == w {
				s.drop(w)
			}
		})
		s.workspaces[key] = w
	}
	w.users++
	return w
}

func (s *Service) release(w *workspace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.users--; w.users > 0 {
		return
	}
	w.used = time.Now()
	w.idle.Reset(idleTime)
	w.content.trim()
	s.dropIdleBeyond(idleWorkspaces)
}

func (s *Service) dropIdleBeyond(keep int) {
	idle := slices.DeleteFunc(slices.Collect(maps.Values(s.workspaces)), func(w *workspace) bool { return w.users > 0 })
	slices.SortFunc(idle, func(a, b *workspace) int { return b.used.Compare(a.used) })
	for _, w := range idle[min(keep, len(idle)):] {
		s.drop(w)
	}
}

func (s *Service) drop(w *workspace) {
	delete(s.workspaces, w.key)
	w.idle.Stop()
	w.content.clear()
	s.runner.Forget(w.key)
}
