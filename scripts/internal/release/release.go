// Package release writes the files that users download.
package release

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"bobbin/internal/build"
	"bobbin/shared/api"
)

var systems = []build.System{
	{OS: "linux", Arch: "amd64"}, {OS: "linux", Arch: "arm64"},
	{OS: "darwin", Arch: "amd64"}, {OS: "darwin", Arch: "arm64"},
	{OS: "windows", Arch: "amd64"}, {OS: "windows", Arch: "arm64"},
}

const prefix = "bobbin-" + api.Version

type release struct {
	checkout     build.Checkout
	dir, scratch string
	notices      []byte
	progress     io.Writer
}

// Write replaces dir with every package. The checksums come last, so a folder that has them is whole.
func Write(ctx context.Context, checkout build.Checkout, dir string, progress io.Writer) (err error) {
	checkout.Published = true
	r := release{checkout: checkout, dir: dir, progress: progress}
	if r.notices, err = notices(ctx, checkout); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", "bobbin-release-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), r.addNotices(dir)); err != nil {
		return err
	}
	if err := r.extension(ctx); err != nil {
		return err
	}
	if err := r.npm(ctx); err != nil {
		return err
	}
	for _, system := range systems {
		if err := r.companion(ctx, system); err != nil {
			return err
		}
	}
	return writeChecksums(dir)
}

func (r release) addNotices(dir string) error {
	return os.WriteFile(filepath.Join(dir, "THIRD-PARTY-NOTICES.txt"), r.notices, 0o644)
}

// begin announces a package, and returns its path.
func (r release) begin(suffix string) string {
	fmt.Fprintln(r.progress, "Writing", prefix+suffix)
	return filepath.Join(r.dir, prefix+suffix)
}

func (r release) extension(ctx context.Context) error {
	built, path := filepath.Join(r.scratch, "extension"), r.begin("-extension.zip")
	if err := r.checkout.Extension(ctx, built); err != nil {
		return err
	}
	// The folder's name has no version, so that a new one is unzipped where the browser loads the old one from.
	if err := errors.Join(r.addNotices(built), build.Zip(built, "bobbin-extension", path)); err != nil {
		return err
	}
	return errors.Join(dropKey(filepath.Join(built, "manifest.json")), build.Zip(built, "", r.begin("-extension-store.zip")))
}

// dropKey is for the stores, which refuse a manifest that chooses its own id.
func dropKey(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var manifest map[string]json.RawMessage
	if err := json.Unmarshal(content, &manifest); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	delete(manifest, "key")
	if content, err = json.MarshalIndent(manifest, "", "  "); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func (r release) npm(ctx context.Context) error {
	built := filepath.Join(r.scratch, "embed")
	r.begin(".tgz")
	if err := errors.Join(r.checkout.Embed(ctx, built), r.addNotices(built)); err != nil {
		return err
	}
	_, err := r.checkout.PackEmbed(ctx, built, r.dir)
	return err
}

func (r release) companion(ctx context.Context, system build.System) error {
	name, ending, pack := "-"+system.OS+"-"+system.Arch, ".tar.gz", build.TarGz
	if system.OS == "windows" {
		ending, pack = ".zip", build.Zip
	}
	built, path := filepath.Join(r.scratch, name[1:]), r.begin(name+ending)
	if _, err := r.checkout.CompanionFor(ctx, built, system); err != nil {
		return err
	}
	licence, err := os.ReadFile(r.checkout.Path("LICENSE"))
	return errors.Join(err, os.WriteFile(filepath.Join(built, "LICENSE"), licence, 0o644), r.addNotices(built), pack(built, prefix+name, path))
}

// writeChecksums writes what `sha256sum --check` reads.
func writeChecksums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&lines, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(lines.String()), 0o644)
}
