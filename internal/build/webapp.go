package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// CompanionWithApp is Companion with the web app inside, as it is shipped.
func (c Checkout) CompanionWithApp(ctx context.Context, dir string) (string, error) {
	return c.CompanionFor(ctx, dir, thisSystem)
}

// CompanionFor is CompanionWithApp for any system.
func (c Checkout) CompanionFor(ctx context.Context, dir string, system System) (string, error) {
	scratch, err := os.MkdirTemp("", "bobbin-app-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	app, archive := filepath.Join(scratch, "app"), filepath.Join(scratch, "app.zip")
	if err := c.webApp(ctx, app); err != nil {
		return "", err
	}
	if err := Zip(app, "", archive); err != nil {
		return "", err
	}
	return c.companion(ctx, filepath.Join(dir, system.executable("bobbin")), system.Env(), map[string]string{c.Path("companion/internal/serve/app.zip"): archive})
}

func (c Checkout) webApp(ctx context.Context, dir string) error {
	if err := c.prepare(ctx, dir); err != nil {
		return err
	}
	return errors.Join(
		c.panel(dir, "extension/web/main.tsx", c.webHost()),
		c.panelAssets(dir),
		c.Polyfill(dir, "panel.js", "pdf-worker.js"),
		c.bundle(dir, esbuild.FormatIIFE, entry("extension/web/worker.ts", "service-worker")),
		c.copyInto(dir, "extension/web/index.html", "extension/web/manifest.json", "extension/web/app-192.png", "extension/web/app-512.png"),
	)
}

// webHost gives the panel the web app's host.ts in place of the extension's.
func (c Checkout) webHost() esbuild.Plugin {
	own, web := c.Path("extension/panel/host"), c.Path("extension/web/host.ts")
	return esbuild.Plugin{Name: "web-host", Setup: func(plugin esbuild.PluginBuild) {
		plugin.OnResolve(esbuild.OnResolveOptions{Filter: `^\..*/host$`}, func(args esbuild.OnResolveArgs) (result esbuild.OnResolveResult, _ error) {
			if filepath.Join(args.ResolveDir, args.Path) == own && args.Importer != web {
				result.Path = web
			}
			return result, nil
		})
	}}
}
