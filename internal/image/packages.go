package image

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bobbin/internal/image/debian"
)

const (
	kernelPackage = "linux-image-686"
	biosPackage   = "seabios"
	// mirrorsVariable lists the mirrors to try before Debian's archive, for a machine whose apt cannot be used.
	mirrorsVariable = "BOBBIN_DEBIAN_MIRROR"
)

var (
	tools = strings.Fields(`bash coreutils grep sed gawk findutils diffutils patch tar gzip xz-utils zip unzip
		python3 git jq sqlite3 less nano busybox-static libc-bin ncurses-base tzdata`)
	// These serve only installation, the network or scripts in Perl. awk is gawk.
	leftOut = strings.Fields("awk dpkg debconf debianutils perl perl-base liberror-perl git-man libcurl3-gnutls readline-common")
)

func resolve(ctx context.Context, apt *debian.Apt) (debian.Lock, error) {
	index, err := apt.Index(ctx)
	if err != nil {
		return debian.Lock{}, err
	}
	// The kernel's own package has its version in its name.
	pins, err := index.Resolve(tools, append(index.Needs(kernelPackage), biosPackage), leftOut)
	return debian.Lock{Archived: time.Now().UTC().Format("20060102T150405Z"), Packages: pins}, err
}

// UpdateLock pins the current versions.
func UpdateLock(ctx context.Context, cache, path string) error {
	if !debian.HasApt() {
		return fmt.Errorf("the pins can be updated only on Debian %s, whose apt checks the signatures", debian.Release)
	}
	lock, err := resolve(ctx, &debian.Apt{Dir: filepath.Join(cache, "apt")})
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(lock, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o644)
}

// fetch gets the pinned packages or, once one is gone, the current ones.
func (b *builder) fetch(ctx context.Context) error {
	if err := json.Unmarshal(b.Lock, &b.lock); err != nil {
		return fmt.Errorf("read the pinned packages: %w", err)
	}
	if missing := b.packages.Missing(b.lock.Packages); len(missing) > 0 {
		b.Progress(fmt.Sprintf("Fetching %d Debian packages", len(missing)))
	}
	mirrors := strings.Fields(os.Getenv(mirrorsVariable))
	if len(mirrors) > 0 || !debian.HasApt() {
		err := b.packages.Fill(ctx, append(debian.Web(mirrors), debian.ArchiveAt(b.lock.Archived)...), b.lock.Packages)
		if err != nil {
			return fmt.Errorf("%w\nSet %s to the URLs of mirrors that you can reach.", err, mirrorsVariable)
		}
		return nil
	}
	apt := &debian.Apt{Dir: filepath.Join(b.Cache, "apt")}
	err := b.packages.Fill(ctx, apt, b.lock.Packages)
	if !errors.Is(err, debian.ErrGone) || b.Locked {
		return err
	}
	b.Progress("A pinned package is gone from the mirror, so the current signed versions are used; --update pins them")
	if b.lock, err = resolve(ctx, apt); err != nil {
		return err
	}
	b.unpinned = true
	return b.packages.Fill(ctx, apt, b.lock.Packages)
}
