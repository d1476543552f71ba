package debian

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrGone means that a source no longer has a pinned version.
var ErrGone = errors.New("a pinned package is gone")

// Source has packages. It need not be trusted.
type Source interface {
	// Fetch puts the packages' files into dir, under any names.
	Fetch(ctx context.Context, pins []Pin, dir string) error
}

// Archive keeps every version that Debian has ever had, with its source.
const Archive = "https://snapshot.debian.org"

// Web is a list of URLs under which a pin's file may be. They are tried in order.
type Web []string

// ArchiveAt is the archive as it was at a moment.
func ArchiveAt(moment string) Web {
	return Web{Archive + "/archive/debian/" + moment, Archive + "/archive/debian-security/" + moment}
}

// Fetch implements Source.
func (w Web) Fetch(ctx context.Context, pins []Pin, dir string) error {
	for _, pin := range pins {
		err := ErrGone
		for _, base := range w {
			if errors.Is(err, ErrGone) {
				err = download(ctx, strings.TrimRight(strings.TrimSpace(base), "/")+"/"+pin.File, filepath.Join(dir, pin.Name))
			}
		}
		if err != nil {
			return fmt.Errorf("fetch %s %s: %w", pin.Name, pin.Version, err)
		}
	}
	return nil
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return ErrGone
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// Cache is a folder of packages, each named by its digest.
type Cache string

func (c Cache) path(digest string) string { return filepath.Join(string(c), digest+".deb") }

// Missing lists the pins that the cache lacks.
func (c Cache) Missing(pins []Pin) []Pin {
	return slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool {
		_, err := os.Stat(c.path(pin.SHA256))
		return err == nil
	})
}

// Fill fetches what is missing. What arrived before a failure is kept.
func (c Cache) Fill(ctx context.Context, from Source, pins []Pin) error {
	missing := c.Missing(pins)
	if len(missing) == 0 {
		return nil
	}
	incoming := filepath.Join(string(c), "incoming")
	if err := os.MkdirAll(incoming, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(incoming)
	failure := from.Fetch(ctx, missing, incoming)
	files, err := os.ReadDir(incoming)
	for _, file := range files {
		name := filepath.Join(incoming, file.Name())
		content, err := os.ReadFile(name)
		if err == nil {
			err = os.Rename(name, c.path(fmt.Sprintf("%x", sha256.Sum256(content))))
		}
		if err != nil {
			return err
		}
	}
	if missing = c.Missing(pins); failure == nil && len(missing) > 0 {
		return fmt.Errorf("the file of %s %s does not have its pinned digest", missing[0].Name, missing[0].Version)
	}
	return errors.Join(failure, err)
}
