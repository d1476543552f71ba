// Package image builds the Linux that runs in the browser: a root file system of Debian's
// packages, and a snapshot of a machine that has booted it.
package image

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"bobbin/internal/image/debian"
)

// What a built image holds, besides the files that ship.
const (
	// BootDir has what only a cold boot needs.
	BootDir = "boot"
	// NodeScript is node.mjs, bundled.
	NodeScript = BootDir + "/node.mjs"
	// UnpinnedMark is there if the image has other versions than the pinned ones.
	UnpinnedMark = BootDir + "/unpinned"
)

// Recipe is what an image is made from.
type Recipe struct {
	// Lock is the JSON of the pinned packages. With Locked, no other versions may stand in.
	Lock   []byte
	Locked bool
	// Guest is the guest's first program.
	Guest []byte
	// Cache is a folder that keeps the packages.
	Cache    string
	Progress func(step string)
}

type builder struct {
	Recipe
	dir      string
	packages debian.Cache
	lock     debian.Lock
	unpinned bool

	root    root
	modules map[string][]byte
}

// Build fills dir, which already holds v86.wasm and NodeScript.
func (r Recipe) Build(ctx context.Context, dir string) error {
	b := &builder{Recipe: r, dir: dir, packages: debian.Cache(filepath.Join(r.Cache, "packages")), root: root{}, modules: map[string][]byte{}}
	if err := b.fetch(ctx); err != nil {
		return err
	}
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"Unpacking the packages", b.unpack},
		{"Writing the root file system", func() error { return b.root.write(dir) }},
		{"Compiling Python's common modules in the emulator", func() error { return b.root.addCaches(ctx, dir) }},
		{"Adding them to the root", func() error { return b.root.write(dir) }},
		{"Booting it for the snapshot", func() error { return takeSnapshot(ctx, dir) }},
	} {
		r.Progress(step.name)
		if err := step.run(); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	if b.unpinned {
		return b.save(UnpinnedMark, nil)
	}
	return nil
}

func (b *builder) unpack() error {
	var sources strings.Builder
	sources.WriteString("The image holds these Debian packages, unchanged but for files that were left out and a kernel that was decompressed.\n" +
		"Each one's licence is in licences/. Its source is at the address beside it.\n\n")
	for _, pin := range b.lock.Packages {
		fmt.Fprintf(&sources, "%s %s %s/package/%s/\n", pin.Name, pin.Version, debian.Archive, pin.Source)
		err := b.packages.Unpack(pin, func(header *tar.Header, content io.Reader) error { return b.take(pin, header, content) })
		if err != nil {
			return err
		}
	}
	b.root.configure()
	disk, err := initialDisk(b.Guest, b.modules)
	if err == nil {
		err = b.save(BootDir+"/initrd", disk)
	}
	if err != nil {
		return err
	}
	return b.save("SOURCES.txt", []byte(sources.String()))
}

// take puts one entry of a package where it belongs.
func (b *builder) take(pin debian.Pin, header *tar.Header, from io.Reader) error {
	folder, name := path.Split(merged(header.Name))
	var keep func(content []byte) error
	as := func(target string) { keep = func(content []byte) error { return b.save(target, content) } }
	isKernel := strings.HasPrefix(pin.Name, "linux-image-")
	switch {
	case strings.HasPrefix(folder, "usr/share/doc/") && name == "copyright":
		as("licences/" + path.Base(folder) + ".txt")
	case folder == "usr/share/common-licenses/":
		as("licences/common/" + name + ".txt")
	case pin.Name == biosPackage && (name == "bios.bin" || name == "vgabios-stdvga.bin"):
		as(BootDir + "/" + name)
	case isKernel && path.Ext(name) == ".ko":
		var err error
		b.modules[strings.TrimSuffix(name, ".ko")], err = io.ReadAll(from)
		return err
	case isKernel && strings.HasPrefix(name, "vmlinuz"):
		keep = b.saveKernel
	case !isKernel && pin.Name != biosPackage:
		return b.root.add(header, from)
	}
	if keep == nil || header.Typeflag != tar.TypeReg {
		return nil
	}
	content, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	return keep(content)
}

func (b *builder) saveKernel(packed []byte) error {
	kernel, err := unpackKernel(packed)
	if err != nil {
		return fmt.Errorf("unpack the kernel: %w", err)
	}
	return b.save(BootDir+"/kernel", kernel)
}

func (b *builder) save(name string, content []byte) error {
	target := filepath.Join(b.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}
