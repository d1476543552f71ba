package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"bobbin/internal/image"
)

const imageLock = "internal/image/packages.json"

// imageSources is all that decides what an image is. The snapshot also holds state of the emulator and of the runner.
var imageSources = []string{
	"internal/image/*.*", "internal/image/debian/*.go", "internal/linux/wire/*.go", "internal/linux/snapshot.go",
	"extension/linux/guest/*.go", "extension/linux/machine.ts", "extension/linux/disk.ts", "node_modules/v86/package.json",
}

// Image returns the folder of the Linux image, which it builds unless the cache has it.
// With locked, the image must have the pinned packages.
func (c Checkout) Image(ctx context.Context, locked bool) (dir string, err error) {
	if err := c.InstallPackages(ctx); err != nil {
		return "", err
	}
	key, err := c.imageKey()
	if err != nil {
		return "", err
	}
	err = WithCache(ctx, "image", func(cache string) error {
		dir = filepath.Join(cache, "built", key)
		_, unpinned := os.Stat(filepath.Join(dir, image.UnpinnedMark))
		if now := time.Now(); os.Chtimes(dir, now, now) == nil && (!locked || unpinned != nil) {
			return nil
		}
		draft := filepath.Join(cache, "draft")
		err := errors.Join(os.RemoveAll(draft), os.RemoveAll(dir), os.MkdirAll(filepath.Dir(dir), 0o755))
		if err == nil {
			err = c.buildImage(ctx, cache, draft, locked)
		}
		if err != nil {
			return fmt.Errorf("build the Linux image: %w", err)
		}
		return errors.Join(os.Rename(draft, dir), keepNewest(filepath.Dir(dir)))
	})
	return dir, err
}

// UpdateImageLock pins the current versions of the image's packages.
func (c Checkout) UpdateImageLock(ctx context.Context) error {
	return WithCache(ctx, "image", func(cache string) error { return image.UpdateLock(ctx, cache, c.Path(imageLock)) })
}

func (c Checkout) imageKey() (string, error) {
	hash := sha256.New()
	for _, pattern := range imageSources {
		names, err := fs.Glob(os.DirFS(c.Root), pattern)
		if err != nil {
			return "", err
		}
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			content, err := os.ReadFile(c.Path(name))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(content))
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

func (c Checkout) buildImage(ctx context.Context, cache, dir string, locked bool) (err error) {
	began := time.Now()
	recipe := image.Recipe{Cache: cache, Locked: locked, Progress: func(step string) {
		fmt.Fprintf(os.Stderr, "Linux image, %3.0f s: %s.\n", time.Since(began).Seconds(), step)
	}}
	recipe.Progress("Building it, once; this takes a minute or two")
	boot := filepath.Join(dir, image.BootDir)
	node := c.options(boot, esbuild.FormatESModule, entry("internal/image/node.mjs", "node"))
	node.Platform, node.OutExtension = esbuild.PlatformNode, map[string]string{".js": ".mjs"}
	guest := filepath.Join(boot, "guest")
	if err := errors.Join(
		run(node),
		c.copyInto(dir, "node_modules/v86/build/v86.wasm"),
		c.copyInto(filepath.Join(dir, "licences", "v86"), "node_modules/v86/LICENSE"),
		c.Compile(ctx, System{"linux", "386"}.Env(), "./extension/linux/guest", guest, "-trimpath"),
	); err != nil {
		return err
	}
	if recipe.Guest, err = os.ReadFile(guest); err != nil {
		return err
	}
	if recipe.Lock, err = os.ReadFile(c.Path(imageLock)); err != nil {
		return err
	}
	return recipe.Build(ctx, dir)
}

// keepNewest deletes all but the few images that were used last.
func keepNewest(dir string) error {
	const kept = 4
	entries, err := os.ReadDir(dir)
	used := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			used[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return used[b.Name()].Compare(used[a.Name()]) })
	for _, old := range entries[min(kept, len(entries)):] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, old.Name())))
	}
	return err
}

// linux writes the emulator's worker and the image into dir.
func (c Checkout) linux(ctx context.Context, dir string) error {
	built, err := c.Image(ctx, false)
	if err == nil {
		err = os.CopyFS(dir, os.DirFS(built))
	}
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(filepath.Join(dir, image.BootDir)), c.bundle(dir, esbuild.FormatESModule, entry("extension/linux/worker.ts", "worker")))
}
