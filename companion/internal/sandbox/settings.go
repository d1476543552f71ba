package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gofrs/flock"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
)

// Settings is Bobbin's folder. The settings are read from it for each command, so any process may change them.
type Settings string

const mostFolders = 64

func (s Settings) file() string { return filepath.Join(string(s), "sandbox.json") }

// Read gives the defaults, which grant nothing, until a setting is changed.
func (s Settings) Read() (api.SandboxSettings, error) {
	defaults := api.SandboxSettings{Folders: []string{}, MemoryMiB: 4096, Processes: 2048}
	text, err := os.ReadFile(s.file())
	if errors.Is(err, fs.ErrNotExist) {
		return defaults, nil
	}
	saved := defaults
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &saved)
	}
	if err != nil {
		return defaults, api.Errorf(api.Corrupt, "The sandbox's settings cannot be read: %w. Mend or delete sandbox.json in Bobbin's folder.", err)
	}
	return saved, nil
}

// Change makes all of a change, or none of it.
func (s Settings) Change(change api.SandboxChange) (now api.SandboxSettings, err error) {
	lock := flock.New(s.file() + ".lock")
	if err := errors.Join(durable.MkdirAll(string(s)), lock.Lock()); err != nil {
		return now, api.Errorf(api.Unavailable, "The sandbox's settings cannot be changed: %w.", err)
	}
	defer lock.Close()
	if now, err = s.Read(); err != nil {
		return now, err
	}
	if change.Network != nil {
		now.Network = *change.Network
	}
	if err := errors.Join(
		setWithin(&now.MemoryMiB, change.MemoryMiB, 64, 1<<24, "MiB of memory"), setWithin(&now.Processes, change.Processes, 16, 1<<20, "processes"),
	); err != nil {
		return now, err
	}
	if now.Folders, err = s.changeFolders(now.Folders, change); err != nil {
		return now, err
	}
	if err := durable.Replace(s.file(), func(to io.Writer) error { return json.NewEncoder(to).Encode(now) }); err != nil {
		return now, api.Errorf(api.Unavailable, "The sandbox's settings could not be saved: %w.", err)
	}
	return now, nil
}

func setWithin(setting, value *int, least, most int, unit string) error {
	switch {
	case value == nil:
	case *value < least || *value > most:
		return api.Errorf(api.Invalid, "A command can be given from %d to %d %s.", least, most, unit)
	default:
		*setting = *value
	}
	return nil
}

func (s Settings) changeFolders(folders []string, change api.SandboxChange) ([]string, error) {
	for _, typed := range change.Revoke {
		at := slices.IndexFunc(folders, func(folder string) bool { return folder == tidy(typed) || folder == resolved(tidy(typed)) })
		if at < 0 {
			return nil, api.Errorf(api.NotFound, "%.200q is not granted.", typed)
		}
		folders = slices.Delete(folders, at, at+1)
	}
	for _, typed := range change.Grant {
		folder, err := s.grantable(tidy(typed))
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(folders, folder):
		case len(folders) >= mostFolders:
			return nil, api.Errorf(api.Limit, "%d folders are granted, which is the limit. Revoke one first.", mostFolders)
		default:
			folders = append(folders, folder)
		}
	}
	return folders, nil
}

func tidy(typed string) string {
	path := strings.TrimSpace(typed)
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	return filepath.Clean(path)
}

// grantable gives a folder's real path, unless showing it would undo the sandbox.
func (s Settings) grantable(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", api.Errorf(api.Invalid, "Give the whole path of %.200q, from / or ~.", path)
	}
	folder, own := resolved(path), resolved(string(s))
	home, _ := os.UserHomeDir()
	refuse := func(because string) (string, error) {
		return "", api.Errorf(api.Invalid, "%.200q cannot be granted: %s.", path, because)
	}
	switch info, err := os.Stat(folder); {
	case err != nil || !info.IsDir():
		return refuse("there is no such folder on the host")
	case strings.ContainsRune(folder, os.PathListSeparator) || strings.ContainsFunc(folder, unicode.IsControl):
		return refuse("its name cannot go in PATH")
	case home != "" && within(resolved(home), folder):
		return refuse("it holds your whole home folder. Grant the toolchain's own")
	case within(own, folder) || within(folder, own):
		return refuse("Bobbin's threads and keys are there")
	case slices.ContainsFunc(strings.Fields("/proc /sys /dev /run /workspace"), func(kept string) bool { return within(folder, kept) }),
		slices.Contains(strings.Fields("/etc /home /home/bobbin /tmp /var /var/tmp"), folder):
		return refuse("the sandbox has its own")
	}
	return folder, nil
}

// resolved follows every link, if it can.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
