package build

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// WasmEnv makes the go command target the browser.
var WasmEnv = []string{"GOOS=js", "GOARCH=wasm"}

// Extension replaces dir with the unpacked extension.
func (c Checkout) Extension(ctx context.Context, dir string) error {
	if err := c.prepare(ctx, dir); err != nil {
		return err
	}
	if err := c.Panel(dir); err != nil {
		return err
	}
	if err := c.bundle(dir, esbuild.FormatESModule,
		entry("extension/background/main.ts", "background"),
		entry("extension/offscreen/main.ts", "offscreen"),
		entry("extension/offscreen/pdf.ts", "pdf"),
	); err != nil {
		return err
	}
	if err := errors.Join(c.engineWorker(dir), c.pageScript(dir), c.moduleWorker(dir)); err != nil {
		return err
	}
	if err := c.copyInto(dir, "extension/manifest.json", "extension/panel/panel.html", "extension/offscreen/engine.html"); err != nil {
		return err
	}
	if err := c.panelAssets(dir); err != nil {
		return err
	}
	if err := c.Polyfill(dir, "panel.js", "background.js", "offscreen.js", "worker.js", "module-worker.js", "pdf-worker.js"); err != nil {
		return err
	}
	// The emulator and the compiler each keep a core busy.
	var image error
	var both sync.WaitGroup
	both.Go(func() { image = c.linux(ctx, filepath.Join(dir, "linux")) })
	err := c.Engine(ctx, dir)
	both.Wait()
	return errors.Join(err, image)
}

// panelAssets writes what the panel loads besides its own code.
func (c Checkout) panelAssets(dir string) error {
	if err := errors.Join(
		c.bundle(dir, esbuild.FormatESModule, entry("node_modules/pdfjs-dist/legacy/build/pdf.worker.min.mjs", "pdf-worker")),
		c.bundle(dir, esbuild.FormatIIFE, entry("extension/preview/shell/main.ts", "preview-shell")),
	); err != nil {
		return err
	}
	// PDFs need these for Chinese, Japanese and Korean text, for fonts that they do not hold, and for scans.
	for _, assets := range []string{"cmaps", "standard_fonts", "wasm"} {
		if err := os.CopyFS(filepath.Join(dir, assets), os.DirFS(c.Path("node_modules/pdfjs-dist/"+assets))); err != nil {
			return err
		}
	}
	icons, err := fs.Glob(os.DirFS(c.Root), "extension/icons/*.png")
	if err != nil {
		return err
	}
	return c.copyInto(filepath.Join(dir, "icons"), icons...)
}

// Companion writes the bobbin program into dir, without the web app, and returns its path.
func (c Checkout) Companion(ctx context.Context, dir string) (string, error) {
	return c.companion(ctx, filepath.Join(dir, Executable("bobbin")), nil, map[string]string{})
}

// companion lays QuickJS and the given files over empty ones, so the source tree does not change.
func (c Checkout) companion(ctx context.Context, program string, env []string, replace map[string]string) (_ string, err error) {
	if replace[c.Path("companion/native/quickjs.wasm")], err = c.QuickJS(ctx); err != nil {
		return "", err
	}
	overlay, err := os.CreateTemp("", "bobbin-overlay-")
	if err != nil {
		return "", err
	}
	defer os.Remove(overlay.Name())
	if err := errors.Join(json.NewEncoder(overlay).Encode(map[string]any{"Replace": replace}), overlay.Close()); err != nil {
		return "", err
	}
	return program, c.Compile(ctx, env, "./companion/cmd/bobbin", program, "-overlay", overlay.Name())
}

func (c Checkout) prepare(ctx context.Context, dir string) error {
	if err := c.InstallPackages(ctx); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return c.copyInto(dir, "LICENSE")
}

// Engine writes bobbin.wasm into dir. It goes through the cache because Go skips
// the slow link only when its output is already there.
func (c Checkout) Engine(ctx context.Context, dir string) error {
	return WithCache(ctx, "wasm", func(cache string) error {
		linked := filepath.Join(cache, "bobbin.wasm")
		if err := c.Compile(ctx, WasmEnv, "./wasm", linked); err != nil {
			return err
		}
		return copyFile(linked, dir)
	})
}

// Compile builds a Go program without its symbols.
func (c Checkout) Compile(ctx context.Context, env []string, pkg, output string, flags ...string) error {
	if c.Published {
		flags = append(flags, "-trimpath")
	}
	return Quietly(c.Command(ctx, env, "go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, flags, []string{pkg})...))
}

func (c Checkout) copyInto(dir string, names ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := copyFile(c.Path(name), dir); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(source, dir string) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, filepath.Base(source)), content, 0o644)
}
