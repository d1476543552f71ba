package build

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"bobbin/shared/api"
)

const embedName = "bobbin"

// embedExports is text because the order of its conditions matters.
const embedExports = `{
	".": {
		"node": {"types": "./types/node/index.d.ts", "default": "./node.js"},
		"default": {"types": "./types/sdk/browser.d.ts", "default": "./browser.js"}
	},
	"./package.json": "./package.json"
}`

// Embed replaces dir with the npm package that runs the engine in Node and in browsers.
func (c Checkout) Embed(ctx context.Context, dir string) error {
	if err := c.prepare(ctx, dir); err != nil {
		return err
	}
	manifest, err := json.MarshalIndent(map[string]any{
		"name":        embedName,
		"version":     api.Version,
		"description": "Bobbin's durable agent engine, for Node and browser workers",
		"license":     "MIT",
		"type":        "module",
		"engines":     map[string]string{"node": ">=20.10"},
		"exports":     json.RawMessage(embedExports),
	}, "", "  ")
	if err != nil {
		return err
	}
	manual, err := os.ReadFile(c.Path("docs/embed.md"))
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "package.json"), append(manifest, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "README.md"), linkToDocs.ReplaceAll(manual, []byte("$1")), 0o644),
		os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(c.Path("wasm/embed/examples"))),
		c.bundle(dir, esbuild.FormatESModule,
			entry("wasm/embed/sdk/browser.ts", "browser"),
			entry("wasm/embed/node/index.ts", "node"),
			entry("wasm/embed/node/module-worker.ts", "node-module-worker"),
		),
		c.moduleWorker(dir),
		c.embedTypes(ctx, filepath.Join(dir, "types")),
		c.Engine(ctx, dir),
	)
}

var (
	// linkToDocs leads to a page that is not in the package.
	linkToDocs     = regexp.MustCompile(`\[([^\]]+)\]\([\w./-]+(#[\w-]+)?\)`)
	relativeImport = regexp.MustCompile(`((?:from |import |import\()"\.[^"]*)"`)
)

// embedTypes gives each relative import the extension that Node's module resolution wants.
func (c Checkout) embedTypes(ctx context.Context, dir string) error {
	if err := Quietly(c.Node(ctx, "typescript/bin/tsc", "--project", "tsconfig.embed.json", "--outDir", dir)); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".d.ts") {
			return err
		}
		declarations, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, relativeImport.ReplaceAll(declarations, []byte(`$1.js"`)), 0o644)
	})
}

// PackEmbed packs what Embed has built into dir, which must be absolute, and returns the tarball's path.
func (c Checkout) PackEmbed(ctx context.Context, built, dir string) (string, error) {
	// npm would keep a copy of every tarball in the user's cache.
	pack := c.Command(ctx, nil, "npm", "pack", built, "--offline", "--cache", filepath.Join(built, "node_modules"), "--pack-destination", dir)
	return filepath.Join(dir, embedName+"-"+api.Version+".tgz"), Quietly(pack)
}
